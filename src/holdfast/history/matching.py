"""The commits whose messages match a text: BM25, with statistics from the ancestors alone."""

from collections import Counter
from heapq import nlargest
from itertools import pairwise
from math import log
from typing import NamedTuple

from holdfast.history.commits import History
from holdfast.index.commits import Commit
from holdfast.index.stemming import Stemmer
from holdfast.index.terms import rarity, terms
from holdfast.model.limits import QUERY_BYTES

_KEPT = 50
_MOST_STEMS = 200
_CONTENDERS = 2000
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5

_LEAST_EVIDENCE = 6  # The rarity of a word that one commit in 400 has.
_COVERED_STEMS = 8
_RELATED_COVERAGE = 0.5
_CLOSE_COVERAGE = 0.8
# No message has most words of a long text, such as a bug report. Its match must stand out from the tenth best.
_OUTSTANDING_WORDS = 2.5  # Its score, in words that only one commit has.
_OUTSTANDING_LEAD = 1.75
_OUTSTANDING_STEMS = 4
_NEAR_THE_BEST = 0.7


class Word(NamedTuple):
    """A stem of the text. `root` is the start that it shares with the text's own word, for finding it in code."""

    stem: str
    root: str
    rarity: float
    weight: float


class Match(NamedTuple):
    """A commit's row id, its score, and the words of the text that its message has."""

    id: int
    score: float
    words: list[Word]


class Matches:
    """The best matches for one text, best first."""

    def __init__(self, history: History, stemmer: Stemmer, text: str) -> None:
        self.history = history
        self.stemmer = stemmer
        marks = history.marks
        self._weighty = history.weighty
        spoken = terms(text[:QUERY_BYTES])
        stems = stemmer.stems(spoken)
        spelled = {stem: word for word, stem in stems.items()}
        self._counts: dict[Word, dict[int, int]] = {}
        for stem, times in Counter(stems[word] for word in spoken).most_common(_MOST_STEMS):
            counts = Counter(filter(marks.__getitem__, history.index.occurrences(stem, below=len(marks))))
            rare = rarity(len(counts), self._weighty)
            self._counts[Word(stem, _root(stem, spelled[stem]), rare, rare * (1 + log(times)))] = counts
        self.words = sorted(self._counts, key=lambda word: (-word.weight, word.stem))
        self.best = self._best()
        by_stem = {word.stem: word for word in self.words}
        plain = [(word, by_stem[stems[word]]) for word in spoken if word.isalpha() and stems[word] in by_stem]
        self.pairs = {a + two.root: (one.weight + two.weight) / 2 for (a, one), (_, two) in pairwise(plain)}
        """Words that stand side by side, joined as an identifier would have them, with their weight."""

    def related(self) -> bool:
        """Whether history has enough on the subject to say where such work was done."""
        needed = sum(nlargest(_COVERED_STEMS, (word.rarity for word in self.words)))
        enough = max(_RELATED_COVERAGE * needed, _LEAST_EVIDENCE)
        return not self.history.is_thin and (
            any(_evidence(match) >= enough for match in self.best) or bool(self.close())
        )

    def close(self) -> list[Match]:
        """The matches that are worth an agent's reading. There is usually none."""
        if self.history.is_thin or not self.best:
            return []
        covering = max(_CLOSE_COVERAGE * sum(word.rarity for word in self.words), _LEAST_EVIDENCE)
        tenth = self.best[9].score if len(self.best) >= 10 else 0
        outstanding = max(_OUTSTANDING_WORDS * log(self._weighty), _OUTSTANDING_LEAD * tenth)
        return [
            match
            for match in self.best
            if match.score >= _NEAR_THE_BEST * self.best[0].score
            and (
                _evidence(match) >= covering or (match.score >= outstanding and len(match.words) >= _OUTSTANDING_STEMS)
            )
        ]

    def from_best_paragraph(self, commit: Commit) -> Commit:
        """The commit, with its body starting at the paragraph that has most of the text."""
        paragraphs = commit.body.split("\n\n")

        def weight(place: int) -> float:
            stems = set(self.stemmer.stems(terms(paragraphs[place])).values())
            return sum(word.weight for word in self.words if word.stem in stems)

        return commit._replace(body="\n\n".join(paragraphs[max(range(len(paragraphs)), key=weight) :]))

    def _best(self) -> list[Match]:
        marks, scores = self.history.marks, dict[int, float]()
        per_term = _SATURATION * _LENGTH_EFFECT * self._weighty / (sum(marks) - marks.count(1) - self._weighty or 1)
        fixed = _SATURATION * (1 - _LENGTH_EFFECT) - per_term  # A mark is one more than the length.
        for word in self.words:
            counts, weight = self._counts[word], word.weight * (1 + _SATURATION)
            # Once rarer words have brought enough commits, a common one only adds to those.
            for id in counts.keys() & scores.keys() if min(len(scores), len(counts)) > _CONTENDERS else counts:
                scores[id] = scores.get(id, 0) + weight * counts[id] / (counts[id] + fixed + per_term * marks[id])
        # Row ids depend on what else was indexed, so they must not settle a tie.
        least = min(nlargest(_KEPT, scores.values()), default=0)
        order = self.history.index.dates([id for id, score in scores.items() if score >= least])
        best = nlargest(_KEPT, order, key=lambda id: (scores[id], order[id]))
        return [Match(id, scores[id], [word for word in self.words if id in self._counts[word]]) for id in best]


def _evidence(match: Match) -> float:
    return sum(word.rarity for word in match.words)


def _root(stem: str, word: str) -> str:
    """Stemming respells only the end: `retry` becomes `retri`."""
    while not word.startswith(stem):
        stem = stem[:-1]
    return stem
