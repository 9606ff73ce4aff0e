"""One spelling for JavaScript, TypeScript and JSX, whatever prettier has done to them."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import each
from holdfast.anchors.languages.spelling import CLOSE, END, OPEN, Item, operands, text_of, unwrapped

_PLAIN_KEY = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
_DECIMAL = rb"(?:0|[1-9]\d*)?(?:\.\d*)?(?:e[+-]?\d+)?"
_EDGE_OF_JSX_TEXT = rb"\A[ \t]*\n\s*|(?<!\s)[ \t]*\n\s*\Z"
_LINKS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_JSX_CODE = ("jsx_opening_element", "jsx_closing_element", "jsx_element", "jsx_self_closing_element", "jsx_expression")


def _string(node: Node) -> list[Item]:
    return [b'"' + spelling.unescaped(text_of(node)[1:-1])]


def _number_text(text: bytes) -> bytes:
    text = text.lower().replace(b"_", b"")
    try:
        return repr(float(text)).encode() if re.fullmatch(_DECIMAL, text) else text
    except ValueError:
        return text


def _key(node: Node) -> Item:
    """A property's key, which may or may not be in quotes."""
    if node.type != "string":
        return node
    text = text_of(node)[1:-1]
    if re.fullmatch(_PLAIN_KEY, text):
        return text
    return _number_text(text) if text[:1].isdigit() and re.fullmatch(_DECIMAL, text) else node


def _member(node: Node) -> list[Item]:
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    return [_key(child) if child == key else child for child in node.children]


def _arrow(node: Node) -> list[Item]:
    bare = node.child_by_field_name("parameter")
    items: list[Item] = [OPEN]
    for child in node.children:
        items += (b"(", child, b")") if child == bare else (child,)
    return [*items, CLOSE]


def _new(node: Node) -> list[Item]:
    arguments = () if node.child_by_field_name("arguments") else (b"(", b")")
    return [OPEN, *node.children, *arguments, CLOSE]


def _commas(node: Node) -> list[Item]:
    """`(a, b), c` is `a, b, c`."""
    items: list[Item] = []
    waiting = [node]
    while waiting:
        inner = unwrapped(waiting.pop())
        if inner.type == "sequence_expression":
            waiting += reversed(operands(inner))
        else:
            items += (inner, b",")
    return [OPEN, *items, CLOSE]


def _class_body(node: Node) -> list[Item]:
    """A decorator is a member's sibling in one grammar and its child in the other."""
    items: list[Item] = [b"{"]
    for member in operands(node):
        items += (member,) if member.type == "decorator" else (member, END)
    return [*items, b"}"]


def _jsx_element(node: Node) -> list[Item]:
    """Text as React reads it, in which a line break beside a tag is nothing and `{" "}` is a space."""
    parts: list[Item] = []
    for part in spelling.pieces(node, _JSX_CODE):
        if isinstance(part, bytes):
            parts.append(re.sub(_EDGE_OF_JSX_TEXT, b"", part))
        elif part.type != "jsx_expression":
            parts.append(part)
        elif inner := operands(part):
            blank = inner[0].type == "string" and not text_of(inner[0])[1:-1].strip()
            parts.append(text_of(inner[0])[1:-1] if blank else part)
    joined = spelling.literal(parts)
    return [re.sub(rb"\s+", b" ", item) if isinstance(item, bytes) else item for item in joined if item != b'"']


def _jsx_attribute(node: Node) -> list[Item]:
    *rest, value = node.children
    if value.type != "string":
        return [*rest, value]
    return [*rest, b'"' + text_of(value)[1:-1].replace(b"&quot;", b'"').replace(b"&apos;", b"'")]


def _access(node: Node) -> list[Item]:
    """Parentheses end an optional chain: `(a?.b).c` throws where `a?.b.c` does not."""
    first, *rest = node.children
    if first.type not in ("parenthesized_expression", "non_null_expression") or _is_optional(node):
        return [first, *rest]
    link, is_closed = first, False
    while link.type in ("parenthesized_expression", "non_null_expression") and (inner := operands(link)):
        link, is_closed = inner[0], is_closed or link.type == "parenthesized_expression"
    while link.type in _LINKS and not _is_optional(link):
        link = link.children[0]
    return [OPEN, first, CLOSE, *rest] if is_closed and link.type in _LINKS else [first, *rest]


def _is_optional(node: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in node.children)


RULES_SINCE_V2 = each("member_expression subscript_expression call_expression", _access)
RULES: dict[str, spelling.Rule] = {
    **each("unary_expression ternary_expression update_expression await_expression yield_expression", spelling.grouped),
    **each("assignment_expression augmented_assignment_expression", spelling.grouped),
    **each("as_expression satisfies_expression type_assertion", spelling.grouped),
    **each("function_type constructor_type conditional_type", spelling.grouped),
    **each("index_type_query type_query infer_type readonly_type", spelling.grouped),
    **each("binary_expression union_type intersection_type", spelling.chained),
    **each("pair pair_pattern method_definition field_definition public_field_definition", _member),
    **each("property_signature method_signature enum_assignment", _member),
    **each("object_type interface_body", spelling.sequence),
    **each("empty_statement", spelling.dropped),
    "enum_body": lambda node: [_key(child) for child in node.children],
    "class_body": _class_body,
    "parenthesized_type": spelling.unparenthesized,
    "for_statement": spelling.loop_header,
    "sequence_expression": _commas,
    "arrow_function": _arrow,
    "new_expression": _new,
    "string": _string,
    "number": lambda node: [_number_text(text_of(node))],
    "template_string": spelling.interpolated("template_substitution"),
    "template_literal_type": spelling.interpolated("template_type"),
    "regex_flags": lambda node: [bytes(sorted(text_of(node)))],
    "jsx_element": _jsx_element,
    "jsx_attribute": _jsx_attribute,
}
