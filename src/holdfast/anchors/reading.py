"""Code as lines of tokens, which is the form in which two versions are compared and its uses are found."""

import re
from typing import NamedTuple

from holdfast.anchors.file import File
from holdfast.anchors.languages import PARSE_BYTES
from holdfast.model.anchors import Target

MEMBER_OF = (".", "?.", "->", "::")
_TOKEN = re.compile(r"\d[\d.]*\d|\w+|[^\w\s]")


class Line(NamedTuple):
    """One line's tokens. `depth` counts the blocks around it, and `text` is the line as it is written."""

    tokens: tuple[str, ...]
    depth: int
    text: str


class Reading(NamedTuple):
    """Code without its layout, comments and type annotations."""

    lines: list[Line]
    variables: frozenset[str] = frozenset()
    """The names that are bound inside its functions."""

    @property
    def tokens(self) -> list[str]:
        """All its tokens, in order."""
        return [token for line in self.lines for token in line.tokens]


def read(target: Target, file: File) -> Reading | None:
    """The code at a target, or None when it is not in the file or cannot be read as text."""
    if file.is_binary or len(file.source) > PARSE_BYTES:
        return None
    spans, outline, lead = [target.lines or (1, file.line_count)], file.outline, []
    if target.symbol is not None:
        found = outline.named(target.symbol, abbreviated=True) if outline else []
        if not found:
            return None
        spans, lead = found[0].spans, [_plain(found[0].context.decode("utf-8", "replace"))] * bool(found[0].context)
    elif target.is_whole and outline and outline.shown != file.source:  # A notebook.
        return Reading([_plain(text) for text in outline.shown.decode("utf-8", "replace").split("\n") if text.strip()])
    texts = file.source.split(b"\n")
    wanted = (row for first, last in spans for row in range(max(first, 1) - 1, min(last, len(texts))))
    rows = {row: texts[row].decode("utf-8", "replace") for row in wanted}
    by_row, variables = (outline.reading(rows) if outline else None) or (_scanned(file, rows), frozenset[str]())
    if not by_row:  # It is all comment.
        return Reading([_plain(text) for text in rows.values() if text.strip()])
    least = min(depth for depth, _ in by_row.values())
    lines = [Line(tuple(tokens), depth - least, rows[row].strip()) for row, (depth, tokens) in by_row.items()]
    return Reading(lead + lines, variables)


def _scanned(file: File, rows: dict[int, str]) -> dict[int, tuple[int, list[str]]]:
    """The indentation and tokens of some rows of a file that has no grammar."""
    lines = file.lines()
    return {
        number - 1: (len(text) - len(text.lstrip()), [t.decode("utf-8", "replace") for t in lines.tokens[start:end]])
        for number, start, end in zip(lines.numbers, lines.starts, lines.ends, strict=True)
        if (text := rows.get(number - 1)) is not None
    }


def _plain(text: str) -> Line:
    return Line(tuple(_TOKEN.findall(text)), len(text) - len(text.lstrip()), text.strip())
