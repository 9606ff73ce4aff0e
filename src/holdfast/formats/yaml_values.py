"""One front matter entry, read and written. Every scalar is text, so `no` and `1.10` stay as typed.

Importing a YAML library costs more than a hook may spend, and running one costs about a millisecond a record. So
the forms that Holdfast writes, and the usual hand-written ones, are read here, and ruamel.yaml reads the rest.
"""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from holdfast.model.limits import NESTING

Value: TypeAlias = str | list["Value"] | dict[str, "Value"]

_MOST_NODES = 20_000
_QUOTED = r""""(?:[^"\\]|\\.|(?!))*+"|'(?:[^']|''|(?!))*+\'"""
# `#412` is an issue to anyone who types it, so a digit after the sign does not start a comment.
_COMMENT = re.compile(r"(?:^|[ \t])#(?!\d)")
_FLOW_TOKEN = re.compile(rf"""\s*+(?:(\w++): ++)?({_QUOTED}|[^\s\[\]{{}},"'&*!|>%@`?:][^\[\]{{}},]*+)\s*+(?:,|$)""")
_WHOLE_QUOTED = re.compile(rf"({_QUOTED})(?:\s++#.*)?")
_INDICATORS = frozenset("\"'[]{}&*!|>%@`")


class Unreadable(Exception):
    """The text is not in a form that this reader knows."""


def read_simple(first: str, rest: list[str]) -> Value:
    """The value of an entry in a common form, given what follows its key and its further lines."""
    if not rest:
        return _inline(first)
    if without_comment(first):
        raise Unreadable
    indent = len(rest[0]) - len(rest[0].lstrip())
    lists = [re.fullmatch(rf" {{{indent}}}(\w++): ++(\[.*\])", line) for line in rest]
    if indent and all(lists):
        return {found[1]: _inline(found[2]) for found in lists if found}
    items: list[Value] = []
    for line in rest:
        text = line[indent + 2 :].strip()
        if line[indent : indent + 2] != "- " or line[:indent].strip() or text.startswith("- "):
            raise Unreadable
        item = _inline(text)
        if isinstance(item, str) and text[:1] not in _INDICATORS and (": " in item or item.endswith(":")):
            raise Unreadable
        items.append(item)
    return items


def without_comment(text: str) -> str:
    """An unquoted value, less the comment that may follow it."""
    comment = _COMMENT.search(text) if "#" in text else None
    return text[: comment.start()].rstrip() if comment else text


def _inline(text: str) -> Value:
    opening = text[:1]
    if opening not in _INDICATORS or (opening == "!" and text[:2] != "!!"):  # `!= is slow` is no YAML tag.
        return without_comment(text)
    if opening == "[" and text.endswith("]"):
        return [value for _, value in _flow_items(text[1:-1], keyed=False)]
    if opening == "{" and text.endswith("}"):
        return dict(_flow_items(text[1:-1], keyed=True))
    if quoted := _WHOLE_QUOTED.fullmatch(text):
        return _unquote(quoted[1])
    raise Unreadable


def _flow_items(text: str, *, keyed: bool) -> Iterator[tuple[str, Value]]:
    text = text.strip()
    position = 0
    while position < len(text):
        token = _FLOW_TOKEN.match(text, position)
        if not token or bool(token[1]) != keyed:
            raise Unreadable
        value = token[2].rstrip()
        if value[0] in "\"'":
            value = _unquote(value)
        elif ": " in value or without_comment(value) != value:
            raise Unreadable
        yield token[1], value
        position = token.end()


def _unquote(text: str) -> str:
    if text[0] == "'":
        return text[1:-1].replace("''", "'")
    if "\\" not in text:
        return text[1:-1]
    import json

    try:
        return _encodable(json.loads(text))
    except ValueError:
        raise Unreadable from None


def _encodable(text: str) -> str:
    """An escape can spell half a surrogate pair, which nothing could then store or print."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class FullReader:
    """Reads any YAML. It remembers anchors from one entry to the next, and bounds what aliases expand to."""

    def __init__(self) -> None:
        self._anchored: dict[str, tuple[Value, int]] = {}
        self._nodes = 0

    def read(self, text: str) -> Value:
        """The value of a YAML document."""
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        if self._nodes > _MOST_NODES or re.search(rf"(?:[\[{{]\s*+){{{NESTING}}}", text):
            raise Unreadable
        events = iter(YAML(typ="base", pure=True).parse(text))
        try:
            next(events), next(events)  # The starts of the stream and of the document.
            value = self._node(next(events), events, depth=0)
            if len(list(events)) != 2:
                raise Unreadable
        except (YAMLError, StopIteration, ValueError, OverflowError, AssertionError):
            raise Unreadable from None
        return value

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Value:
        from ruamel.yaml import events as kinds

        before = self._nodes
        if isinstance(event, kinds.AliasEvent):
            if event.anchor not in self._anchored:
                raise Unreadable
            value, size = self._anchored[event.anchor]
            self._count(size, depth)
            return value
        self._count(1, depth)
        if isinstance(event, kinds.ScalarEvent):
            value = _encodable(event.value)
        else:
            items = []
            while not isinstance(inner := next(events), kinds.CollectionEndEvent):
                items.append(self._node(inner, events, depth + 1))
            value = items if isinstance(event, kinds.SequenceStartEvent) else _mapping(items)
        if event.anchor:
            self._anchored[event.anchor] = (value, self._nodes - before)
        return value

    def _count(self, nodes: int, depth: int) -> None:
        self._nodes += nodes
        if self._nodes > _MOST_NODES or depth > NESTING:
            raise Unreadable


def _mapping(items: list[Value]) -> Value:
    mapping = {key: value for key, value in zip(items[::2], items[1::2], strict=True) if isinstance(key, str)}
    if 2 * len(mapping) != len(items):
        raise Unreadable
    return mapping


def write_entry(key: str, value: Value) -> list[str]:
    """The lines of an entry. A list of mappings gets a line for each, so that it diffs and merges well."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [f"{key}:", *(f"  - {write_inline(item)}" for item in value)]
    if isinstance(value, dict) and key == "triggers":
        return [f"{key}:", *(f"  {write_inline(name)}: {write_inline(items)}" for name, items in value.items())]
    if (key, value) == ("guard", "true"):
        return ["guard: true"]
    if isinstance(value, str) and re.fullmatch(r"\d|\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?", value) and key != "title":
        return [f"{key}: {value}"]
    return [f"{key}: {write_inline(value, nested=False)}"]


def write_inline(value: Value, *, nested: bool = True) -> str:
    """A value on one line, quoted wherever some YAML reader would take it for anything but this text."""
    if isinstance(value, list):
        return f"[{', '.join(write_inline(item) for item in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{write_inline(key)}: {write_inline(item)}" for key, item in value.items()) + "}"
    plain = r"[^\W\d_][\w ./@+-]*" if nested else r"[^\W\d_](?:[\w ./@+,;()'?!=-]|:(?=\w))*"
    is_keyword = value.lower() in ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    if re.fullmatch(plain, value) and not value.endswith(" ") and not is_keyword:
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    unprintable = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    return '"' + re.sub(unprintable, lambda found: f"\\u{ord(found[0]):04x}", escaped) + '"'
