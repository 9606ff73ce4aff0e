"""One snapshot in the SQLite index. FTS5 stems and stores the terms, but does not score them.

Its own scoring counts every row it has ever been given, so old commits would bend the ranking of this one.
"""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from holdfast.index import contents
from holdfast.index import corpus as corpora
from holdfast.index.caches import Caches
from holdfast.index.corpus import Corpus
from holdfast.index.database import FILE, DamagedError, Index, VanishedError, identity, in_memory, read_only, select_in
from holdfast.index.snapshot import Entry, Field, Passage, TermCounts, Totals
from holdfast.model.errors import Notice

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder
    from holdfast.index.vectors import Vectors

_HOOK_WAIT_SECONDS = 0.02
_MOST_POSTINGS = 1000
_Answer = TypeVar("_Answer")


class SqliteSnapshot:
    """A `SnapshotIndex`, which documents most methods. `new_chunks` have a text that was indexed just now."""

    def __init__(self, index: Index, corpus: Corpus, caches: Caches, new_chunks: int = 0) -> None:
        self._index, self._caches = index, caches
        self.corpus, self.new_chunks = corpus, new_chunks

    @cached_property
    def totals(self) -> Totals:
        corpus = self.corpus
        return Totals(len(corpus.documents), len(corpus.chunks), sum(corpus.sizes), sum(corpus.name_sizes))

    def counts(self, stem: str) -> TermCounts:
        chunks = self.occurrences("words", stem)
        documents = set(map(self.corpus.owners.__getitem__, chunks))
        return TermCounts(len(chunks), len(documents), len(self.occurrences("names", stem)))

    def stems(self, terms: Iterable[str]) -> dict[str, str]:
        return self._caches.stemmer.stems(terms)

    def occurrences(self, field: Field, stem: str) -> Mapping[int, int]:
        known = self._caches.postings.get(self.corpus, dict)
        if (found := known.get((field, stem))) is None:
            if len(known) > _MOST_POSTINGS:
                known.clear()
            rows = self._numbers(f"SELECT json_group_array(doc) FROM {field}_places WHERE term = ?", stem)
            counts: Counter[Any] = Counter(map(self._places(field).get, rows))
            del counts[None]
            found = known[field, stem] = counts
        return found

    def with_phrase(self, field: Field, *terms: str, last: int = 0) -> list[int]:
        phrase = '"' + " ".join(terms).replace('"', " ") + '"'
        rows = self._numbers(f"SELECT json_group_array(rowid) FROM {field} WHERE {field} MATCH ?", phrase)
        return self._within(field, rows[-last:])

    def frequencies(self, stems: Sequence[str]) -> dict[str, int]:
        return dict(select_in(self._index, "SELECT term, doc FROM words_counts WHERE term IN", stems))

    def entries(self, documents: Sequence[int]) -> list[Entry]:
        ids = [self.corpus.documents[document] for document in documents]
        rows = select_in(self._index, f"SELECT {', '.join(Entry._fields)} FROM documents WHERE id IN", ids)
        found = {row[0]: Entry(*row) for row in rows}
        if len(found) < len(set(ids)):
            raise VanishedError
        return [found[one] for one in ids]

    def passage(self, chunk: int) -> Passage:
        query = "SELECT hash, headings, text, first, last FROM chunks JOIN passages ON passages.id = passage"
        row = self._index.execute(f"{query} WHERE chunks.id = ?", [self.corpus.chunks[chunk]]).fetchone()
        if row is None:
            raise VanishedError
        stored, headings, text, first, last = row
        if stored != contents.passage_hash(headings, text):  # SQLite does not notice a changed letter.
            raise DamagedError
        return Passage(headings.split("\n") if headings else [], text, first, last)

    def versions_of(self, store: str, record: str) -> list[int]:
        """The documents that hold a record."""
        query = "SELECT json_group_array(id) FROM documents WHERE record = ? AND store = ?"
        return self._within("names", self._numbers(query, record, store))

    def anchored_near(self, path: str) -> list[int]:
        """Records with an anchor at a path, at a folder above it, or with a glob that starts in such a folder."""
        parts = path.split("/")
        places = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
        query = "SELECT document FROM anchors WHERE place = ? ORDER BY document DESC"
        ids = dict.fromkeys(row[0] for place in places for row in self._index.execute(query, [place]))
        return self._within("names", ids)

    def general(self, kinds: Sequence[str]) -> list[int]:
        """Records of some kinds that are about no place, or one at the top of the tree. The last indexed is first."""
        of_kind = "SELECT json_group_array(id) FROM documents WHERE kind IN (SELECT value FROM json_each(?))"
        # Two queries, because with an OR it reads every document.
        wide = ("anchors = ''", "id IN (SELECT document FROM anchors WHERE instr(place, '/') = 0)")
        ids = {one for test in wide for one in self._numbers(f"{of_kind} AND {test}", json.dumps(kinds))}
        return self._within("names", sorted(ids, reverse=True))

    def names(self, documents: Sequence[int]) -> list[tuple[bytes, str]]:
        """Each document's key, which is equal for equal content, and the terms of its name."""
        ids = [self.corpus.documents[document] for document in documents]
        found = {
            row[0]: row[1:] for row in select_in(self._index, "SELECT id, key, name FROM documents WHERE id IN", ids)
        }
        if len(found) < len(set(ids)):
            raise VanishedError
        return [found[one] for one in ids]

    def vectors(self, model: "Embedder") -> "Vectors":
        """The snapshot's vectors for one model."""
        from holdfast.index.vectors import Matrix, Vectors

        matrix = self._caches.matrix.get((identity(self._index), model), Matrix)
        return Vectors(self._index, self.corpus, model, matrix)

    def last_seen(self, root: Path) -> tuple[str, int]:
        """The key of the snapshot that hooks use for a worktree, and its time, in nanoseconds."""
        return corpora.last_seen(self._index, root)

    def note_seen(self, root: Path, key: str, seen: int) -> None:
        """Have hooks use this snapshot for a worktree. They have no time to find out what it holds."""
        self._index.execute("INSERT OR REPLACE INTO worktrees VALUES (?, ?, ?)", [os.fsencode(root), key, seen])

    def _places(self, field: Field) -> dict[int, int]:
        return self.corpus.chunk_places if field == "words" else self.corpus.document_places

    def _within(self, field: Field, ids: Iterable[int]) -> list[int]:
        return [place for place in map(self._places(field).get, ids) if place is not None]

    def _numbers(self, query: str, *values: str) -> list[int]:
        # One JSON array crosses into Python several times faster than as many rows do.
        numbers: list[int] = json.loads(self._index.execute(query, values).fetchone()[0])
        return numbers


@contextmanager
def temporary_snapshot(files: Sequence[contents.Added], caches: Caches) -> Iterator[SqliteSnapshot]:
    """A snapshot of just these files, in memory."""
    with closing(in_memory()) as index:
        contents.add(index, files)
        yield SqliteSnapshot(index, corpora.assemble(index, {file.key: True for file in files}, []), caches)


def in_last_snapshot(
    cache_dir: Path, root: Path, caches: Caches, work: Callable[[SqliteSnapshot, int], _Answer]
) -> _Answer | Notice:
    """Do some work on a worktree's snapshot as last searched, and its time. A fault is returned, not repaired."""
    path = cache_dir / FILE
    try:
        with closing(read_only(path, _HOOK_WAIT_SECONDS) if os.path.isfile(path) else in_memory()) as index:
            key, seen = corpora.last_seen(index, root)
            stored = corpora.load(index, key)
            return work(SqliteSnapshot(index, stored or corpora.assemble(index, {}, []), caches), seen if stored else 0)
    except sqlite3.Error as error:
        return Notice("INDEX_UNAVAILABLE", f"{str(error) or 'it is damaged or from another version'}: {path}")
