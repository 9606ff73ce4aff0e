"""Keys in JSON, TOML and YAML: `project.dependencies`, `jobs.test.steps.0`. A key's code is its value."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from holdfast.anchors import directives
from holdfast.anchors.outline import Key, Outline, Span, Symbol
from holdfast.formats.toml_keys import has_deep_key

# YAML aliases can make a few lines stand for billions of values.
_MOST_VALUES = 500_000
_DEEPEST = 100
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\]|(?!))*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_JSON_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\]|(?!))*+"?)|,(?=\s*[}\]])', re.DOTALL)
_SEPARATOR = re.compile(r"""[.\[\]"']+|::""")


class KeySymbol(Symbol):
    """A key and its value."""

    def __init__(self, path: Key, value: Any, source: bytes) -> None:
        super().__init__(path)
        self._value = value
        self._source = source

    @property
    def spans(self) -> list[Span]:
        # The parsers keep no places, so this is the line of the last key that is found after its parents.
        place = 0
        for part in self.parts:
            key = re.compile(rb"(?<![\w-])" + re.escape(_bytes(part)) + rb"""["']?[ \t]*[:=.\]]""")
            place = match.start() if (match := key.search(self._source, place)) else place
        line = self._source.count(b"\n", 0, place) + 1
        return [(line, line)]

    @cached_property
    def tokens(self) -> list[bytes]:
        return [*self.head, *_spell(self._value)]

    @property
    def head(self) -> list[bytes]:
        return [_bytes(self.parts[-1])]

    @property
    def body(self) -> list[bytes]:
        # One value says nothing of where it came from: `port: 80` has not moved to `width: 80`.
        return super().body if isinstance(self._value, (dict, list)) and len(self._value) > 1 else []

    @cached_property
    def text(self) -> bytes:
        value = json.dumps(self._value, indent=2, ensure_ascii=False, default=repr)
        return _bytes(f'"{self.parts[-1]}": {value}')


class KeysOutline(Outline):
    """A data file. The order of keys is layout, and the order of a list is not."""

    def __init__(self, source: bytes, data: Any, extension: str) -> None:
        super().__init__(source)
        self._extension = extension
        self._data = data

    def key(self, name: str) -> Key:
        return tuple(part for part in _SEPARATOR.split(name) if part)

    @cached_property
    def tokens(self) -> list[bytes]:
        found = directives.find(self._extension, self.source) if self.version > 1 else []
        return [*_spell(self._data), *(line for each in found for line in each.lines)]

    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        # `"a.b"` and `b` in `a` have one name, so they are one symbol. A key such as `"."` is only part of its parent.
        by_name: dict[Key, list[tuple[Key, Any]]] = {}
        for path, value in _keys(self._data):
            if self.key(path[-1]):
                by_name.setdefault(self.key(".".join(path)), []).append((path, value))
        for key, found in by_name.items():
            path, value = found[0] if len(found) == 1 else (key, {repr(path): value for path, value in found})
            yield key, KeySymbol(path, value, self.source)


def _members(data: Any) -> Iterable[tuple[Any, Any]]:
    return data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()


def _keys(data: Any, path: Key = ()) -> Iterator[tuple[Key, Any]]:
    for key, value in _members(data):
        yield (*path, str(key)), value
        yield from _keys(value, (*path, str(key)))


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _spell(value: Any) -> Iterator[bytes]:
    if isinstance(value, dict):
        yield b"{"
        for key in sorted(value):
            yield _bytes(key)
            yield from _spell(value[key])
        yield b"}"
    elif isinstance(value, list):
        yield b"["
        for item in value:
            yield from _spell(item)
        yield b"]"
    else:
        yield _bytes('"' + value if isinstance(value, str) else str(value))


def _load_json(text: str) -> Any:
    """JSON, with the comments and trailing commas that `tsconfig.json` and its like allow."""
    try:
        return json.loads(text)
    except ValueError:
        return json.loads(_JSON_LAST_COMMA.sub(r"\1", _JSON_EXTRAS.sub(r"\1", text)))


def _load_yaml(text: str) -> Any:
    """YAML as its nodes have it, so that no tag is run and none is unknown. Several documents are a list."""
    from ruamel.yaml import YAML, MappingNode, SequenceNode
    from ruamel.yaml.error import YAMLError

    budget = iter(range(_MOST_VALUES))

    def plain(node: Any) -> Any:
        if next(budget, None) is None:
            raise ValueError("too many values")
        tag = str(node.tag)
        value: Any
        if isinstance(node, MappingNode):
            value = {str(key.value) if key.id == "scalar" else str(plain(key)): plain(item) for key, item in node.value}
        elif isinstance(node, SequenceNode):
            value = [plain(item) for item in node.value]
        else:
            value = _yaml_scalar(node.value, tag.rpartition(":")[2])
        return {tag: value} if tag.startswith("!") else value

    yaml = YAML(typ="safe", pure=True)
    yaml.composer.warn_double_anchors = False
    try:
        documents = [plain(node) for node in yaml.compose_all(text)]
    except (YAMLError, AssertionError, OverflowError) as error:
        raise ValueError("not YAML") from error
    return documents[0] if len(documents) == 1 else documents


def _yaml_scalar(text: str, kind: str) -> Any:
    if kind == "null":
        return None
    if kind == "bool":
        return text.lower() in ("true", "yes", "on", "y")
    if kind in ("int", "float"):
        try:
            return json.loads(text)
        except ValueError:
            pass
    return text


def _is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(_DEEPEST):
        level = [value for held in level for _, value in _members(held)]
    return bool(level)


def read(source: bytes, extension: str) -> KeysOutline | None:
    """The outline of a data file, or None when it does not parse."""
    text = source.decode("utf-8", "replace")
    try:
        if extension == "toml":
            import tomllib

            if has_deep_key(text):
                return None
            data: Any = tomllib.loads(text)
        else:
            data = _load_json(text) if extension.startswith("json") else _load_yaml(text)
    except (ValueError, RecursionError):
        return None
    return None if _is_too_deep(data) else KeysOutline(source, data, extension)
