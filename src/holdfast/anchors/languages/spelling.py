"""Rules that spell a piece of syntax one way, however it was laid out.

A rule turns a node into items: tokens, and nodes still to be spelled. Tokens come from the source's own words and
from a few marks, never from a grammar's node names, so that a new release of a grammar leaves them as they were.
"""

import re
from collections.abc import Callable, Container, Iterable
from itertools import groupby

from tree_sitter import Node

Item = Node | bytes
Rule = Callable[[Node], list[Item]]

# Marks for the structure that layout, or parentheses that may be left out, would otherwise carry.
OPEN, CLOSE, END = b"\x01", b"\x02", b"\n"

COMMENTS = frozenset(
    {"comment", "line_comment", "block_comment", "documentation_comment", "html_comment", "line_continuation"}
)

_ASSOCIATIVE = frozenset({"&&", "||", "??", "and", "or", "|", "&"})
_ESCAPE = rb"(?s)\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|N\{[^}]{1,99}\}|.)"
_ESCAPED = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"\n": b"", b"'": b"'", b'"': b'"', b"\\": b"\\"}
_MARGIN = rb"\n([ \t]*)\S"


def text_of(node: Node | None) -> bytes:
    """A node's source; nothing for no node."""
    return b"" if node is None else node.text or b""


def operands(node: Node) -> list[Node]:
    """The named children that are not comments."""
    return [child for child in node.named_children if child.type not in COMMENTS]


def unwrapped(node: Node) -> Node:
    """What is inside any number of parentheses."""
    while node.type in ("parenthesized_expression", "parenthesized_type", "type") and len(inner := operands(node)) == 1:
        node = inner[0]
    return node


def dropped(node: Node) -> list[Item]:
    """The rule for a node that adds no tokens."""
    return []


def whole(node: Node) -> list[Item]:
    """One token, exactly as written."""
    return [text_of(node)]


def grouped(node: Node) -> list[Item]:
    """An operation between marks, so that `(a + b) * c` differs from `a + b * c` once parentheses are dropped."""
    return [OPEN, *node.children, CLOSE]


def chained(node: Node) -> list[Item]:
    """Like `grouped`, but `a && (b && c)` is `a && b && c`, and a union may begin with its `|`."""
    operator = _operator(node)
    if operator not in _ASSOCIATIVE:
        return grouped(node)
    items: list[Item] = []
    waiting = [node]
    while waiting:
        inner = unwrapped(waiting.pop())
        if inner.type.startswith(("binary", "boolean_op", "union", "intersection")) and _operator(inner) == operator:
            waiting += reversed(operands(inner))
        else:
            items += (operator.encode(), inner)
    return [OPEN, *items[1:], CLOSE] if len(items) > 2 else items[1:]


def _operator(node: Node) -> str:
    return next((child.type for child in node.children if not child.is_named), "")


def unparenthesized(node: Node) -> list[Item]:
    """The children without their parentheses."""
    return [child for child in node.children if child.type not in ("(", ")")]


def ended(node: Node) -> list[Item]:
    """A statement with a mark at its end, in place of a semicolon or a line break."""
    return [*node.children, END]


def sequence(node: Node) -> list[Item]:
    """A list of statements or members, each with a mark at its end in place of any separator."""
    items: list[Item] = []
    for child in node.children:
        if not child.is_named:
            items += [] if child.type in (",", ";") else [child]
        elif child.type not in COMMENTS and child.type != "empty_statement":
            items += (child, END)
    return items


def loop_header(node: Node) -> list[Item]:
    """A `for` whose semicolons count: they tell `for (a;;)` from `for (;a;)`."""
    return [END if child.type in (";", "empty_statement") else child for child in node.children] + [END]


def plain_number(node: Node) -> list[Item]:
    """A number, whatever its letter case and digit separators."""
    return [text_of(node).lower().replace(b"_", b"")]


def pieces(node: Node, code: Container[str], start: int = 0, end: int = 0) -> list[Item]:
    """A literal's raw text between the children that are `code`, less `start` and `end` bytes of delimiters."""
    text, origin = text_of(node), node.start_byte
    items: list[Item] = []
    for child in node.named_children:
        if child.type in code:
            items += (text[start : child.start_byte - origin], child)
            start = child.end_byte - origin
    return [*items, text[start : len(text) - end]]


def literal(parts: Iterable[Item], quote: bytes = b'"') -> list[Item]:
    """A string from its text and its interpolations. Neighbouring texts are joined, and cannot be taken for code."""
    items: list[Item] = []
    texts = [quote]
    for part in parts:
        if isinstance(part, bytes):
            texts.append(part)
        else:
            items += (b"".join(texts), part)
            texts = [quote]
    return [*items, b"".join(texts)]


def interpolated(*code: str) -> Rule:
    """The rule for a string that is taken as written, apart from the code in it."""
    return lambda node: literal(pieces(node, code))


def indented_literal(node: Node) -> list[Item]:
    """A string of several lines whose language strips their common margin."""
    margin = b"\n" + min(re.findall(_MARGIN, text_of(node)), key=len, default=b"")
    parts = pieces(node, ("interpolation",))
    return literal(part.replace(margin, b"\n") if isinstance(part, bytes) else part for part in parts)


def quoted(node: Node) -> list[Item]:
    """A string of Java or C#, which may be a text block."""
    text = text_of(node)
    return [text.removesuffix(b'"')] if _is_plain_string(node) else indented_literal(node)


def summed(node: Node) -> list[Item]:
    """Like `grouped`, but `"ab"` is `"a" + "b"`, as formatters of Java and C# split a long string."""
    terms: list[Node] = []
    while node.type == "binary_expression" and _operator(node) == "+" and len(pair := operands(node)) == 2:
        terms.append(pair[1])
        node = unwrapped(pair[0])
    if not terms:
        return grouped(node)
    items: list[Item] = []
    for is_string, run in groupby([node, *reversed(terms)], _is_plain_string):
        for item in [b'"' + b"".join(text_of(term)[1:-1] for term in run)] if is_string else run:
            items += (b"+", item)
    return [OPEN, *items[1:], CLOSE] if len(items) > 2 else items[1:]


def _is_plain_string(node: Node) -> bool:
    return node.type == "string_literal" and (text := text_of(node)).endswith(b'"') and not text.startswith(b'"""')


def unescaped(text: bytes) -> bytes:
    """A string's text with the escapes that formatters rewrite replaced by what they mean."""
    return re.sub(_ESCAPE, _meaning, text) if b"\\" in text else text


def single_quoted(text: bytes) -> bytes:
    """The text of a Ruby or PHP string in single quotes, which has two escapes."""
    return re.sub(rb"\\(['\\])", rb"\1", text)


def _meaning(match: re.Match[bytes]) -> bytes:
    escape = match[1]
    if len(escape) == 1:
        # The zero byte keeps an escape that is left alone, such as `\b`, apart from a backslash and a letter.
        return _ESCAPED.get(escape, (b"\0" if escape in b"abefv01234567" else b"\\") + escape)
    if escape.startswith(b"N"):
        return b"\0" + escape.upper()
    return chr(int(escape[1:], 16)).encode("utf-8", "surrogatepass")
