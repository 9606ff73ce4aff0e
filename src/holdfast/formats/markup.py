"""The headings, code blocks and comments of Markdown, reStructuredText and AsciiDoc, in time linear in the text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_LONGEST_HEADING = 200
_ADORNMENTS = "=-~^\"'`#*+_:."
_RST = (".rst", ".rest")
_ASCIIDOC = (".adoc", ".asciidoc")
_FENCE = r"(?:[-*+] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})"
# Two dots that start no directive, label, footnote or substitution.
_RST_COMMENT = r"\.\.(?:\s*$| +(?![_\[|]|[\w:.+-]+ ?::))"


class Heading(NamedTuple):
    """A heading and its lines, `start` to before `end`, counted from 0."""

    level: int
    title: str
    start: int
    end: int


def headings(lines: Sequence[str], path: str) -> Iterator[Heading]:
    """The headings, in the markup that the path's suffix implies."""
    if path.lower().endswith(_RST):
        return _adorned_headings(lines)
    if path.lower().endswith(_ASCIIDOC):
        return _asciidoc_headings(lines)
    return _markdown_headings(lines)


def _markdown_headings(lines: Sequence[str]) -> Iterator[Heading]:
    for number, line in outside_fences(lines):
        bare = line.strip()
        if marks := re.match(r" {0,3}(#{1,6})\s", line):
            title = bare[len(marks[1]) :].strip()
            if title.rstrip("#").endswith(" "):
                title = title.rstrip("# ")
            if 0 < len(title) <= _LONGEST_HEADING:
                yield Heading(len(marks[1]), title, number, number + 1)
        elif len(bare) > 1 and _adornment(line) in ("=", "-") and _stands_alone(lines, number - 1):
            above = lines[number - 1].strip()
            if not above.startswith(("#", "- ", "* ", ">", "|", "```", "~~~")):
                yield Heading(1 if bare[0] == "=" else 2, above, number - 1, number + 1)


def _asciidoc_headings(lines: Sequence[str]) -> Iterator[Heading]:
    fence = ""
    for number, line in enumerate(lines):
        bare = line.rstrip()
        if fence:
            fence = "" if bare == fence else fence
        elif bare.startswith("```") or (len(bare) >= 4 and _adornment(bare) in ("-", ".")):
            fence = "```" if bare[0] == "`" else bare
        elif len(bare) <= _LONGEST_HEADING and (marks := re.match(r"(={1,6}) +(\S.*)", bare)):
            yield Heading(len(marks[1]), marks[2], number, number + 1)


def _adorned_headings(lines: Sequence[str]) -> Iterator[Heading]:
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
            yield Heading(styles.index((mark, overlined)) + 1, title, number - 1 - overlined, number + 1)


def _adornment(line: str) -> str:
    """The character that a line such as `-----` repeats, or nothing."""
    return line[0] if line and line[0] in _ADORNMENTS and not line.rstrip().strip(line[0]) else ""


def _stands_alone(lines: Sequence[str], number: int) -> bool:
    """Whether this line is a short one that opens a paragraph."""
    if number < 0 or not 0 < len(lines[number].strip()) <= _LONGEST_HEADING or _adornment(lines[number]):
        return False
    return number == 0 or not lines[number - 1].strip() or bool(_adornment(lines[number - 1]))


def outside_fences(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines that are not part of a fenced code block."""
    fence = ""
    for number, line in enumerate(lines):
        before, fence = fence, _fence_after(line, fence)
        if not before and not fence:
            yield number, line


def _fence_after(line: str, fence: str) -> str:
    """The fence that is open after a line, given the one that was open before it."""
    bare = line.strip()
    if fence:
        return "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
    opening = re.match(_FENCE, bare[:200]) if "```" in bare or "~~~" in bare else None
    return opening[1] if opening else ""


def without_comments(text: str, path: str) -> str:
    """The text less what its author commented out. Every other line keeps its number."""
    if path.lower().endswith(_RST):
        return "\n".join(_without_rst_comments(text.split("\n")))
    if path.lower().endswith(_ASCIIDOC):
        return "\n".join(_without_asciidoc_comments(text.split("\n")))
    for opening, closing in [("<!--", "-->"), *[("{/*", "*/}")] * path.lower().endswith(".mdx")]:
        if opening in text:
            text = "\n".join(_without_spans(text.split("\n"), opening, closing))
    return text


def _without_spans(lines: list[str], opening: str, closing: str) -> Iterator[str]:
    """Marks in code are examples, and a comment that is never closed is left in view."""
    last = max((number for number, line in enumerate(lines) if closing in line), default=-1)
    marks = re.compile(rf"(?<!`)(`{{1,2}})(?!`).{{1,300}}?\1|(?<!\\){re.escape(opening)}")
    fence, inside = "", False
    for number, line in enumerate(lines):
        before, fence = fence, "" if inside else _fence_after(line, fence)
        if before or fence or number > last or not (inside or opening in line):
            yield line
            continue
        kept, at = [], 0
        while at < len(line):
            if inside:
                end = line.find(closing, at)
                inside, at = end < 0, len(line) if end < 0 else end + len(closing)
            elif mark := marks.search(line, at):
                inside = mark[0] == opening and (number < last or line.find(closing, mark.end()) >= 0)
                kept.append(line[at : mark.start() if inside else mark.end()])
                at = mark.end()
            else:
                kept.append(line[at:])
                break
        yield "".join(kept).rstrip()


def _without_rst_comments(lines: list[str]) -> Iterator[str]:
    inside, above = False, ""
    for line in lines:
        if line[:1].strip():
            inside = re.match(_RST_COMMENT, line[:200]) is not None
        elif not line.strip() and above.rstrip() == "..":  # An empty comment takes in no block.
            inside = False
        above = line
        yield "" if inside else line


def _without_asciidoc_comments(lines: list[str]) -> Iterator[str]:
    block = ""
    for line in lines:
        bare, before = line.rstrip(), block
        if block:
            block = "" if bare == block else block
        elif re.fullmatch(r"/{4,}|-{4,}|\.{4,}|```\w*", bare):
            block = "```" if bare[0] == "`" else bare
        yield "" if (before or line).startswith("//") else line
