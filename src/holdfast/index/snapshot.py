"""What a search needs from an index, for one snapshot. `sqlite_snapshot` and `vectors` implement it, as does the hub.

Documents and chunks are named by their places in the snapshot's `Corpus`.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from holdfast.index.corpus import Corpus

Field = Literal["words", "names"]
"""`words` is the text of each chunk, and `names` the path, title and tags of each document."""


class Entry(NamedTuple):
    """A stored document or record. The lists are JSON, as few callers want them."""

    id: int
    store: str
    path: str
    record: str | None
    kind: str
    title: str
    tags: str
    anchors: str

    def places(self) -> list[str]:
        """The targets of its anchors, and where it `applies`."""
        return [place["target"] for place in json.loads(self.anchors or "[]")]

    def pinned(self) -> list[dict[str, Any]]:
        """The fields of each of its anchors."""
        return [place for place in json.loads(self.anchors or "[]") if "applies" not in place]


class Passage(NamedTuple):
    """A stored chunk."""

    headings: list[str]
    text: str
    first: int
    last: int


class Totals(NamedTuple):
    """The size of all that is searched. `words` and `name_words` count the terms of every chunk and every name."""

    documents: int
    chunks: int
    words: int
    name_words: int


class TermCounts(NamedTuple):
    """How many chunks, documents and documents' names have a stem."""

    chunks: int
    documents: int
    names: int


class SnapshotIndex(Protocol):
    """The text and the keywords of one snapshot.

    An index that is too large to load may put only one search's candidates in `corpus`. Its `totals`, `counts` and
    `frequencies` are still those of the whole.
    """

    corpus: Corpus

    @property
    def totals(self) -> Totals:
        """The size of the snapshot."""

    def counts(self, stem: str) -> TermCounts:
        """How common a stem of the query is."""

    def stems(self, terms: Iterable[str]) -> dict[str, str]:
        """Each term as the index spells it."""

    def occurrences(self, field: Field, stem: str) -> Mapping[int, int]:
        """How often each chunk, or each document's name, has a stem."""

    def with_phrase(self, field: Field, *terms: str, last: int = 0) -> list[int]:
        """The chunks or names in which the terms are adjacent. `last` looks at only so many of the newest."""

    def frequencies(self, stems: Sequence[str]) -> dict[str, int]:
        """Roughly how many chunks have each stem. A stem that none has is left out."""

    def entries(self, documents: Sequence[int]) -> list[Entry]:
        """These documents, in the same order."""

    def passage(self, chunk: int) -> Passage:
        """A chunk's text."""


class Similarity(Protocol):
    """How near in meaning a snapshot's chunks are to a text. `baseline` is the cosine of unrelated texts."""

    baseline: float

    def nearest(self, text: str, hidden: set[int]) -> list[int]:
        """Chunks, nearest first, except those of the hidden documents."""

    def cosines(self, text: str, chunks: Sequence[int]) -> list[float]:
        """The cosine of each chunk with the text."""

    def token_matches(self, text: str, chunks: Sequence[int]) -> list[float]:
        """For each chunk, how well its nearest token matches each token of the text, on average."""
