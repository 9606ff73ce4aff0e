"""A clone's index as a whole: open a snapshot in it, report on it, shrink it, and purge a record from it."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, TypeVar

from holdfast.index import corpus as corpora
from holdfast.index import database, pruning
from holdfast.index.caches import Caches
from holdfast.index.contents import last_passage
from holdfast.index.database import FILE, Index, side_files
from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape

State = Literal["ready", "missing", "damaged", "incompatible"]
_COUNTED = ("snapshots", "documents", "chunks", "vectors")
_Answer = TypeVar("_Answer")


class IndexStatus(Shape):
    """The index as it stands. Its counts include earlier commits."""

    path: str
    bytes: int
    state: State
    model: str
    model_ready: bool
    head_indexed: bool = False
    snapshots: int = 0
    documents: int = 0
    chunks: int = 0
    vectors: int = 0


class IndexFile(Shape):
    """The index in a cache folder. With `dry_run`, changes go to a copy that is thrown away."""

    cache_dir: Path
    caches: Caches
    warn: Callable[[str, str], None]
    progress: Callable[[str, int, int], None]
    dry_run: bool = False

    @property
    def path(self) -> Path:
        return self.cache_dir / FILE

    def read(self, sources: Sources, work: Callable[[SqliteSnapshot, Sources], _Answer], *, ingest: bool) -> _Answer:
        """Do some work on the snapshot of these sources, indexing it first if need be."""
        return self._using(lambda index: work(self._snapshot(index, sources, ingest), sources), heal=ingest)

    def status(self, head: str | None, model: str, *, model_ready: bool, deep: bool) -> IndexStatus:
        """How the index stands. Nothing is built or repaired. `deep` has SQLite check every page."""
        status = IndexStatus(str(self.path), _size(self.path), "missing", model, model_ready)
        if not os.path.isfile(self.path):
            return status
        try:
            with closing(database.read_only(self.path, 2.0)) as index:
                if deep and not database.is_sound(index):
                    return status.replace(state="damaged")
                indexed = bool(head and corpora.has_snapshot(index, head))
                return status.replace(state="ready", head_indexed=indexed, **_counts(index))
        except database.IncompatibleError:
            return status.replace(state="incompatible")
        except sqlite3.Error as error:
            return status.replace(state="damaged" if database.is_damage(error) else "missing")

    def collect(self, roots: Sequence[Path], heads: Sequence[str], model: str | None) -> dict[str, int]:
        """Keep only what these worktrees and commits need. Return the rows removed from each table, and `bytes`."""

        def work(index: Index) -> dict[str, int]:
            if not database.is_sound(index):
                raise database.DamagedError
            before = _counts(index) | {"bytes": database.pages_size(index)}
            pruning.collect(index, map(os.fsencode, roots), heads, model)
            after = _counts(index) | {"bytes": database.pages_size(index)}
            return {name: max(before[name] - after[name], 0) for name in before}

        return self._using(work)

    def purge(self, records: Sequence[str], paths: Sequence[str]) -> None:
        """Remove every version of some records, and the private copy of the index, which may hold them too."""
        if os.path.isfile(self.path):
            self._using(lambda index: pruning.purge(index, records, paths))
        with suppress(OSError):
            for file in side_files(database.private_file(self.cache_dir)):
                file.unlink(missing_ok=True)

    def _using(self, work: Callable[[Index], _Answer], *, heal: bool = True) -> _Answer:
        if not self.dry_run:
            return database.using(self.cache_dir, work, self.warn, heal=heal)
        with closing(database.scratch_copy(self.cache_dir)) as copy:
            return work(copy)

    def _snapshot(self, index: Index, sources: Sources, ingest: bool) -> SqliteSnapshot:
        if not ingest and sources.commit and not corpora.has_snapshot(index, sources.commit):
            hint = "run `holdfast ingest`, with the same --at if you gave one, or leave out --no-ingest."
            raise HoldfastError("SNAPSHOT_MISSING", f"commit {sources.commit[:12]} is not indexed", hint)
        corpus, new_chunks = None, 0
        if row := corpora.stored_id(index, sources.key):
            corpus = self.caches.corpus.get((database.identity(index), row), lambda: corpora.load(index, sources.key))
        if corpus and sources.repository and (awaited := [name for one in corpus.problems for name in one.awaited]):
            from holdfast.index.building import has_arrived

            corpus = None if has_arrived(sources.repository, awaited) else corpus
        if corpus is None:
            from holdfast.index.building import Build

            before = last_passage(index)
            corpus = Build(index, sources).run(self.progress)
            new_chunks = sum(passage > before for passage in corpus.passages)
        return SqliteSnapshot(index, corpus, self.caches, new_chunks)


def keyword_support() -> tuple[str, bool]:
    """SQLite's version, and whether it has FTS5."""
    with suppress(HoldfastError), closing(database.in_memory()):
        return sqlite3.sqlite_version, True
    return sqlite3.sqlite_version, False


def _counts(index: Index) -> dict[str, int]:
    return {table: index.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in _COUNTED}


def _size(path: Path) -> int:
    size = 0
    for file in side_files(path):
        with suppress(OSError):
            size += file.stat().st_size
    return size
