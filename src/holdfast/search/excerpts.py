"""The part of a passage that answers the query."""

import re
from collections.abc import Mapping
from functools import lru_cache

from holdfast.index.irregular import BASE_FORMS
from holdfast.index.snapshot import SnapshotIndex
from holdfast.index.terms import word_terms
from holdfast.model.hits import EXCERPT_CHARACTERS

_ROOM = EXCERPT_CHARACTERS["minimal"]
_WINDOW = _ROOM - 30
_LEAD_IN = 25
_SHORTEST = 60
_LONGEST_WORD = 24
_STOP = re.compile("[.?!] |\u3002")
_CUT = "..."


def excerpt(index: SnapshotIndex, text: str, importances: Mapping[str, float]) -> str:
    """The passage on one line, from just before the stretch that has most of the query, so that any view shows it."""
    line = " ".join(text.split())
    if len(line) <= _ROOM or not importances:
        return line
    found = _matches(index, line, importances)
    first, last, most = 0, 0, 0.0
    for place, (start, _) in enumerate(found):
        near = {stem: at for at, stem in reversed(found[place : place + _WINDOW // 2]) if at < start + _WINDOW}
        if (weight := sum(importances[stem] for stem in sorted(near))) > most:
            first, last, most = start, max(near.values()), weight
    return _from(line, first, last)


def weight_in(index: SnapshotIndex, text: str, importances: Mapping[str, float]) -> float:
    """How much of the query a text has."""
    return sum(importances[stem] for stem in sorted({stem for _, stem in _matches(index, text, importances)}))


def _matches(index: SnapshotIndex, line: str, importances: Mapping[str, float]) -> list[tuple[int, str]]:
    """Where each of the query's stems is. A long run with no spaces, as in Chinese, is looked at in pieces."""
    openings = tuple(stem[: max(len(stem) - 2, 2)] for stem in importances)  # Stemming may respell two letters.
    candidates: list[tuple[int, str]] = []
    for start in _likely_words(line, openings):
        word = line[start:].partition(" ")[0]
        step = len(word) if word.isascii() else _LONGEST_WORD
        for offset in range(0, len(word), step):
            found = word_terms(word[offset : offset + step])
            candidates += [(start + offset, term) for term in found if term.startswith(openings)]
    stems = index.stems(term for _, term in candidates)
    return [(at, stems[term]) for at, term in candidates if stems[term] in importances]


def _likely_words(line: str, openings: tuple[str, ...]) -> list[int]:
    """Where the words start that have one of the openings, an irregular form of it, or anything outside ASCII."""
    plain, starts = line.encode("ascii", "replace").lower().decode(), set()
    for needle in {"?", *(needle for opening in openings for needle in _spellings(opening))}:
        at = plain.find(needle)
        while at >= 0:
            starts.add(plain.rfind(" ", 0, at) + 1)
            at = plain.find(needle, plain.find(" ", at) + 1 or len(plain))
    return sorted(starts)


@lru_cache(maxsize=4096)
def _spellings(opening: str) -> list[str]:
    return [opening, *(form for form, base in BASE_FORMS.items() if base.startswith(opening))]


def _from(line: str, first: int, last: int) -> str:
    """The line from the start of a sentence, if the matches then still show. Otherwise the cut is marked."""
    earliest = min(first - _LEAD_IN, last + _LONGEST_WORD // 2 - _ROOM, len(line) - _ROOM)
    starts = [start for start in (0, *(stop.end() for stop in _STOP.finditer(line, 0, first))) if start >= earliest]
    if starts:
        # A match at the very end says little without the sentence that leads up to it.
        return line[max((start for start in starts if len(line) - start >= _SHORTEST), default=starts[0]) :]
    near = max(min(first - _LEAD_IN, len(line) - _ROOM + len(_CUT)), 0)
    return _CUT + line[line.find(" ", near, first) + 1 or first :]
