"""The one search: of one snapshot, for one reader, whatever index stands behind it.

`finding` gives it a commit or some records in memory, and `hook_lookup` the last snapshot searched.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from holdfast.index.snapshot import Entry, Similarity, SnapshotIndex
from holdfast.model.limits import QUERY_BYTES

if TYPE_CHECKING:
    from holdfast.model.hits import Hit, RetrievalMode
    from holdfast.search.requests import Answer, Search

_BATCH = 32

Annotate = Callable[["Hit", Entry], "Hit"]  # Adds what the index cannot know: freshness, and the full citation.


class Searcher:
    """`private` are the documents that an agent may not see now, whatever this snapshot says of them."""

    def __init__(self, index: SnapshotIndex, *, is_agent: bool, private: Iterable[int] = ()) -> None:
        self.index, self._is_agent, self._private = index, is_agent, set(private)

    def hidden(self, statuses: Sequence[str] = ()) -> set[int]:
        """The places of the documents hidden from this reader, who asks for these statuses or else active ones."""
        return self.index.corpus.withheld(is_agent=self._is_agent, now=time.time(), statuses=statuses) | self._private

    def search(
        self,
        search: "Search",
        annotate: Annotate,
        *,
        strictness: float = 1,
        similarity: Similarity | None = None,
        known: Iterable[int] = (),
    ) -> "Answer":
        """Filter, rank, and make hits of the best, or abstain. Without `similarity` it ranks by keywords alone.

        `known` are documents that the reader has already.
        """
        # Imported here, because hooks use only `records` and cannot afford these.
        from holdfast.model.secrets import mask_secrets
        from holdfast.search.filters import ruled_out
        from holdfast.search.presenting import best_hits, package_first
        from holdfast.search.ranking import Ranker
        from holdfast.search.requests import Answer

        texts = [mask_secrets(text) for text in dict.fromkeys(search.texts)]
        hidden = self.hidden(search.filters.statuses)
        excluded = hidden | ruled_out(self.index, search.filters)
        filtered_out = len(hidden) < len(excluded) == len(self.index.corpus.documents)
        ranker = Ranker(self.index, excluded.union(known), similarity, search.weights)
        ranked, matched = ranker.rank(texts, search.top_k, bar=strictness if search.abstain else 0)
        ranked = package_first(self.index, ranked, search.package) if search.package else ranked
        hits = best_hits(self.index, ranked, search.top_k, annotate, explain=search.explain)
        abstained = search.abstain and not hits and not filtered_out
        shortened = any(len(text.encode("utf-8", "replace")) > QUERY_BYTES for text in texts)
        mode: RetrievalMode = "hybrid" if similarity else "keyword"
        return Answer(hits, matched, mode, abstained, filtered_out, shortened, ranker.best_evidence)

    def records(self, documents: Iterable[int], count: int) -> Iterator[Entry]:
        """The first of these documents that are active records which this reader may see."""
        hidden, records = self.hidden(), self.index.corpus.records
        places = islice((place for place in documents if place < records and place not in hidden), count)
        while some := list(islice(places, _BATCH)):
            yield from self.index.entries(some)
