"""Keyword scores: BM25 of a passage, of its whole document and of the document's name, within one corpus."""

from array import array
from bisect import bisect_right
from collections import Counter
from math import log

from holdfast.index import keywords
from holdfast.index.corpus import Corpus
from holdfast.index.database import Index
from holdfast.retrieval.question import Question
from holdfast.retrieval.weights import LENGTH_EFFECT, NAME_LENGTH_EFFECT, SATURATION, Weights

_COVERED_TERMS = 8
_FROM_ONE_DOCUMENT = 4


def rarity(found_in: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return log(1 + (among - found_in + 0.5) / (found_in + 0.5))


def importance(found_in: int, among: int) -> float:
    """What a word weighs when asking how much of a query a passage covers.

    In a store of five records, rarity says little and absence says nothing, so all words weigh about the same.
    The larger a corpus is, the more a word that it never uses suggests that the query is about something else.
    """
    weight = 3 + rarity(max(found_in, 1), among + 50)
    return weight if found_in else weight * (1 + 0.8 * among / (among + 200))


def needed(importances: list[float]) -> float:
    """The weight that covers a query. No passage has every word of a long one, so only some count."""
    return sum(sorted(importances)[-_COVERED_TERMS:]) or 1.0


class _Term:
    """How often one stem occurs in each chunk, document and name, by their places in the corpus."""

    def __init__(self, index: Index, corpus: Corpus, stem: str) -> None:
        places = _within(corpus.chunk_places, keywords.occurrences(index, "words", stem))
        self.chunks = Counter(places)
        self.documents = Counter(map(corpus.owners.__getitem__, places))
        self.names = Counter(_within(corpus.document_places, keywords.occurrences(index, "names", stem)))
        self.chunk_rarity = rarity(len(self.chunks), len(corpus.chunks))
        self.document_rarity = rarity(len(self.documents), len(corpus.documents))
        self.name_rarity = rarity(len(self.names), len(corpus.documents))
        self.importance = importance(len(self.chunks) or len(self.names), len(corpus.chunks))


class KeywordScores:
    """One question's keyword evidence. Passages and names are scored throughout; the rest only where it is asked."""

    def __init__(self, index: Index, corpus: Corpus, question: Question, weights: Weights) -> None:
        self._corpus, self._weights = corpus, weights
        self.terms = {stem: _Term(index, corpus, stem) for stem in question.words}
        self._needed = needed([term.importance for term in self.terms.values()])
        self._average_size = sum(corpus.sizes) / len(corpus.sizes)
        phrases = (_within(corpus.chunk_places, keywords.with_phrase(index, "words", *pair)) for pair in question.pairs)
        self._phrases = [(set(found), rarity(len(found), len(corpus.chunks))) for found in phrases if found]
        self._passages = _bm25([(t.chunks, t.chunk_rarity) for t in self.terms.values()], corpus.lengths, LENGTH_EFFECT)
        names = [(term.names, term.name_rarity) for term in self.terms.values()]
        self._names = _bm25(names, corpus.name_sizes, NAME_LENGTH_EFFECT)

    def leaders(self, count: int, hidden: set[int]) -> tuple[list[int], int]:
        """The best chunks by passage and name, and how many documents come near the best."""
        owners, firsts, names, share = self._corpus.owners, self._corpus.firsts, self._names, self._weights.name
        rough = {chunk: score + share * names.get(owners[chunk], 0) for chunk, score in self._passages.items()}
        rough |= {firsts[place]: share * score for place, score in names.items() if firsts[place] not in rough}
        if hidden:
            rough = {chunk: score for chunk, score in rough.items() if owners[chunk] not in hidden}
        ordered = sorted(rough, key=rough.__getitem__, reverse=True)
        near = bisect_right(ordered, -rough[ordered[0]] / 2, key=lambda chunk: -rough[chunk]) if ordered else 0
        return spread(ordered, self._corpus, count), len(set(map(owners.__getitem__, ordered[:near])))

    def parts(self, chunk: int) -> dict[str, float]:
        """What each signal adds to a chunk's keyword score."""
        document, weights = self._corpus.owners[chunk], self._weights
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * self._corpus.sizes[document] / self._average_size)
        counts = ((term.documents.get(document), term.document_rarity) for term in self.terms.values())
        return {
            "passage": weights.passage * self._passages.get(chunk, 0.0),
            "document": weights.document * sum(rare * count / (count + damping) for count, rare in counts if count),
            "name": weights.name * self._names.get(document, 0.0),
            "phrase": weights.phrase * sum(rare for found, rare in self._phrases if chunk in found) / (1 + SATURATION),
        }

    def matched(self, chunk: int) -> list[str]:
        """The stems that a chunk or its document's name has."""
        document = self._corpus.owners[chunk]
        return [stem for stem, term in self.terms.items() if chunk in term.chunks or document in term.names]

    def coverage(self, chunk: int) -> float:
        """The share of the query's weight that a chunk has, from 0 to 1."""
        return min(sum(self.terms[stem].importance for stem in self.matched(chunk)) / self._needed, 1.0)


def spread(chunks: list[int], corpus: Corpus, count: int) -> list[int]:
    """The first `count` chunks, with only a few from any one document."""
    taken: Counter[int] = Counter()
    chosen: list[int] = []
    for chunk in chunks:
        if len(chosen) == count:
            break
        taken[corpus.owners[chunk]] += 1
        if taken[corpus.owners[chunk]] <= _FROM_ONE_DOCUMENT:
            chosen.append(chunk)
    return chosen


def _bm25(terms: list[tuple[Counter[int], float]], lengths: "array[int]", length_effect: float) -> dict[int, float]:
    fixed = SATURATION * (1 - length_effect)
    per_term = SATURATION * length_effect * len(lengths) / (sum(lengths) or 1)
    scores: dict[int, float] = {}
    so_far = scores.get
    for counts, rare in terms:
        for place, count in counts.items():
            scores[place] = so_far(place, 0.0) + rare * count / (count + fixed + per_term * lengths[place])
    return scores


def _within(places: dict[int, int], ids: list[int]) -> list[int]:
    """The places of those rows that belong to the corpus, in the corpus's order."""
    return sorted([place for place in map(places.get, ids) if place is not None])
