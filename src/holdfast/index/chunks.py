"""Cut a document into passages at its headings and paragraphs, in time linear in its size.

No passage crosses a heading, so an edit changes only the passages of its own section.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

TARGET_CHARACTERS = 600
_LONGEST = 1000
_LONGEST_HEADING = 200
_ADORNMENTS = "=-~^\"'`#*+_:."


class Chunk(NamedTuple):
    """A passage, the headings above it, and its place in the file (lines count from 1)."""

    headings: tuple[str, ...]
    text: str
    first: int
    last: int


class _Heading(NamedTuple):
    level: int
    title: str
    start: int
    end: int


def split(text: str, path: str, *, first_line: int = 1, title: str | None = None) -> list[Chunk]:
    """The passages of a text that starts at `first_line` of its file. A title heads every one of them."""
    lines = text.split("\n")
    headings = list(_headings(lines, path.lower()))
    chunks: list[Chunk] = []
    trail: list[_Heading] = []
    for heading, following in zip([None, *headings], [*headings, None], strict=True):
        if heading:
            trail = [*(above for above in trail if above.level < heading.level), heading]
        names = tuple(dict.fromkeys(name for name in (title, *(above.title for above in trail)) if name))
        passages = list(_passages(lines, heading.end if heading else 0, following.start if following else len(lines)))
        if heading and not passages and not (following and following.level > heading.level):
            passages = [(heading.title, heading.start, heading.end - 1)]
        chunks += [Chunk(names, passage, first + first_line, last + first_line) for passage, first, last in passages]
    return chunks


def _headings(lines: Sequence[str], path: str) -> Iterator[_Heading]:
    if path.endswith((".rst", ".rest")):
        return _adorned_headings(lines)
    if path.endswith((".adoc", ".asciidoc")):
        return _asciidoc_headings(lines)
    return _markdown_headings(lines)


def _markdown_headings(lines: Sequence[str]) -> Iterator[_Heading]:
    fence = ""
    for number, line in enumerate(lines):
        bare = line.strip()
        if fence:
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
        elif opening := re.match(r"(?:[-*+] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})", bare[:200]):
            fence = opening[1]
        elif marks := re.match(r" {0,3}(#{1,6})\s", line):
            title = bare[len(marks[1]) :].strip()
            if title.rstrip("#").endswith(" "):
                title = title.rstrip("# ")
            if 0 < len(title) <= _LONGEST_HEADING:
                yield _Heading(len(marks[1]), title, number, number + 1)
        elif len(bare) > 1 and _adornment(line) in ("=", "-") and _stands_alone(lines, number - 1):
            above = lines[number - 1].strip()
            if not above.startswith(("#", "- ", "* ", ">", "|", "```", "~~~")):
                yield _Heading(1 if bare[0] == "=" else 2, above, number - 1, number + 1)


def _asciidoc_headings(lines: Sequence[str]) -> Iterator[_Heading]:
    fence = ""
    for number, line in enumerate(lines):
        bare = line.rstrip()
        if fence:
            fence = "" if bare == fence else fence
        elif bare.startswith("```") or (len(bare) >= 4 and _adornment(bare) in ("-", ".")):
            fence = "```" if bare[0] == "`" else bare
        elif len(bare) <= _LONGEST_HEADING and (marks := re.match(r"(={1,6}) +(\S.*)", bare)):
            yield _Heading(len(marks[1]), marks[2], number, number + 1)


def _adorned_headings(lines: Sequence[str]) -> Iterator[_Heading]:
    """reStructuredText: a style of underline has the level at which it first appears."""
    styles: list[tuple[str, bool]] = []
    for number in range(1, len(lines)):
        mark, title = _adornment(lines[number]), lines[number - 1].strip()
        if not mark or not 0 < len(title) <= _LONGEST_HEADING or _adornment(title):
            continue
        overlined = number > 1 and lines[number - 2].rstrip() == lines[number].rstrip()
        if len(lines[number].rstrip()) >= min(len(title), 4) and (overlined or _stands_alone(lines, number - 1)):
            if (mark, overlined) not in styles:
                styles.append((mark, overlined))
            yield _Heading(styles.index((mark, overlined)) + 1, title, number - 1 - overlined, number + 1)


def _adornment(line: str) -> str:
    """The character that a line such as `-----` repeats, or nothing."""
    return line[0] if line and line[0] in _ADORNMENTS and not line.rstrip().strip(line[0]) else ""


def _stands_alone(lines: Sequence[str], number: int) -> bool:
    """Whether this line is a short one that opens a paragraph."""
    if number < 0 or not 0 < len(lines[number].strip()) <= _LONGEST_HEADING or _adornment(lines[number]):
        return False
    return number == 0 or not lines[number - 1].strip() or bool(_adornment(lines[number - 1]))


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
