"""Front matter as people write it. Each entry is read on its own, so a broken one costs only itself."""

import re

from holdfast.formats.yaml_values import FullReader, Unreadable, Value, read_simple
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.shape import Shape

_OPENING = re.compile(r"\s*+---[^\S\n]*+\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[^\S\n]*+$\n?", re.MULTILINE)
# Keyboards put a no-break space before the colon in French, and give a full-width colon in Chinese and Japanese.
_KEY = re.compile(r"""(["']?)(\w[\w.-]*+(?: [\w.-]++){0,3})\1[\s\u200b\u2060]*+[:\uff1a](?!//)\s*+""")


class Entry:
    """A top-level key and its lines, `start` to before `end`, counted from 0 in the whole text."""

    __slots__ = ("end", "first", "key", "rest", "start")

    def __init__(self, key: str, first: str, start: int) -> None:
        self.key = key
        self.first = first
        self.rest: list[str] = []
        self.start = start
        self.end = start + 1


class Flaw(Shape):
    """An unreadable part of the front matter: where it is, why, and its text."""

    line: int
    reason: str
    text: str


class FrontMatter(Shape):
    """`fields` has lower-case keys. `body_line` counts from 1, and is 1 when there is no front matter."""

    fields: dict[str, Value]
    body: str
    body_line: int
    entries: list[Entry]
    flaws: list[Flaw]


def read_front_matter(text: str) -> FrontMatter:
    """Split text that has `\\n` line ends into its fields and its body. Never fails."""
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter({}, text, 1, [], [])
    first_line = opening[0].count("\n")
    closing = _CLOSING.search(text, opening.end(), opening.end() + RECORD_BYTES)
    if closing:
        header, body = text[opening.end() : closing.start()], text[closing.end() :]
    else:
        header, _, body = text[opening.end() :].partition("\n\n")
        header = header[:RECORD_BYTES] + "\n"
    lines = header.split("\n")[:-1]
    entries = _split_entries(lines, first_line)
    if not any(entry.key for entry in entries) and (not closing or (entries and ":" not in header)):
        return FrontMatter({}, text, 1, [], [])  # A horizontal rule, then prose.
    fields, flaws = _read_entries(entries, lines, first_line)
    if not closing:
        flaws.insert(0, Flaw(first_line, "the front matter has no closing ---", text))
    return FrontMatter(fields, body, first_line + len(lines) + 2, entries, flaws)


def _split_entries(lines: list[str], first_line: int) -> list[Entry]:
    entries: list[Entry] = []
    for number, line in enumerate(lines, first_line):
        if key := _KEY.match(line):
            entries.append(Entry(key[2].lower(), line[key.end() :].rstrip(), number))
        elif (text := line.strip()) and not text.startswith("#"):
            if not entries:
                entries.append(Entry("", "", number))
            entries[-1].rest.append(line)
            entries[-1].end = number + 1
    return entries


def _read_entries(entries: list[Entry], lines: list[str], first_line: int) -> tuple[dict[str, Value], list[Flaw]]:
    fields: dict[str, Value] = {}
    flaws: list[Flaw] = []
    reader = FullReader()
    for entry in entries:
        own_lines = lines[entry.start - first_line : entry.end - first_line]
        try:
            found = _read_entry(entry, own_lines, reader)
        except Unreadable:
            what = f"`{entry.key[:40]}`" if entry.key else "the front matter"
            flaws.append(Flaw(entry.start + 1, f"{what} is not valid YAML", "\n".join(own_lines)))
            continue
        for key, value in found.items():
            if fields.setdefault(key, value) != value:
                flaws.append(Flaw(entry.start + 1, f"`{key[:40]}` is given twice", key))
    return fields, flaws


def _read_entry(entry: Entry, lines: list[str], reader: FullReader) -> dict[str, Value]:
    if entry.key:
        try:
            return {entry.key: read_simple(entry.first, entry.rest)}
        except Unreadable:
            # Tabs cannot indent YAML, and a colon needs a space after it; what was meant is plain in both cases.
            lines = [f"{entry.key}: {entry.first}", *(_indented_with_spaces(line) for line in lines[1:])]
    try:
        mapping = reader.read("\n".join(lines) + "\n")
    except Unreadable:
        if entry.rest or not _is_prose(entry.first):
            raise
        return {entry.key: entry.first}
    # A merge key would bring in fields that nobody has looked at.
    if not isinstance(mapping, dict) or "<<" in mapping:
        raise Unreadable
    return {key.lower(): value for key, value in mapping.items()}


def _indented_with_spaces(line: str) -> str:
    text = line.lstrip(" \t")
    return line[: len(line) - len(text)].expandtabs(2) + text


def _is_prose(text: str) -> bool:
    """Whether a value that is not YAML reads as plain text, like `[WIP] Cache` or `"Fast" builds`."""
    if text[0] in "\"'":
        return text.count(text[0]) > 1
    if text[0] in "[{":
        balanced = text.count("[") == text.count("]") and text.count("{") == text.count("}")
        return balanced and text[-1] not in "]}"
    return not re.match(r"&\w|\*[\w-]+$", text)
