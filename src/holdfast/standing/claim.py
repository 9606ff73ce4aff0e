"""The words of a record, and how much it says that some other text has them."""

import re
from collections.abc import Iterable

from holdfast.index.stemming import Stemmer
from holdfast.index.terms import terms

# Python's integers are spelled in hexadecimal, and its floats with a fraction.
_RESPELLED_NUMBER = re.compile(r"0x([0-9a-f]{1,16})|(\d+)\.0")


class Claim:
    """A record's title and body as stems. A word of the body counts half as much as one of the title."""

    def __init__(self, title: str, body: str, stemmer: Stemmer) -> None:
        self._stemmer = stemmer
        self.weights = dict.fromkeys(self.stems([body]), 0.5) | dict.fromkeys(self.stems([title]), 1.0)

    def stems(self, texts: Iterable[str]) -> set[str]:
        """The stems of some prose or some tokens of code. An identifier gives its parts, and itself."""
        return set(self._stemmer.stems({term for text in set(texts) for term in terms(_as_typed(text))}).values())

    def shared(self, texts: Iterable[str]) -> float:
        """The weight of the record's words that are in some texts."""
        return sum(self.weights.get(stem, 0) for stem in self.stems(texts))


def _as_typed(token: str) -> str:
    number = _RESPELLED_NUMBER.fullmatch(token)
    return token if number is None else number[2] or str(int(number[1], 16))
