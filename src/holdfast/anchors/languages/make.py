"""Makefiles: targets with their prerequisites and recipes, and variables."""

import re
from collections.abc import Iterator

from holdfast.anchors.languages.scanned import Run, ScannedOutline, name_of
from holdfast.anchors.scanners.dialects import END, TAB

_VARIABLE = re.compile(rb"(?:(?:export|override|private) )*(?:define ([^\s=]+)|([^\s:=#]+?) ?(?::{1,3}|[?+!])?=)")
_RULE = re.compile(rb"((?:\$\([^)]*\)|\$\{[^}]*\}|\\.|[^:=#]|(?!))++):")
_CONDITIONAL = re.compile(rb"(if)n?(?:eq|def)\b|else\b|(endif)\b")


class MakeOutline(ScannedOutline):
    """Every rule for a target is part of it, and so is every assignment of a variable."""

    def definitions(self) -> Iterator[Run]:
        tokens = self.tokens
        ends = [place + 1 for place, token in enumerate(tokens) if token == END]
        starts = [0, *ends]
        lines = [b" ".join(tokens[start : end - 1]) for start, end in zip(starts, ends, strict=False)]
        index = 0
        while index < len(lines):
            line, last = lines[index], index
            if variable := _VARIABLE.match(line.removeprefix(TAB + b" ")):
                if variable[1]:
                    last = next((at for at in range(index, len(lines)) if lines[at].endswith(b"endef")), index)
                yield Run((name_of(variable[1] or variable[2]),), starts[index], starts[index] + 1, ends[last])
            elif not line.startswith(TAB) and not _CONDITIONAL.match(line) and (rule := _RULE.match(line)):
                last = _last_of_recipe(lines, index)
                for name in rule[1].removesuffix(b"&").split():
                    yield Run((name_of(name),), starts[index], ends[index], ends[last])
            index = last + 1


def _last_of_recipe(lines: list[bytes], first: int) -> int:
    """The last line of a rule. A conditional inside a recipe is part of it."""
    last, depth = first, 0
    for index in range(first + 1, len(lines)):
        if lines[index].startswith(TAB):
            last = index
        elif conditional := _CONDITIONAL.match(lines[index]):
            depth += bool(conditional[1]) - bool(conditional[2])
            if conditional[2] and depth >= 0 and last == index - 1:
                last = index
        else:
            break
    return last


def read(source: bytes, extension: str) -> MakeOutline:
    """The outline of a Makefile."""
    return MakeOutline(source, extension)
