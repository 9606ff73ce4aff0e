"""Code and diffs as lines for a template, with the words that differ picked out."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

_LONGEST_COMPARED = 400
_ALIKE = 0.45


class Part(NamedTuple):
    """A piece of a line, whether it is what changed, and its syntax colour."""

    text: str
    changed: bool = False
    tone: str = ""


class Line(NamedTuple):
    """One line of code or of a diff."""

    kind: Literal["same", "added", "removed", "gap"]
    parts: list[Part]
    number: int | None = None

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


def code_lines(code: str, first_line: int | None) -> list[Line]:
    """Code, numbered from where it starts in its file."""
    lines = code.removesuffix("\n").split("\n")
    return [Line("same", [Part(text)], number) for number, text in enumerate(lines, first_line or 1)]


def diff_lines(diff: str) -> list[Line]:
    """One or more unified diffs, without their headers."""
    lines: list[Line] = []
    for changed, group in groupby(_without_headers(diff), key=lambda text: text.startswith(("+", "-"))):
        texts = list(group)
        lines += _changed(texts) if changed else map(_unchanged, texts)
    return lines[1:] if lines and lines[0].kind == "gap" else lines


def _without_headers(diff: str) -> Iterator[str]:
    """A diff without its file headers. Hunk lengths are counted, as a removed line can look like a header."""
    remaining = 0
    for text in diff.split("\n"):
        if hunk := re.match(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@", text):
            remaining = sum(int(count or 1) for count in hunk.groups())
            yield "@"
        elif remaining > 0:
            remaining -= 2 if text.startswith(" ") else 1
            yield text
        elif text and not text.startswith(("---", "+++")):
            yield text


def _unchanged(text: str) -> Line:
    if text.startswith(" "):
        return Line("same", [Part(text[1:])])
    return Line("gap", [Part("⋯" if text == "@" else text)])


def _changed(texts: list[str]) -> list[Line]:
    removed = [Line("removed", [Part(text[1:])]) for text in texts if text[0] == "-"]
    added = [Line("added", [Part(text[1:])]) for text in texts if text[0] == "+"]
    for at in range(min(len(removed), len(added))):
        removed[at], added[at] = _compared(removed[at], added[at])
    return removed + added


def _compared(old: Line, new: Line) -> tuple[Line, Line]:
    before, after = (re.findall(r"\w+|\s+|.", line.text) for line in (old, new))
    if max(len(before), len(after)) > _LONGEST_COMPARED:
        return old, new
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    if matcher.ratio() < _ALIKE:
        return old, new
    steps = matcher.get_opcodes()
    return (
        old._replace(parts=[Part("".join(before[start:end]), step != "equal") for step, start, end, _, _ in steps]),
        new._replace(parts=[Part("".join(after[start:end]), step != "equal") for step, _, _, start, end in steps]),
    )
