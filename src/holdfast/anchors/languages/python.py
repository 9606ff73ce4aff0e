"""Python."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, each, named, with_wrappers
from holdfast.anchors.languages.spelling import END, Item, operands, text_of, unwrapped
from holdfast.anchors.languages.syntax import SyntaxOutline

_TUPLE = b"(,"
_STRINGS = ("string", "concatenated_string")
_LEXEME = (
    rb"""('''|\"\"\"|['"])(?:\\[\s\S]|(?!\1)[^\\]|(?!))*+\1?|(?P<gap>#.*|\\?\n)|(?P<opener>[(\[{])|(?P<closer>[)\]}])"""
)


def _assigned(node: Node) -> list[Definition]:
    found = []
    link: Node | None = node
    while link is not None and link.type == "assignment" and (left := link.child_by_field_name("left")) is not None:
        left = unwrapped(left)
        names = operands(left) if left.type in ("pattern_list", "tuple_pattern") else [left]
        found += [Definition(text_of(name), "value", link) for name in names if name.type == "identifier"]
        link = link.child_by_field_name("right")
    return found


def _aliased(node: Node) -> list[Definition]:
    return [Definition(text_of(node.child_by_field_name("left")).partition(b"[")[0].strip(), "value", node)]


def _string(node: Node) -> list[Item]:
    """A string by its value, whatever its quotes and prefix, and however it is split."""
    parts: list[Item] = []
    kinds = b""
    for string in operands(node) if node.type == "concatenated_string" else [node]:
        opening = text_of(string.child(0)).lower()
        kinds += opening
        for part in spelling.pieces(string, ("interpolation",), len(opening), len(opening.lstrip(b"rbfut"))):
            parts.append(_value(part, opening) if isinstance(part, bytes) else part)
    return spelling.literal(parts, b'b"' if b"b" in kinds else b't"' if b"t" in kinds else b'"')


def _value(text: bytes, opening: bytes) -> bytes:
    if b"f" in opening or b"t" in opening:
        text = text.replace(b"{{", b"{").replace(b"}}", b"}")
    return text if b"r" in opening else spelling.unescaped(text)


def _number(node: Node) -> list[Item]:
    text = text_of(node).lower().replace(b"_", b"")
    digits = text.removesuffix(b"j")
    try:
        value = hex(int(digits, 0)) if node.type == "integer" else repr(float(digits))
    except ValueError:
        return [text]
    return [value.encode() + text[len(digits) :]]


def _statement(node: Node) -> list[Item]:
    """An expression as a statement. A string that stands alone is documentation."""
    if node.child_count > 1:
        return [*_tuple(node), END]
    inner = unwrapped(node.children[0])
    if inner.type in _STRINGS and not _runs_code(inner):
        return []
    return [inner, END]


def _runs_code(string: Node) -> bool:
    return any(child.type == "interpolation" or _runs_code(child) for child in string.named_children)


def _tuple(node: Node) -> list[Item]:
    inner = spelling.unparenthesized(node)
    if node.type == "tuple_pattern" and len(operands(node)) == 1 and not _has_comma(node):
        return inner
    return [_TUPLE, *inner, b")"]


def _has_comma(node: Node) -> bool:
    return any(child.type == "," for child in node.children)


def _subscript(node: Node) -> list[Item]:
    """`x[a,]` is not `x[a]`: here a trailing comma counts."""
    index = node.children[-1] if node.type == "generic_type" else node
    single = len(operands(index)) == (2 if index is node else 1)
    return [*node.children, _TUPLE] if single and _has_comma(index) else [*node.children]


def _arguments(node: Node) -> list[Item]:
    """A generator that is the only argument needs no parentheses of its own."""
    inner = operands(node)
    if len(inner) == 1 and unwrapped(inner[0]).type == "generator_expression":
        return [inner[0]]
    return [*node.children]


def _class(node: Node) -> list[Item]:
    return [child for child in node.children if child.type != "argument_list" or operands(child)]


def _with_items(node: Node) -> list[Item]:
    """`with (a, b):` is `with a, b:`, although the grammar may take it for a tuple."""
    items = operands(node)
    if len(items) == 1 and len(inner := operands(items[0])) == 1 and unwrapped(inner[0]).type == "tuple":
        items = operands(unwrapped(inner[0]))
    return [part for item in items for part in (item, END)]


def _case(node: Node) -> list[Item]:
    """`case a, b:` is `case (a, b):`."""
    if not _has_comma(node):
        return [*node.children]
    keyword, *rest = node.children
    end = next((index for index, child in enumerate(rest) if child.type in (":", "if_clause")), len(rest))
    return [keyword, _TUPLE, *rest[:end], b")", *rest[end:]]


class Python(Grammar):
    """Blocks are marked, so that indentation counts and its width does not."""

    nested = re.compile(rb"(?:def|class)[ \t]")
    barren = frozenset({*_STRINGS, "import_statement", "import_from_statement", "decorator", "call"})
    optional_semicolons = True
    statements = ("_statement",)
    noise = frozenset({"<locals>"})
    definers = {
        "function_definition": named("function"),
        "class_definition": named("type"),
        "assignment": _assigned,
        "type_alias_statement": _aliased,
    }
    rules = {
        **each("unary_operator not_operator comparison_operator conditional_expression", spelling.grouped),
        **each("lambda await yield named_expression block union_pattern", spelling.grouped),
        **each("binary_operator boolean_operator union_type", spelling.chained),
        **each("string concatenated_string", _string),
        **each("integer float", _number),
        **each("tuple tuple_pattern expression_list pattern_list", _tuple),
        **each("subscript generic_type", _subscript),
        **each("import_from_statement future_import_statement", lambda node: [*spelling.unparenthesized(node), END]),
        "format_specifier": spelling.interpolated("format_expression", "interpolation"),
        "expression_statement": _statement,
        "argument_list": _arguments,
        "class_definition": _class,
        "with_clause": _with_items,
        "case_clause": _case,
        "decorator": spelling.ended,
    }

    def extent(self, node: Node) -> list[Node]:
        return [with_wrappers(node, ("decorated_definition",))]

    def body(self, node: Node) -> Node | None:
        return node.child_by_field_name("body") or node.child_by_field_name("right")


_GRAMMAR = Python("tree_sitter_python")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a Python file."""
    outline = SyntaxOutline(_GRAMMAR, source)
    if (
        outline.broken
        and (joined := _joined(source))
        and not (second := SyntaxOutline(_GRAMMAR, source, joined)).broken
    ):
        return second
    return outline


def _joined(source: bytes) -> bytes | None:
    """With no line break in brackets, where the grammar takes a line that is indented less for the end of a block."""
    joined, depth = bytearray(source), 0
    for match in re.finditer(_LEXEME, source):
        depth += (match.lastgroup == "opener") - (match.lastgroup == "closer")
        if depth and match.lastgroup == "gap":
            joined[match.start() : match.end()] = b" " * len(match[0])
    return None if depth else bytes(joined)
