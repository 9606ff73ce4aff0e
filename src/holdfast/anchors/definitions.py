"""What a file defines, and which names each definition refers to. Both are cached by content."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from holdfast.anchors.cache import Cache
from holdfast.anchors.file import File
from holdfast.anchors.fingerprint import code_hash
from holdfast.anchors.outline import Key
from holdfast.anchors.reading import MEMBER_OF, Reading, read
from holdfast.model.anchors import Target

CALL = "("
_MOST_REMEMBERED = 600
# Here a name is a bare word, or follows a `$` anywhere in a token, as in `"$LIMIT/2"`.
_SHELL_NAME = r"(?:^|\$[({]*)(\w[\w-]*)"
_NAMES_IN_WORDS = ("shell", "make")

Reference = tuple[str | None, str, str | None]
"""The name that a name is a member of, that name, and the member or the `(` that follows it."""


class Definitions:
    """The symbols of one version of a file."""

    def __init__(self, file: File, cache: Cache) -> None:
        self.file = file
        self._cache = cache
        self._grew = False
        table = cache.get("definitions", file.path, file.digest)
        if table is None:
            symbols = file.outline.symbols if file.outline and file.outline.is_code else {}
            table = [[key, symbol.name, code_hash([symbol.shown])] for key, symbol in symbols.items()]
            cache.put(table, "definitions", file.path, file.digest)
        self.names: dict[Key, str] = {tuple(key): name for key, name, _ in table}
        self.owners = {key[:-1] for key in self.names}
        self.by_leaf: dict[str, list[Key]] = {}
        for key in self.names:
            self.by_leaf.setdefault(key[-1], []).append(key)
        self._texts: dict[str, str] = {name: text for _, name, text in table}

    def target(self, key: Key) -> Target:
        """The target of a symbol."""
        return Target(self.file.path, self.names[key])

    def key_of(self, name: str) -> Key | None:
        """The key of the symbol that a target names, perhaps by the end of its full name."""
        if key := next((key for key, full in self.names.items() if full == name), None):
            return key
        found = self.file.outline.named(name, abbreviated=True) if self.names and self.file.outline else []
        return found[0].parts if found else None

    def hash(self, key: Key) -> str:
        """A hash of a symbol's tokens."""
        entry = self._entry(key)
        if "hash" not in entry:
            entry["hash"], self._grew = hash_of(self.target(key), self.file), True
        return str(entry["hash"])

    def references(self, key: Key) -> list[Reference]:
        """The names that a symbol refers to."""
        entry = self._entry(key)
        if "references" not in entry:
            entry["references"], self._grew = references(self.target(key), self.file), True
        return list(entry["references"])

    def save(self) -> None:
        """Cache what has been worked out. It is kept by each symbol's text, so it outlasts edits to the others."""
        if self._grew:
            self._cache.put(dict([*self._entries.items()][-_MOST_REMEMBERED:]), "references", self.file.path)
            self._grew = False

    def _entry(self, key: Key) -> dict[str, Any]:
        text = self.names[key] + self._texts[self.names[key]]
        entry = self._entries[text] = self._entries.pop(text, {})
        return entry

    @cached_property
    def _entries(self) -> dict[str, dict[str, Any]]:
        return self._cache.get("references", self.file.path) or {}


def hash_of(target: Target, file: File | None) -> str | None:
    """A hash of the tokens of a symbol, or of the content of a file. None when it is not there."""
    if file is None:
        return None
    if target.symbol is None:
        return file.digest
    found = file.outline.named(target.symbol, abbreviated=True) if file.outline else []
    return code_hash(found[0].tokens) if found else None


def references(target: Target, file: File) -> list[Reference]:
    """The names that the code at a target refers to, less its own variables."""
    reading = read(target, file)
    if reading and file.language in _NAMES_IN_WORDS:
        words = (word for token in reading.tokens for word in re.findall(_SHELL_NAME, token))
        return [(None, word, None) for word in dict.fromkeys(words)]
    return list(dict.fromkeys(_references(reading))) if reading else []


def _references(reading: Reading) -> Iterator[Reference]:
    tokens = ["", "", *reading.tokens, "", ""]
    for index, name in enumerate(tokens):
        if name.replace("$", "_").lstrip("#").isidentifier():
            owner = tokens[index - 2] if tokens[index - 1] in MEMBER_OF else None
            following = tokens[index + 1]
            if owner is not None or (name not in reading.variables and following != "="):
                yield owner, name, tokens[index + 2] if following in MEMBER_OF else CALL if following == CALL else None
