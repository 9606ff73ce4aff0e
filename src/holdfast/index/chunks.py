"""Cut a document into passages at its headings and paragraphs, in time linear in its size.

No passage crosses a heading, so an edit changes only the passages of its own section.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from holdfast.formats import markup

TARGET_CHARACTERS = 600
_LONGEST = 1000


class Chunk(NamedTuple):
    """A passage, the headings above it, and its place in the file (lines count from 1)."""

    headings: tuple[str, ...]
    text: str
    first: int
    last: int


def split(text: str, path: str, *, first_line: int = 1, title: str | None = None, by_item: bool = False) -> list[Chunk]:
    """The passages of a text that starts at `first_line` of its file. A title heads every one of them.

    `by_item` makes each item of a list a passage of its own.
    """
    lines = text.split("\n")
    headings = list(markup.headings(lines, path))
    chunks: list[Chunk] = []
    trail: list[markup.Heading] = []
    for heading, following in zip([None, *headings], [*headings, None], strict=True):
        if heading:
            trail = [*(above for above in trail if above.level < heading.level), heading]
        names = tuple(dict.fromkeys(name for name in (title, *(above.title for above in trail)) if name))
        start, end = heading.end if heading else 0, following.start if following else len(lines)
        spans = pairwise([start, *(_item_starts(lines, start, end) if by_item else ()), end])
        passages = [passage for span in spans for passage in _passages(lines, *span)]
        if heading and not passages and not (following and following.level > heading.level):
            passages = [(heading.title, heading.start, heading.end - 1)]
        chunks += [Chunk(names, passage, first + first_line, last + first_line) for passage, first, last in passages]
    return chunks


def _item_starts(lines: Sequence[str], start: int, end: int) -> list[int]:
    """The first lines of a list's outermost items."""
    prose = markup.outside_fences(lines[start:end])
    indents = {start + number: len(item[1]) for number, line in prose if (item := re.match(r"( {0,4})[-*+] ", line))}
    outermost = min(indents.values(), default=0)
    return [number for number, indent in indents.items() if indent == outermost]


def _passages(lines: Sequence[str], start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Whole paragraphs, joined while they stay near the target size."""
    first = last = size = -1
    for opening, closing, length in _blocks(lines, start, end):
        if first >= 0 and size + length > TARGET_CHARACTERS and (size > TARGET_CHARACTERS // 4 or length > _LONGEST):
            yield from _cut(lines, first, last)
            first = -1
        first, size = (opening, length) if first < 0 else (first, size + length)
        last = closing
    if first >= 0:
        yield from _cut(lines, first, last)


def _blocks(lines: Sequence[str], start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Paragraphs as first line, last line and size; a long one, such as a table, in several pieces."""
    first, size = start, 0
    for number in range(start, end):
        length = len(lines[number]) + 1 if lines[number].strip() else 0
        if size and (not length or size + length > _LONGEST):
            yield first, number - 1, size
            size = 0
        if not size:
            first = number
        size += length
    if size:
        yield first, end - 1, size


def _cut(lines: Sequence[str], first: int, last: int) -> Iterator[tuple[str, int, int]]:
    """The lines as one passage, or a single overlong line as several, broken after a sentence or a word."""
    if first < last:
        yield "\n".join(lines[first : last + 1]), first, last
        return
    line, start = lines[first], 0
    while len(line) - start > _LONGEST:
        window = (start + TARGET_CHARACTERS // 2, start + TARGET_CHARACTERS)
        stop = next((at + 1 for mark in (". ", "。", " ") if (at := line.rfind(mark, *window)) > 0), window[1])
        if piece := line[start:stop].strip():
            yield piece, first, first
        start = stop
    if piece := line[start:].strip():
        yield piece, first, first
