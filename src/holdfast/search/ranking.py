"""Rank a corpus's passages for one question, or abstain."""

from typing import NamedTuple

from holdfast.index.snapshot import Similarity, SnapshotIndex
from holdfast.model.documents import RETIRED
from holdfast.search.bm25 import KeywordScores, largeness, source_of, spread
from holdfast.search.question import Question
from holdfast.search.weights import (
    AHEAD_OF_RETIRED,
    CHANGELOG_ENTRY,
    FOLLOWING,
    HYBRID_DOUBT,
    HYBRID_EVIDENCE,
    KEYWORD_DOUBT,
    KEYWORD_EVIDENCE,
    RETIRED_DOCUMENT,
    SECOND_PASSAGE,
    SMALL_CORPUS_ALLOWANCE,
    UNACCEPTED_DOCUMENT,
    Weights,
)

_POOL = 60
_FINALISTS = 40


class Scored(NamedTuple):
    """A ranked chunk. `parts` add up to `score`. `cosine` is there in hybrid mode."""

    chunk: int
    score: float
    parts: dict[str, float]
    coverage: float
    cosine: float | None
    matched: dict[str, float]
    """The importance of each stem that it has."""
    question: Question

    def scaled(self, factor: float, reason: str) -> "Scored":
        """The same chunk, moved down for a reason that `--explain` names."""
        return self._replace(score=self.score * factor, parts=self.parts | {reason: self.score * (factor - 1)})


class Ranker:
    """Ranks one corpus without the `hidden` documents."""

    def __init__(self, index: SnapshotIndex, hidden: set[int], vectors: Similarity | None, weights: Weights) -> None:
        self._index, self._corpus = index, index.corpus
        self._hidden, self._vectors, self._weights = hidden, vectors, weights
        self.best_evidence: float | None = None
        self._enough = HYBRID_EVIDENCE * (1 - SMALL_CORPUS_ALLOWANCE * (1 - largeness(index.totals.chunks)))

    def rank(self, texts: list[str], wanted: int, *, bar: float) -> tuple[list[Scored], int]:
        """The best chunks for any of the texts, best first, and how many documents are relevant.

        `bar` is the evidence that a text needs to be answered: usually 1, and 0 never to abstain.
        """
        if len(self._hidden) == len(self._corpus.documents):
            return [], 0
        best: dict[int, Scored] = {}
        relevant = 0
        for place, text in enumerate(texts):
            found, near = self._rank_one(Question(self._index, text), wanted, bar)
            relevant = max(relevant, near)
            for scored in found:
                scored = scored.scaled(0.8, "later goal") if place else scored
                if scored.chunk not in best or scored.score > best[scored.chunk].score:
                    best[scored.chunk] = scored
        ranked = self._diverse(self._current_first(list(best.values())))
        return ranked, max(relevant, len(ranked)) if len(ranked) > wanted else len(ranked)

    def _rank_one(self, question: Question, wanted: int, bar: float) -> tuple[list[Scored], int]:
        size = pool_size(wanted)
        words = KeywordScores(self._index, question, self._weights)
        pool, near = words.leaders(size, self._hidden)
        vectors = self._vectors
        if vectors:
            pool += spread(vectors.nearest(question.text, self._hidden), self._corpus, size // 2)
        found = self._by_keywords(question, words, list(dict.fromkeys(pool)))
        if vectors:
            found = self._with_meaning(question.text, found, max(_FINALISTS, size // 2), vectors)
        if not bar:
            return found, near
        evidence = max((self._evidence(one, words.foreignness) for one in found), default=0)
        self.best_evidence = max(evidence, self.best_evidence or 0)
        if evidence < bar:
            return [], 0
        return [one for one in found if self._evidence(one, 0) >= FOLLOWING * bar], near

    def _evidence(self, scored: Scored, foreignness: float) -> float:
        """1 is usually enough to answer. Unlike a score, it does not depend on how well the other passages do.

        Words and meaning must agree on one passage: among many, some passage has either by chance.
        """
        coverage = scored.coverage
        if self._vectors is None:
            return coverage * (1 - KEYWORD_DOUBT * foreignness) / KEYWORD_EVIDENCE
        meaning = _rescaled(scored.cosine or 0, self._vectors.baseline) - HYBRID_DOUBT * foreignness
        return max((meaning + coverage / 2) / self._enough, coverage / (2 * KEYWORD_EVIDENCE))

    def _by_keywords(self, question: Question, words: KeywordScores, pool: list[int]) -> list[Scored]:
        """Scores relative to the best, which gets 1 when it covers the whole query and less when it does not."""
        raw, stems = words.parts(pool), [words.matched(chunk) for chunk in pool]
        top = max((sum(parts.values()) for parts in raw), default=0)
        coverages = list(map(words.coverage, stems))
        scale = (1 + max(coverages)) / 2 / top if top else 0
        cosines = self._vectors.cosines(question.text, pool) if self._vectors else [None] * len(pool)
        found = []
        for chunk, parts, coverage, cosine, matched in zip(pool, raw, coverages, cosines, stems, strict=True):
            shares = {name: value * scale for name, value in parts.items()}
            found.append(Scored(chunk, sum(shares.values()), shares, coverage, cosine, matched, question))
        return found

    def _with_meaning(self, text: str, found: list[Scored], finalists: int, vectors: Similarity) -> list[Scored]:
        """Keywords and meaning choose the finalists, which are then compared with the query token by token."""
        weights, baseline = self._weights, vectors.baseline
        found.sort(key=lambda s: -s.score - weights.meaning * _rescaled(s.cosine or 0.0, baseline))
        matches = vectors.token_matches(text, [scored.chunk for scored in found[:finalists]])
        matches += [min(matches)] * (len(found) - len(matches))
        whole = 1 + weights.meaning + weights.tokens
        for place, (scored, match) in enumerate(zip(found, matches, strict=True)):
            parts = {name: value / whole for name, value in scored.parts.items()}
            parts["meaning"] = weights.meaning * max(_rescaled(scored.cosine or 0.0, baseline), 0.0) / whole
            parts["tokens"] = weights.tokens * max(_rescaled(match, 0.8 * baseline), 0.0) / whole
            found[place] = Scored(scored.chunk, sum(parts.values()), parts, *scored[3:])
        return found

    def _current_first(self, found: list[Scored]) -> list[Scored]:
        """Move down what is not current. A retired document comes after its successor and the best other ones."""
        corpus = self._corpus
        kept, retired = [], []
        for scored in found:
            document = corpus.owners[scored.chunk]
            mark = corpus.marks.get(document)
            if document in corpus.changelogs:
                kept.append(scored.scaled(CHANGELOG_ENTRY, "changelog"))
            elif mark and mark.status in RETIRED:
                retired.append((scored, mark))
            else:
                kept.append(scored.scaled(UNACCEPTED_DOCUMENT, mark.status) if mark else scored)
        if not retired:
            return kept
        best, own = self._best_scores(kept), self._best_scores([scored for scored, _ in retired])
        bar = min(sorted(best.values())[-AHEAD_OF_RETIRED:], default=1.0)
        for scored, mark in retired:
            ceiling = 0.99 * min(bar, best.get(mark.successor_place, bar))
            factor = min(RETIRED_DOCUMENT, ceiling / (own[corpus.owners[scored.chunk]] or 1))
            kept.append(scored.scaled(factor, mark.status))
        return kept

    def _best_scores(self, found: list[Scored]) -> dict[int | None, float]:
        """The best score of each document."""
        return {self._corpus.owners[scored.chunk]: scored.score for scored in reversed(best_first(found))}

    def _diverse(self, found: list[Scored]) -> list[Scored]:
        """Each document's best passage, and well behind it a second one. A record is one hit."""
        taken: dict[int, int] = {}
        chosen = []
        for scored in best_first(found):
            document = self._corpus.owners[scored.chunk]
            source = source_of(self._corpus, document)
            taken[source] = taken.get(source, 0) + 1
            if taken[source] == 1:
                chosen.append(scored)
            elif taken[source] == 2 and document >= self._corpus.records:
                chosen.append(scored.scaled(SECOND_PASSAGE, "second passage"))
        return best_first(chosen)


def pool_size(wanted: int) -> int:
    """How many passages keywords put forward for so many hits. Meaning adds half as many."""
    return max(_POOL, 6 * wanted)


def best_first(found: list[Scored]) -> list[Scored]:
    """In order of score. Among equals, records come first, and then paths in order."""
    return sorted(found, key=lambda scored: (-scored.score, scored.chunk))


def _rescaled(similarity: float, baseline: float) -> float:
    """A similarity on a scale where unrelated texts get 0, whatever the model."""
    return (similarity - baseline) / (1 - baseline)
