"""The usual measures of a ranking."""

from collections.abc import Sequence

DEPTH = 10
"""How far down a relevant document still counts towards the mean reciprocal rank."""


def recall(ranking: Sequence[str], relevant: Sequence[str]) -> float:
    """The share of the relevant documents that are in the ranking."""
    return len(set(ranking) & set(relevant)) / len(set(relevant))


def rank_of(ranking: Sequence[str], relevant: Sequence[str]) -> int | None:
    """The place of the first relevant document, from 1."""
    return next((place for place, name in enumerate(ranking[:DEPTH], 1) if name in relevant), None)


def mean(values: Sequence[float]) -> float | None:
    """The mean, to four places, or `None` of nothing."""
    return round(sum(values) / len(values), 4) if values else None


def percentile(values: Sequence[float], share: float) -> float:
    """The value below which that share of the values lie."""
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]
