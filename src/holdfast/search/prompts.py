"""Which records a prompt is clearly about. Nobody asked for them, so the bar is far above that of a search."""

from holdfast.index.snapshot import SnapshotIndex
from holdfast.index.terms import rarity, terms
from holdfast.model.records import Record
from holdfast.search.bm25 import importance, needed
from holdfast.search.question import Question

_MOST_CHARACTERS = 4000
_MOST_POSTINGS = 4000
_CLEAR = 0.45


class Prompt:
    """A prompt's words, weighed by the whole index. That is less exact than BM25 per commit, and far quicker."""

    def __init__(self, index: SnapshotIndex, text: str) -> None:
        half = _MOST_CHARACTERS // 2
        chunks = len(index.corpus.chunks)
        self._index, self._chunks = index, chunks
        self._words = Question(index, text if len(text) <= 2 * half else f"{text[:half]} {text[-half:]}").words
        self._counts = {stem: min(count, chunks) for stem, count in index.frequencies([*self._words]).items()}

    def likely(self) -> list[int]:
        """The places of documents that have the prompt's rarer words, best first."""
        scores: dict[int, float] = {}
        read = 0
        for stem in sorted(self._words, key=lambda stem: self._counts.get(stem, 0)):
            count = self._counts.get(stem, 0)
            if scores and read + count > _MOST_POSTINGS:
                break
            read += count
            in_text = self._index.with_phrase("words", self._words[stem], last=_MOST_POSTINGS)
            in_name = self._index.with_phrase("names", self._words[stem], last=_MOST_POSTINGS)
            weight = rarity(count, self._chunks)
            for document in (*{self._index.corpus.owners[chunk] for chunk in in_text}, *in_name):
                scores[document] = scores.get(document, 0) + weight
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def clarity(self, records: list[Record]) -> list[float]:
        """How clearly the prompt is about each record, or 0: by how much of it a record has, or it has of a title."""
        titles = [terms(record.title) for record in records]
        texts = [
            terms(" ".join([record.prose[:_MOST_CHARACTERS], *record.tags, *record.aliases])) for record in records
        ]
        stems = self._index.stems(term for some in (*titles, *texts) for term in some)
        weights = {stem: importance(max(self._counts.get(stem, 0), 1), self._chunks) for stem in self._words}
        found = []
        for title_terms, text_terms in zip(titles, texts, strict=True):
            title = {stems[term] for term in title_terms}
            shared = weights.keys() & (title | {stems[term] for term in text_terms})
            of_prompt = sum(weights[stem] for stem in shared) / needed(list(weights.values()))
            of_title = len(shared & title) / (len(title) or 1)
            enough = len(shared) > 1 or (len(weights) == 1 and of_title > 0)
            clear = of_prompt >= _CLEAR or (of_title >= _CLEAR and len(shared & title) > 1)
            found.append(of_prompt + of_title if enough and clear else 0.0)
        return found
