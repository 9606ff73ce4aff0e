"""The hub as the `Searcher` sees it: one search's candidates, with the statistics of all that the reader may see."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from holdfast.hub import candidates
from holdfast.hub.candidates import Within
from holdfast.hub.database import Database
from holdfast.hub.model import vector_text
from holdfast.hub.scope import Served
from holdfast.hub.text_search import only_asked, positions_in
from holdfast.index.corpus import Corpus, columns_of
from holdfast.index.snapshot import Entry, Field, Passage, TermCounts, Totals
from holdfast.index.stemming import Stemmer
from holdfast.model.documents import CHANGELOG
from holdfast.search.question import Question
from holdfast.search.ranking import pool_size

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder

_UNKNOWN = TermCounts(0, 0, 0)
_DOCUMENTS = f"""
SELECT id, repository, path, record, kind, title, tags, expires, words, name_words, state, {only_asked("name")}::text
FROM documents WHERE id = ANY(%(documents)s)
"""
# Of each document: its candidates, its first chunk, and those with most of the query, which make up its own score.
_CHUNKS = f"""
SELECT document, ordinal, id, hash, first, last, words, asked::text
FROM unnest(%(documents)s::bigint[]) wanted, LATERAL (
    SELECT * FROM (
        SELECT document, ordinal, id, hash, first, last, words, {only_asked("terms")} AS asked,
            ordinal = 0 OR id = ANY(%(chunks)s) AS needed
        FROM chunks WHERE document = wanted OFFSET 0
    ) own WHERE needed OR length(asked) > 0 ORDER BY needed DESC, length(asked) DESC, ordinal LIMIT 64
) chunk ORDER BY document, ordinal
"""


class Document(NamedTuple):
    """A candidate document. `state` is the JSON of its `State`, and `asked` the query's stems in its name."""

    id: int
    repository: int
    path: str
    record: str | None
    kind: str
    title: str
    tags: str
    expires: float | None
    words: int
    name_words: int
    state: dict[str, Any]
    asked: str


class _Chunk(NamedTuple):
    document: int
    ordinal: int
    id: int
    hash: bytes
    first: int
    last: int
    words: int
    asked: str


class HubSnapshot:
    """A `SnapshotIndex` for one text, and with a model its `Similarity`. They document the methods.

    An entry's path starts with its repository's name and a colon, and its id is its place in `documents`.
    """

    def __init__(
        self,
        database: Database,
        served: Sequence[Served],
        within: Within,
        text: str,
        top_k: int,
        stemmer: Stemmer,
        model: "Embedder | None",
    ) -> None:
        self._database, self._within, self._stemmer = database, within, stemmer
        self.repositories = {each.id: each for each in served}
        self.totals = Totals(*(sum(each.totals[column] for each in served) for column in range(len(Totals._fields))))
        self._counts: dict[str, TermCounts] = {}
        self._passages: dict[int, Passage] = {}
        question, size = Question(self, text), pool_size(top_k)
        self.frequencies(stems := list(question.words))
        counts = {stem: self._counts[stem] for stem in stems}
        found = candidates.by_words(database, within, counts, self.totals, size)
        named = candidates.by_names(database, within, counts, self.totals, size // 3)
        self.baseline, nearest = model.baseline if model else 0.0, []
        if model:
            self._asked = model.query(question.text)
            self._vector = vector_text(self._asked.vector.tolist())
            nearest = candidates.by_meaning(database, within, self._vector, 2 * size // 3)
        self._load(
            {*named, *(each.document for each in found + nearest)}, [each.chunk for each in found + nearest], stems
        )
        places = {chunk.id: place for place, chunk in enumerate(self._chunks)}
        self._nearest = [places[each.chunk] for each in nearest]
        self._likely = [*self._nearest, *(places[each.chunk] for each in found)]

    def _load(self, documents: set[int], chunks: list[int], stems: list[str]) -> None:
        values = {"documents": list(documents), "chunks": chunks, "stems": stems}
        self.documents = [Document(*row) for row in self._database.execute(_DOCUMENTS, values)]
        self.documents.sort(key=lambda each: (not each.record, self.repositories[each.repository].name, each.path))
        by_document: dict[int, list[_Chunk]] = defaultdict(list)
        for row in self._database.execute(_CHUNKS, values):
            by_document[row[0]].append(_Chunk(*row))
        self._chunks = [chunk for document in self.documents for chunk in by_document[document.id]]
        texts, layouts = dict[bytes, int](), []
        for document in self.documents:
            layouts.append(layout := array("I", [document.name_words]))
            for chunk in by_document[document.id]:
                layout.extend((chunk.ordinal, texts.setdefault(chunk.hash, len(texts)), chunk.words))
        columns = columns_of(list(range(len(layouts))), layouts)
        columns["sizes"] = array("I", [document.words for document in self.documents])
        self.corpus = Corpus(columns, _facts(self.documents))
        self._positions = {"words": _inverted(self._chunks), "names": _inverted(self.documents)}

    def counts(self, stem: str) -> TermCounts:
        return self._counts[stem]

    def stems(self, terms: Iterable[str]) -> dict[str, str]:
        return self._stemmer.stems(terms)

    def frequencies(self, stems: Sequence[str]) -> dict[str, int]:
        if unseen := [stem for stem in stems if stem not in self._counts]:
            query = """SELECT stem, sum(chunks), sum(documents), sum(names) FROM term_counts
                WHERE stem = ANY(%s) AND repository = ANY(%s) GROUP BY stem"""
            rows = self._database.execute(query, [unseen, self._within.repositories])
            self._counts |= dict.fromkeys(unseen, _UNKNOWN) | {row[0]: TermCounts(*row[1:]) for row in rows}
        return {stem: count for stem in stems if (count := self._counts[stem].chunks)}

    def occurrences(self, field: Field, stem: str) -> Mapping[int, int]:
        return {place: len(positions) for place, positions in self._positions[field][stem].items()}

    def with_phrase(self, field: Field, *terms: str, last: int = 0) -> list[int]:
        stems = self.stems(terms)
        first, *rest = (self._positions[field][stems[term]] for term in terms)
        return [
            place
            for place, starts in first.items()
            if any(all(start + step in each.get(place, ()) for step, each in enumerate(rest, 1)) for start in starts)
        ][-last:]

    def entries(self, documents: Sequence[int]) -> list[Entry]:
        return [
            Entry(place, "project", f"{name}:{each.path}", each.record, each.kind, each.title, each.tags, "")
            for place in documents
            if (each := self.documents[place]) and (name := self.repositories[each.repository].name)
        ]

    def passage(self, chunk: int) -> Passage:
        if chunk not in self._passages:  # One query for all the likely ones costs less than a query for each hit.
            wanted = [each for each in {chunk, *self._likely} if each not in self._passages]
            for place, (headings, text) in zip(wanted, self._of_passages("headings, text", wanted), strict=True):
                found = self._chunks[place]
                self._passages[place] = Passage(headings.split("\n") if headings else [], text, found.first, found.last)
        return self._passages[chunk]

    def nearest(self, text: str, hidden: set[int]) -> list[int]:
        return [chunk for chunk in self._nearest if self.corpus.owners[chunk] not in hidden]

    def cosines(self, text: str, chunks: Sequence[int]) -> list[float]:
        return [cosine for (cosine,) in self._of_passages("-(vector <#> %s::halfvec)", chunks, self._vector)]

    def token_matches(self, text: str, chunks: Sequence[int]) -> list[float]:
        from holdfast.index.vectors import matches_of

        return matches_of(self._asked.tokens, [signs for (signs,) in self._of_passages("signs", chunks)])

    def _of_passages(self, columns: str, chunks: Sequence[int], *values: str) -> list[tuple[Any, ...]]:
        owners = [self.documents[self.corpus.owners[chunk]].repository for chunk in chunks]
        query = f"""SELECT {columns}
            FROM unnest(%s::integer[], %s::bytea[]) WITH ORDINALITY wanted (repository, hash, at)
            JOIN passages USING (repository, hash) ORDER BY at"""
        hashes = [self._chunks[chunk].hash for chunk in chunks]
        return self._database.execute(query, [*values, owners, hashes], binary=True).fetchall()


def _inverted(texts: Sequence[Document | _Chunk]) -> dict[str, dict[int, list[int]]]:
    """The positions of each stem of the query, by the place of the text that has it."""
    found: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for place, text in enumerate(texts):
        for stem, positions in positions_in(text.asked).items():
            found[stem][place] = positions
    return found


def _facts(documents: list[Document]) -> dict[str, Any]:
    """A corpus's facts. The hub stores nothing that is withheld from agents, but a record may have expired since."""
    places = {(each.repository, each.path): place for place, each in enumerate(documents)}
    successors = [each.state.get("successor", "") for each in documents]
    return {
        "records": sum(1 for each in documents if each.record),
        "expiries": [(place, each.expires) for place, each in enumerate(documents) if each.expires is not None],
        "marks": [
            (place, each.state["status"], successors[place], places.get((each.repository, successors[place])))
            for place, each in enumerate(documents)
            if "status" in each.state
        ],
        "changelogs": [place for place, each in enumerate(documents) if each.kind == CHANGELOG],
        **dict.fromkeys(("retired", "forPeople", "uncommitted", "problems"), ()),
        "masked": 0,
    }
