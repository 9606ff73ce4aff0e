"""The words of a record, and how many of them some other text has."""

import re
from collections.abc import Iterable

from holdfast.index.stemming import Stemmer
from holdfast.index.terms import terms

# Python's integers are spelled in hexadecimal, and its floats with a fraction.
_RESPELLED_NUMBER = re.compile(r"0x([0-9a-f]{1,16})|(\d+)\.0")


class Stems:
    """Splits prose and code into the stems that keyword search uses, and remembers each text."""

    def __init__(self, stemmer: Stemmer) -> None:
        self._stemmer = stemmer
        self._known: dict[str, frozenset[str]] = {}

    def of(self, texts: Iterable[str]) -> frozenset[str]:
        """The stems of some texts or tokens. An identifier gives its parts, and itself."""
        given = set(texts)
        if new := {text: terms(_as_typed(text)) for text in given if text not in self._known}:
            stems = self._stemmer.stems({term for found in new.values() for term in found})
            self._known |= {text: frozenset(stems[term] for term in found) for text, found in new.items()}
        return frozenset[str]().union(*(self._known[text] for text in given))


class Claim:
    """A record's title and body as stems. A word of the title weighs 1, and one of the body a half."""

    def __init__(self, title: str, body: str, stems: Stems) -> None:
        self.title = title
        self.stems = stems.of
        self._weights = dict.fromkeys(stems.of([body]), 0.5) | dict.fromkeys(stems.of([title]), 1.0)
        self.total = sum(self._weights.values()) or 1.0
        self.numbers = frozenset(stem for stem in self._weights if stem[0].isdigit())

    def shared(self, texts: Iterable[str]) -> float:
        """The weight of the record's words that are in some texts."""
        return self.weight(self.stems(texts))

    def weight(self, stems: frozenset[str]) -> float:
        """The weight of the record's words that are among some stems."""
        return sum(self._weights[stem] for stem in stems.intersection(self._weights))


def _as_typed(token: str) -> str:
    number = _RESPELLED_NUMBER.fullmatch(token)
    return token if number is None else number[2] or str(int(number[1], 16))
