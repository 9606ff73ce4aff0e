"""Rust. A method is named after the type that it is implemented for: `Session::refresh`."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, all_named, each, with_leading
from holdfast.anchors.languages.spelling import CLOSE, END, OPEN, Item, operands, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline

_JUMPS = ("return_expression", "break_expression", "continue_expression")


def _implemented(node: Node) -> list[Definition]:
    owner = node
    while inner := owner.child_by_field_name("type") or owner.child_by_field_name("name"):
        owner = inner
    return [Definition(b"".join(text_of(owner).split()), "table", node)]


def _unbraced(node: Node) -> Node:
    """The one expression in a block, since rustfmt adds and removes such braces in closures and match arms."""
    while node.type == "block" and len(inner := operands(node)) == 1:
        only = inner[0]
        if only.type == "expression_statement":
            if only.children[-1].type == ";" and only.children[0].type not in _JUMPS:
                break
            only = only.children[0]
        node = only
    return node


def _arm(node: Node) -> list[Item]:
    return [*(_unbraced(child) for child in node.children if child.type != ","), END]


def _statement(node: Node) -> list[Item]:
    """A semicolon decides a block's value, except after a jump."""
    first = node.children[0]
    return [first] if first.type in _JUMPS else [*node.children]


def _tuple(node: Node) -> list[Item]:
    """`(a,)` is not `(a)`."""
    children = node.children
    single = len(operands(node)) == 1 and any(child.type == "," for child in children)
    return [b"(,", *children[1:]] if single else [*children]


def _call(node: Node) -> list[Item]:
    """`(a.f)()` calls a field, and `a.f()` a method."""
    callee, *rest = node.children
    is_field = callee.type == "parenthesized_expression" and spelling.unwrapped(callee).type == "field_expression"
    return [OPEN, callee, CLOSE, *rest] if is_field else [callee, *rest]


def _macro_arguments(node: Node) -> list[Item]:
    """Punctuation is split into characters, since spacing decides how the grammar joins it here."""
    items: list[Item] = []
    for child in node.children:
        text = b"" if child.is_named else text_of(child)
        items += [bytes([char]) for char in text] if text and not text.isalpha() else [child]
    return items


class Rust(Grammar):
    """Attributes stand beside an item in the tree, and are part of it here."""

    nested = re.compile(rb"(?:fn|struct|enum|impl|macro_rules!)[\s<]")
    imports = "use_declaration"
    definers = {
        **all_named("function_item function_signature_item macro_definition", "function"),
        **all_named("struct_item enum_item union_item trait_item type_item", "type"),
        **all_named("const_item static_item field_declaration enum_variant associated_type", "value"),
        **all_named("mod_item", "table"),
        "impl_item": _implemented,
    }
    rules = {
        **each("binary_expression unary_expression reference_expression type_cast_expression", spelling.grouped),
        **each("range_expression assignment_expression compound_assignment_expr", spelling.grouped),
        **each("return_expression break_expression", spelling.grouped),
        **each("string_literal raw_string_literal char_literal", spelling.whole),
        **each("integer_literal float_literal", spelling.plain_number),
        **each("tuple_expression tuple_type tuple_pattern", _tuple),
        **each("where_clause closure_parameters", spelling.sequence),
        "closure_expression": lambda node: [OPEN, *map(_unbraced, node.children), CLOSE],
        "empty_statement": spelling.dropped,
        "expression_statement": _statement,
        "call_expression": _call,
        "match_arm": _arm,
        "token_tree": _macro_arguments,
    }

    def extent(self, node: Node) -> list[Node]:
        return with_leading(node, "attribute_item")


_GRAMMAR = Rust("tree_sitter_rust")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a Rust file."""
    return SyntaxOutline(_GRAMMAR, source)
