"""The frames of the tracebacks in a command's output, in the ways that common languages print them."""

import re
from typing import NamedTuple

_LONGEST_LINE = 500
_PATH, _LINE = r"(?P<path>(?:[A-Za-z]:)?[^\s:()]+\.\w+)", r"(?P<line>\d{1,9})"
# A word that such a line has, which saves compiling the others; its pattern; and whether the innermost comes last.
_FORMS = (
    ('File "', rf'File "(?P<path>[^"]+)", line {_LINE}(?:, in (?P<name>\S+))?', True),  # Python
    (".py:", rf"^{_PATH}:{_LINE}:(?: in (?P<name>\S+)| \w*(?:Error|Exception|Failed)| ?)$", True),  # pytest
    ("at ", rf"^\s+at (?:\S+/)?(?P<name>[\w.$<>]+)\((?P<file>\w+\.(?:java|kt|scala|groovy)):{_LINE}\)", False),
    ("at ", rf"^\s+at (?P<name>[\w.`<>+]+)\(.*\) in (?P<path>.+):line {_LINE}", False),  # .NET
    # Node, and a Rust backtrace.
    ("at ", rf"^\s+at (?:async |new )?(?:(?P<name>\S+) (?:\[as \S+\] )?\()?(?:file://)?{_PATH}:{_LINE}", False),
    ("❯ ", rf"^\s*❯ (?:(?P<name>\S+) )?{_PATH}:{_LINE}:", False),  # Vitest
    ("panicked at ", rf"panicked at (?:'.*', )?{_PATH}:{_LINE}", False),  # Rust
    (".go:", rf"^\t{_PATH}:{_LINE}(?: \+0x|$)", False),
    (".rb:", rf"^(?:\s*from |\s*# )?{_PATH}:{_LINE}:in [`'](?:block .*?in )?(?P<name>[^']+)'", False),
    (".php(", rf"^#\d+ {_PATH}\({_LINE}\)", False),
)


class Frame(NamedTuple):
    """A place that an error passed through. `name` is its function, where that is printed."""

    path: str
    line: int
    name: str


def frames(output: str) -> list[Frame]:
    """Each frame once, the nearest to an error first. A Java frame has the path that its package implies."""
    found: list[Frame] = []
    lines = [line for line in output.splitlines() if len(line) <= _LONGEST_LINE]
    for word, pattern, innermost_last in _FORMS:
        matches = (re.search(pattern, line) for line in lines if word in line)
        found += [_frame(match.groupdict("")) for match in matches if match][:: -1 if innermost_last else 1]
    return list(dict.fromkeys(found))


def _frame(parts: dict[str, str]) -> Frame:
    name = parts.get("name", "")
    path = parts.get("path") or "/".join([*name.split(".")[:-2], parts["file"]])
    return Frame(path.replace("\\", "/"), int(parts["line"]), re.split("[.#]", name)[-1])
