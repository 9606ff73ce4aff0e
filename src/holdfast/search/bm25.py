"""Keyword scores: BM25 of a passage, of its whole document and of the document's name, within one corpus."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from holdfast.index.corpus import Corpus
from holdfast.index.snapshot import SnapshotIndex
from holdfast.index.terms import rarity
from holdfast.search.question import Question
from holdfast.search.weights import (
    LENGTH_EFFECT,
    MOST_UNKNOWN,
    NAME_LENGTH_EFFECT,
    SATURATION,
    USUALLY_UNKNOWN,
    Weights,
)

_COVERED_TERMS = 8
_FROM_ONE_DOCUMENT = 4
_COPIES = 4
_CONTENDERS = 1000


def importance(found_in: int, among: int) -> float:
    """A word's weight in a passage's coverage of the query.

    In a store of five records, rarity says little and absence says nothing, so all words weigh about the same.
    The larger a corpus is, the more a word that it never uses suggests that the query is about something else.
    """
    weight = 3 + rarity(max(found_in, 1), among + 50)
    return weight if found_in else weight * (1 + 0.8 * largeness(among))


def largeness(chunks: int) -> float:
    """How much a corpus's statistics can be trusted: near 0 for a handful of passages, and near 1 for thousands."""
    return chunks / (chunks + 200)


def needed(importances: list[float]) -> float:
    """The weight that covers a query. No passage has every word of a long one, so only some count."""
    return sum(sorted(importances)[-_COVERED_TERMS:]) or 1.0


class _Term:
    """How often one stem occurs in each chunk and name, by their places in the corpus."""

    def __init__(self, index: SnapshotIndex, stem: str) -> None:
        totals, counts = index.totals, index.counts(stem)
        self.chunks = index.occurrences("words", stem)
        self.names = index.occurrences("names", stem)
        self.is_known = bool(counts.chunks or counts.names)
        self.chunk_rarity = rarity(counts.chunks, totals.chunks)
        self.document_rarity = rarity(counts.documents, totals.documents)
        self.name_rarity = rarity(counts.names, totals.documents)
        self.importance = importance(counts.chunks or counts.names, totals.chunks)


class KeywordScores:
    """One question's keyword evidence. A chunk is scored only once it is a candidate."""

    def __init__(self, index: SnapshotIndex, question: Question, weights: Weights) -> None:
        self._corpus = corpus = index.corpus
        self._totals = totals = index.totals
        self._weights = weights
        self._terms = {stem: _Term(index, stem) for stem in question.words}
        self._needed = needed([term.importance for term in self._terms.values()])
        unknown = sum(not term.is_known for term in self._terms.values()) / (len(self._terms) or 1)
        self.foreignness = (min(unknown, MOST_UNKNOWN) - USUALLY_UNKNOWN) * largeness(totals.chunks)
        """How far the words that the corpus never uses suggest another subject. Below 0 when it has nearly all."""
        phrases = (set(index.with_phrase("words", *two)) for two in question.pairs)
        self._phrases = [(found, rarity(len(found), totals.chunks)) for found in phrases if found]
        passages = [(term.chunks, term.chunk_rarity) for term in self._terms.values()]
        names = [(term.names, term.name_rarity) for term in self._terms.values()]
        self._passages = _Field(passages, corpus.lengths, LENGTH_EFFECT, totals.chunks, totals.words)
        self._names = _Field(names, corpus.name_sizes, NAME_LENGTH_EFFECT, totals.documents, totals.name_words)

    def leaders(self, count: int, hidden: set[int]) -> tuple[list[int], int]:
        """The best chunks by passage and name, and how many documents come near the best."""
        owners, share = self._corpus.owners, self._weights.name
        chunks = self._contenders(max(_CONTENDERS, 4 * count), hidden)
        passages, names = self._passages.scores(chunks), self._names.scores(map(owners.__getitem__, chunks))
        rough = {chunk: score + share * names[owners[chunk]] for chunk, score in passages.items()}
        ordered = sorted(rough, key=rough.__getitem__, reverse=True)
        near = bisect_right(ordered, -rough[ordered[0]] / 2, key=lambda chunk: -rough[chunk]) if ordered else 0
        return spread(ordered, self._corpus, count), len(set(map(owners.__getitem__, ordered[:near])))

    def parts(self, chunks: list[int]) -> list[dict[str, float]]:
        """What each signal adds to each chunk's keyword score."""
        weights, documents = self._weights, [self._corpus.owners[chunk] for chunk in chunks]
        passages, names, wholes = self._passages.scores(chunks), self._names.scores(documents), self._wholes(documents)
        per_phrase = weights.phrase / (1 + SATURATION)
        return [
            {
                "passage": weights.passage * passages[chunk],
                "document": weights.document * wholes[document],
                "name": weights.name * names[document],
                "phrase": per_phrase * sum([rare for found, rare in self._phrases if chunk in found]),
            }
            for chunk, document in zip(chunks, documents, strict=True)
        ]

    def _contenders(self, enough: int, hidden: set[int]) -> list[int]:
        """The chunks with the query's rarer words, in order. Once there are enough, commoner words only add to them."""
        corpus = self._corpus
        found: set[int] = set()
        for term in sorted(self._terms.values(), key=lambda term: len(term.chunks)):
            if len(found) >= enough:
                break
            more = chain(term.chunks, map(corpus.firsts.__getitem__, term.names))
            found.update([chunk for chunk in more if corpus.owners[chunk] not in hidden] if hidden else more)
        return sorted(found)

    def _wholes(self, documents: list[int]) -> dict[int, float]:
        spans = {document: self._corpus.chunks_of(document) for document in documents}
        terms = []
        for term in self._terms.values():
            counts = {document: sum(filter(None, map(term.chunks.get, span))) for document, span in spans.items()}
            terms.append((counts, term.document_rarity))
        totals = self._totals
        return _Field(terms, self._corpus.sizes, LENGTH_EFFECT, totals.documents, totals.words).scores(spans)

    def matched(self, chunk: int) -> dict[str, float]:
        """The importance of each stem that a chunk or its document's name has."""
        document = self._corpus.owners[chunk]
        return {stem: t.importance for stem, t in self._terms.items() if chunk in t.chunks or document in t.names}

    def coverage(self, matched: dict[str, float]) -> float:
        """The share of the query's weight that those stems have, from 0 to 1."""
        return min(sum(matched.values()) / self._needed, 1.0)


def source_of(corpus: Corpus, document: int) -> int:
    """What a document counts as when hits are kept diverse. A repository's changelogs count as one."""
    return -1 if document in corpus.changelogs else document


def spread(chunks: list[int], corpus: Corpus, count: int) -> list[int]:
    """The first `count` different passages, with only a few from any one document and a few copies of each."""
    taken: Counter[int] = Counter()
    copies: Counter[int] = Counter()
    chosen: list[int] = []
    for chunk in chunks:
        if len(copies) == count:
            break
        document = corpus.owners[chunk]
        taken[source := source_of(corpus, document)] += 1
        if taken[source] <= _FROM_ONE_DOCUMENT:
            copies[passage := corpus.passages[chunk] if document >= corpus.records else -1 - chunk] += 1
            if copies[passage] <= _COPIES:
                chosen.append(chunk)
    return chosen


class _Field:
    """BM25 over one kind of text, from each term's counts and rarity. There are `texts`, with `words` in all."""

    def __init__(
        self,
        terms: Sequence[tuple[Mapping[int, int], float]],
        lengths: "array[int]",
        length_effect: float,
        texts: int,
        words: int,
    ) -> None:
        self._terms, self._lengths = terms, lengths
        self._fixed = SATURATION * (1 - length_effect)
        self._per_term = SATURATION * length_effect * texts / (words or 1)

    def scores(self, places: Iterable[int]) -> dict[int, float]:
        """The score at each of these places."""
        scores = dict.fromkeys(places, 0.0)
        fixed, per_term, lengths = self._fixed, self._per_term, self._lengths
        for counts, rare in self._terms:
            for place in counts.keys() & scores.keys():
                count = counts[place]
                scores[place] += rare * count / (count + fixed + per_term * lengths[place])
        return scores
