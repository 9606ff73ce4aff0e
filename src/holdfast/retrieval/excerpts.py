"""The part of a passage that answers the query."""

from collections.abc import Mapping

from holdfast.index import keywords
from holdfast.index.database import Index
from holdfast.index.terms import word_terms
from holdfast.model.hits import EXCERPT_CHARACTERS

_WINDOW = EXCERPT_CHARACTERS["minimal"] - 30
_LEAD_IN = 25
_SHORTEST = 60
_LONGEST_WORD = 24


def excerpt(index: Index, text: str, importances: Mapping[str, float]) -> str:
    """The passage on one line, from just before the stretch that has most of the query, so that any view shows it."""
    line = " ".join(text.split())
    if len(line) <= EXCERPT_CHARACTERS["minimal"] or not importances:
        return line
    found = _matches(index, line, importances)
    best, most = 0, 0.0
    for place, (start, _) in enumerate(found):
        near = {stem for at, stem in found[place : place + _WINDOW // 2] if at < start + _WINDOW}
        if (weight := sum(importances[stem] for stem in sorted(near))) > most:
            best, most = start, weight
    opening = _opening(line, best)
    if len(line) - opening < _SHORTEST:  # A match at the very end says little without what leads up to it.
        opening = min(opening, line.find(" ", len(line) - EXCERPT_CHARACTERS["minimal"]) + 1 or opening)
    return line[opening:]


def _matches(index: Index, line: str, importances: Mapping[str, float]) -> list[tuple[int, str]]:
    """Where each of the query's stems is. A long run with no spaces, as in Chinese, is looked at in pieces."""
    openings = tuple(stem[:-2] or stem[0] for stem in importances)  # Stemming may respell the last two letters.
    candidates, start = [], 0
    for word in line.split(" "):
        step = len(word) if word.isascii() else _LONGEST_WORD
        for offset in range(0, len(word), step):
            for term in word_terms(word[offset : offset + step]):
                if term.startswith(openings):
                    candidates.append((start + offset, term))
        start += len(word) + 1
    stems = keywords.stems(index, (term for _, term in candidates))
    return [(at, stems[term]) for at, term in candidates if stems[term] in importances]


def _opening(line: str, match: int) -> int:
    """The start of the match's sentence if that is near, or else of a word shortly before the match."""
    earliest = match - _LEAD_IN
    if earliest <= 0:
        return 0
    sentence = max(line.rfind(mark, earliest - 2, match) for mark in (". ", "? ", "! ", ": "))
    if sentence >= 0:
        return sentence + 2
    return line.find(" ", earliest, match) + 1 or match
