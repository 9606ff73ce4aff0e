"""Ruby. `Session#refresh`, `Session.refresh` and `Session::refresh` are one name."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, all_named, each
from holdfast.anchors.languages.spelling import Item, operands, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline


def _constant(node: Node) -> list[Definition]:
    left = node.child_by_field_name("left")
    is_constant = left is not None and left.type in ("constant", "scope_resolution")
    return [Definition(text_of(left), "value", node)] if is_constant else []


def _string(node: Node) -> list[Item]:
    opening = text_of(node.child(0))
    meaning = spelling.single_quoted if opening.startswith((b"'", b"%q")) else spelling.unescaped
    parts = spelling.pieces(node, ("interpolation",), len(opening), 1)
    return spelling.literal(meaning(part) if isinstance(part, bytes) else part for part in parts)


def _heredoc(node: Node) -> list[Item]:
    """Its lines without their margin, and without the closing word, which is indented apart from them."""
    closing = text_of(node).rpartition(b"\n")[2]
    margin = b"\n" + min(re.findall(rb"\n([ \t]*)\S", text_of(node).removesuffix(closing)), key=len, default=b"")
    parts = spelling.pieces(node, ("interpolation",), 0, len(closing))
    return spelling.literal(part.replace(margin, b"\n") if isinstance(part, bytes) else part for part in parts)


def _listed(node: Node) -> list[Item]:
    """Arguments or parameters, whose parentheses are optional."""
    if node.type == "method_parameters" and not operands(node):
        return []
    return [b"(", *spelling.unparenthesized(node), b")"]


def _parenthesized(node: Node) -> list[Item]:
    inner = operands(node)
    return [*inner] if len(inner) == 1 else spelling.sequence(node)


def _clause(node: Node) -> list[Item]:
    """`then` and a loop's `do` are optional."""
    return [item for item in spelling.sequence(node) if isinstance(item, bytes) or item.type not in ("then", "do")]


class Ruby(Grammar):
    """A here document stands after the line that opens it, and is part of that line here."""

    nested = re.compile(rb"(?:def|class|module)[ \t]")
    optional_semicolons = True
    noise = frozenset({"self"})
    definers = {
        **all_named("method singleton_method", "function"),
        **all_named("class module", "type"),
        "assignment": _constant,
    }
    rules = {
        **each("binary unary conditional assignment operator_assignment range", spelling.grouped),
        **each("if_modifier unless_modifier while_modifier until_modifier rescue_modifier", spelling.grouped),
        **each("program body_statement block_body begin else ensure", spelling.sequence),
        **each("then do", _clause),
        **each("argument_list method_parameters", _listed),
        **each("integer float", spelling.plain_number),
        **each("regex subshell delimited_symbol bare_string bare_symbol", spelling.interpolated("interpolation")),
        "parenthesized_statements": _parenthesized,
        "empty_statement": spelling.dropped,
        "string": _string,
        "heredoc_body": _heredoc,
    }

    def extent(self, node: Node) -> list[Node]:
        after = node.next_named_sibling
        return [node, after] if after is not None and after.type == "heredoc_body" else [node]

    def body(self, node: Node) -> Node | None:
        return node.child_by_field_name("body") or node.child_by_field_name("right")


_GRAMMAR = Ruby("tree_sitter_ruby")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a Ruby file."""
    return SyntaxOutline(_GRAMMAR, source)
