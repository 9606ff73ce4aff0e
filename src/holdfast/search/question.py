"""A query as keyword search sees it."""

from itertools import pairwise

from holdfast.index.snapshot import SnapshotIndex
from holdfast.index.terms import terms

_MOST_TERMS = 32
_MOST_CONSIDERED = 4000
_MOST_CHARACTERS = 100_000


class Question:
    """`words` maps each stem to the query's own word for it. `pairs` are words that stand side by side."""

    def __init__(self, index: SnapshotIndex, text: str) -> None:
        self.text = text
        spoken = terms(_readable_part(text))
        distinct = list(dict.fromkeys(spoken))
        if len(distinct) > _MOST_CONSIDERED:  # A pasted log has its point at one end or the other.
            distinct = distinct[: _MOST_CONSIDERED // 2] + distinct[-_MOST_CONSIDERED // 2 :]
        stems = index.stems(distinct)
        self.words = {stem: word for word, stem in stems.items()}
        if len(self.words) > _MOST_TERMS:
            self.words = _rarest(index, self.words)
            self.text = text if len(text) < 2000 else " ".join(self.words.values())
        kept = {word for word, stem in stems.items() if stem in self.words}
        pairs = dict.fromkeys(pair for pair in pairwise(spoken) if pair[0] != pair[1] and kept.issuperset(pair))
        self.pairs = list(pairs)[:_MOST_TERMS]


def _readable_part(text: str) -> str:
    """Shorten a huge text to its distinct words, then to its two ends. Making terms of it all would take seconds."""
    if len(text) > _MOST_CHARACTERS:
        text = " ".join(dict.fromkeys(text.split()))
    half = _MOST_CHARACTERS // 2
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:half]} {text[-half:]}"


def _rarest(index: SnapshotIndex, words: dict[str, str]) -> dict[str, str]:
    """The rarest of the words that the index has. Some that it lacks stay, or any long text would seem relevant."""
    counts = index.frequencies(list(words))
    unknown = [stem for stem in words if stem not in counts][: _MOST_TERMS // 4]
    kept = {*unknown, *sorted(counts, key=counts.__getitem__)[: _MOST_TERMS - len(unknown)]}
    return {stem: word for stem, word in words.items() if stem in kept}
