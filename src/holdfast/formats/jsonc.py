"""Edits to a JSON settings file that leave every other byte alone: comments, trailing commas, order and layout."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from holdfast.model.limits import NESTING

Place = Sequence[str | int]

_TOKEN = re.compile(
    r'(?:[\s\ufeff]++|//[^\r\n]*+|/\*.*?\*/|(?!))*+(?P<token>"(?:[^"\\]++|\\.|(?!))*+"|[\w.+-]++|.|\Z)', re.DOTALL
)
_CLOSERS = {"{": "}", "[": "]"}


class _Node:
    """A value, and where it lies in the text. `lead` is where its key starts, and `comma` where one follows."""

    def __init__(self, start: int) -> None:
        self.lead = self.start = self.end = start
        self.comma: int | None = None
        self.children: dict[str | int, _Node] = {}
        self.value: Any = None


def read(text: str) -> Any:
    """The text's value. Raises `json.JSONDecodeError`, with the line, when it has none."""
    return _parse(text).value


def insert(text: str, place: Place, key: str | None, value: Any) -> str:
    """The text with one more last member in the object at `place`, or last item in the array there."""
    container = _find(text, place)
    close = container.end - 1
    position = len(text[:close].rstrip())
    last = max(container.children.values(), key=lambda child: child.start, default=None)
    label = "" if key is None else json.dumps(key) + ": "
    if last and "\n" not in text[container.start : last.lead]:
        addition = " " + label + json.dumps(value, ensure_ascii=False)
        position = last.end if last.comma is None else last.comma + 1
    else:
        newline = "\r\n" if "\r\n" in text else "\n"
        outer, step = _indent_at(text, container.start), _indent_step(text)
        opening = newline + (_indent_at(text, last.lead) if last else outer + step)
        addition = opening + label + json.dumps(value, indent=step, ensure_ascii=False).replace("\n", opening)
        if not last and "\n" not in text[position:close]:
            addition += newline + outer
    if last and last.comma is None:
        return f"{text[: last.end]},{text[last.end : position]}{addition}{text[position:]}"
    return f"{text[:position]}{addition}{',' if last else ''}{text[position:]}"


def remove(text: str, place: Place) -> str:
    """The text without the member or item at `place`."""
    container = _find(text, place[:-1])
    node = container.children[place[-1]]
    start = len(text[: node.lead].rstrip())
    rest = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    commas = [child.comma for child in container.children.values() if child.comma and child.comma < node.lead]
    previous = max(commas, default=container.start)
    if "//" in text[previous:start].rpartition("\n")[2] and rest.partition("\n")[0].strip():
        start = node.lead  # What follows must not join a line that ends in a comment.
    head = text[:start]
    if node.comma is None and commas:
        head = head[:previous] + head[previous + 1 :]
    return head + rest


def is_blank(text: str) -> bool:
    """Whether the text holds no value at all, comments aside."""
    return not next(_TOKEN.finditer(text))["token"]


def is_bare(text: str, place: Place) -> bool:
    """Whether the object or array at `place` holds nothing, not even a comment."""
    node = _find(text, place)
    return not text[node.start + 1 : node.end - 1].strip()


def _find(text: str, place: Place) -> _Node:
    node = _parse(text)
    for step in place:
        node = node.children[step]
    return node


def _parse(text: str) -> _Node:
    tokens = _TOKEN.finditer(text)
    root = _value(next(tokens), tokens, 0)
    if (extra := next(tokens))["token"]:
        raise _unexpected(extra, "the end of the file")
    return root


def _value(token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> _Node:
    node = _Node(token.start("token"))
    closer = _CLOSERS.get(token["token"])
    if closer is None:
        node.value, node.end = _scalar(token), token.end()
        return node
    if depth >= NESTING:
        raise _unexpected(token, f"at most {NESTING} levels of nesting")
    token = next(tokens)
    while token["token"] != closer:
        lead = token.start("token")
        key: str | int = len(node.children)
        if closer == "}":
            key, token = _key(token, tokens), next(tokens)
        child = node.children[key] = _value(token, tokens, depth + 1)
        child.lead = lead
        token = next(tokens)
        if token["token"] == ",":
            child.comma, token = token.start("token"), next(tokens)
        elif token["token"] != closer:
            raise _unexpected(token, f"a comma or {closer}")
    values = {key: child.value for key, child in node.children.items()}
    node.value, node.end = values if closer == "}" else list(values.values()), token.end()
    return node


def _key(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> str:
    if not token["token"].startswith('"'):
        raise _unexpected(token, "a key in double quotes")
    if (colon := next(tokens))["token"] != ":":
        raise _unexpected(colon, "a colon")
    return str(_scalar(token))


def _scalar(token: re.Match[str]) -> Any:
    try:
        return json.loads(token["token"], strict=False)
    except ValueError:
        raise _unexpected(token, "a value") from None


def _unexpected(token: re.Match[str], expected: str) -> json.JSONDecodeError:
    return json.JSONDecodeError(f"expected {expected}", token.string, token.start("token"))


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "
