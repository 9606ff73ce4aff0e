"""Whether an edit is to the code in which an earlier change was reverted. A hook has no time to parse the file.

Lines are known by a hash of their text, so that they are found wherever later commits have pushed them.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple
from zlib import crc32

_SHORTEST_LINE = 6
_FARTHEST = 30
_SHORT_FILE = 200


class Site(NamedTuple):
    """The hashes of the lines that a revert put back or left beside its change, and of those that it took out."""

    kept: list[int]
    removed: list[int]


class Source:
    """A file as it is after an edit."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = text.split("\n")
        hashes = list(map(crc32, map(str.encode, map(str.strip, self._lines))))
        counts = Counter(hashes)
        self._rows = {hashed: row for row, hashed in enumerate(hashes) if hashed and counts[hashed] == 1}

    def site(self, hunks: Iterable[list[str]]) -> Site:
        """Where a revert's hunks are. Where it put nothing back, the nearest line that can be found stands for it."""
        site = Site([], [])
        for hunk in hunks:
            changed = [place for place, line in enumerate(hunk) if line.startswith(("+", "-"))]
            site.removed.extend(filter(None, (_hash(line[1:]) for line in hunk if line.startswith("-"))))
            added = [hashed for line in hunk if line.startswith("+") and (hashed := _hash(line[1:]))]
            before, after = hunk[: changed[0]][::-1] if changed else [], hunk[changed[0] :] if changed else []
            beside = (_hash(line[1:]) for line in (*before, *after) if line.startswith(" "))
            nearest = [hashed for hashed in beside if hashed in self._rows][:1]
            site.kept.extend(added if self._rows.keys() & added else added + nearest)
        return site

    def is_edited_at(self, site: Site, quoted: Collection[str]) -> bool:
        """Whether an edit is at a site. `quoted` are the texts in the tool call: old and new code, or a patch."""
        lines = [line for text in quoted for line in text.split("\n")]
        replaced = set(map(_hash, lines)) - self._rows.keys()
        replaced |= {_hash(line[1:]) for line in lines if line.startswith("-")}
        edited = self._rows_quoted(quoted) or self._found(_hash(line.removeprefix("+")) for line in lines)
        places = self._found([*site.kept, *site.removed])
        if replaced.intersection(site.kept) - self._rows.keys():
            return True
        if not edited:  # The call does not say where it edited.
            return bool(places) and len(self._lines) <= _SHORT_FILE
        return any(self._are_one_block(*sorted((row, place))) for place in places for row in edited)

    def _rows_quoted(self, quoted: Iterable[str]) -> list[int]:
        rows: list[int] = []
        for text in filter(None, map(str.strip, quoted)):
            if self._text.count(text) == 1:
                first = self._text.count("\n", 0, self._text.index(text))
                rows += range(first, first + text.count("\n") + 1)
        return rows

    def _found(self, hashes: Iterable[int]) -> list[int]:
        return [self._rows[hashed] for hashed in hashes if hashed in self._rows]

    def _are_one_block(self, first: int, last: int) -> bool:
        """Whether two lines are close, with no new definition between: one less indented, after a blank line."""
        if last - first > _FARTHEST:
            return False
        depth = max(_indent(self._lines[first]), 1)
        return not any(
            self._lines[row].strip() and not self._lines[row - 1].strip() and _indent(self._lines[row]) < depth
            for row in range(first + 1, last + 1)
        )


def _hash(line: str) -> int:
    """0 for a line too short to tell from others."""
    text = line.strip()
    return crc32(text.encode("utf-8", "replace")) if len(text) >= _SHORTEST_LINE else 0


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
