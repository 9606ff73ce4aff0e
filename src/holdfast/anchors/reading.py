"""Code as lines of tokens, which is the form in which two versions are compared and its uses are found."""

import re
from typing import NamedTuple

from holdfast.anchors.file import File
from holdfast.anchors.languages import PARSE_BYTES
from holdfast.model.anchors import Target

_TOKEN = re.compile(r"\d[\d.]*\d|\w+|[^\w\s]")


class Line(NamedTuple):
    """One line's tokens. `depth` counts the blocks around it, and `text` is the line as it is written."""

    tokens: tuple[str, ...]
    depth: int
    text: str


class Reading(NamedTuple):
    """Code without its layout and type annotations."""

    lines: list[Line]
    variables: frozenset[str] = frozenset()
    """The names that are bound inside its functions."""
    remarks: tuple[str, ...] = ()
    """The lines of its comments and docstrings."""

    @property
    def tokens(self) -> list[str]:
        """All its tokens, in order."""
        return [token for line in self.lines for token in line.tokens]


def read(target: Target, file: File) -> Reading | None:
    """The code at a target, or None when it is not in the file or cannot be read as text."""
    if file.is_binary or len(file.source) > PARSE_BYTES:
        return None
    spans = [target.lines or (1, file.line_count)]
    if target.symbol is not None:
        found = file.outline.named(target.symbol, abbreviated=True) if file.outline else []
        if not found:
            return None
        spans = found[0].spans
    texts = file.source.split(b"\n")
    rows = {
        row: texts[row].decode("utf-8", "replace")
        for first, last in spans
        for row in range(max(first, 1) - 1, min(last, len(texts)))
    }
    if file.outline and (reading := file.outline.reading(rows)) and reading[0]:
        by_row, variables = reading
        least = min(depth for depth, _ in by_row.values())
        lines = [Line(tuple(tokens), depth - least, rows[row].strip()) for row, (depth, tokens) in by_row.items()]
        return Reading(lines, variables, tuple(text.strip() for row, text in rows.items() if row not in by_row))
    return Reading([_plain(text) for text in rows.values() if text.strip()])


def _plain(text: str) -> Line:
    return Line(tuple(_TOKEN.findall(text)), len(text) - len(text.lstrip()), text.strip())
