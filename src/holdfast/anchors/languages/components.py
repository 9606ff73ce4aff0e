"""Vue and Svelte files. Their symbols are those of their scripts."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from holdfast.anchors.languages import javascript
from holdfast.anchors.lines import Lines
from holdfast.anchors.outline import Key, Outline, Symbol
from holdfast.anchors.scanners.dialects import embedded


class ComponentOutline(Outline):
    """The scripts are parsed with all else blanked out, so that their lines keep their numbers."""

    is_code = True

    def __init__(self, source: bytes, extension: str) -> None:
        super().__init__(source)
        scripts = [element for element in embedded(source) if element[1].lower() == b"script"]
        code, markup, place = b"", b"", 0
        for script in scripts:
            code += b"\n" * source.count(b"\n", place, script.start(3)) + script[3]
            markup += source[place : script.start(3)]
            place = script.end(3)
        typed = re.search(rb"""\blang=["']?(tsx?)""", b" ".join(script[2] for script in scripts))
        self._script = javascript.read(code, typed[1].decode() if typed else "js")
        spans = [[source.count(b"\n", 0, place) for place in script.span(3)] for script in scripts]
        self._script_rows = {row for first, last in spans for row in range(first + 1, last)}
        self._markup = markup + source[place:]
        self._extension = extension
        self.broken = self._script.broken

    def key(self, name: str) -> Key:
        return self._script.key(name)

    @cached_property
    def tokens(self) -> list[bytes]:
        return Lines(f"file.{self._extension}", self._markup, comments=False).tokens + self._script.tokens

    def reading(self, rows: Collection[int]) -> tuple[dict[int, tuple[int, list[str]]], frozenset[str]] | None:
        return self._script.reading(rows) if self._script_rows.issuperset(rows) else None

    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        return self._script.read_symbols()


def read(source: bytes, extension: str) -> ComponentOutline:
    """The outline of a Vue or Svelte file."""
    return ComponentOutline(source, extension)
