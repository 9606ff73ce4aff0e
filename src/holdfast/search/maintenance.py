"""What other operations ask of the index: keep it current, report on it, shrink it, and forget a record."""

import os
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from holdfast.git.repository import discover
from holdfast.index import database, pruning
from holdfast.index.corpus import has_snapshot
from holdfast.index.database import FILE, IncompatibleError, Index, is_damage, private_file, read_only, side_files
from holdfast.index.survey import Survey
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape
from holdfast.search import embeddings
from holdfast.search.snapshots import corpus_of, read_snapshot, with_index
from holdfast.workspace import Workspace

State = Literal["ready", "missing", "damaged", "incompatible"]
_COUNTED = ("snapshots", "documents", "chunks", "vectors")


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


class Collected(Shape):
    """What `gc` removed from the index."""

    snapshots: int = 0
    documents: int = 0
    vectors: int = 0
    bytes: int = 0


def refresh(workspace: Workspace) -> bool:
    """Index the keywords of HEAD and the worktree, and say whether that worked."""
    try:
        read_snapshot(workspace, lambda index, survey: corpus_of(workspace, index, survey), unborn=True)
    except (HoldfastError, OSError):
        return False
    return True


def fetch_model(workspace: Workspace) -> bool:
    """Fetch the model unless it is here, and say whether it is. A recent failure is not tried again."""
    try:
        embeddings.model_folder(workspace, fetch=True)
    except HoldfastError as error:
        embeddings.warn_no_model(workspace, error)
        return False
    return True


def finish_vectors(workspace: Workspace, seconds: float = 0.5) -> int:
    """Embed for about that long, and return how many passages are left. With no model, none is."""

    def work(index: Index, survey: Survey) -> int:
        corpus = corpus_of(workspace, index, survey)
        vectors = embeddings.vectors_of(workspace, index, embeddings.embedder(workspace, fetch=False))
        return embeddings.advance(workspace, index, vectors, corpus, time.monotonic() + seconds)

    try:
        left = read_snapshot(workspace, work, unborn=True)
    except (HoldfastError, OSError):
        left = 0
    workspace.warm["finishing"] = bool(left)
    return left


def index_status(workspace: Workspace, *, deep: bool = False) -> IndexStatus:
    """How the index and the model stand. Nothing is built or mended. `deep` has SQLite check every page."""
    path = workspace.cache_dir / FILE
    status = IndexStatus(str(path), _size(path), "missing", workspace.settings.search.model, _has_model(workspace))
    if not os.path.isfile(path):
        return status
    head = workspace.found_repository.head() if workspace.found_repository else None
    try:
        with closing(read_only(path, 2.0)) as index:
            if deep and not database.is_sound(index):
                return status.replace(state="damaged")
            return status.replace(
                state="ready", head_indexed=bool(head and has_snapshot(index, head)), **_counts(index)
            )
    except IncompatibleError:
        return status.replace(state="incompatible")
    except sqlite3.Error as error:
        return status.replace(state="damaged" if is_damage(error) else "missing")


def collect_garbage(workspace: Workspace, dry_run: bool = False) -> Collected:
    """Remove from the index all that no worktree of this clone is at."""
    if not os.path.isfile(workspace.cache_dir / FILE):
        return Collected()
    roots = workspace.found_repository.worktrees() if workspace.found_repository else [workspace.global_root]
    heads = [head for root in roots if (repository := discover(root)) and (head := repository.head())]
    try:
        model = embeddings.embedder(workspace, fetch=False).key
    except HoldfastError:
        model = None

    def work(index: Index) -> Collected:
        if not database.is_sound(index):
            raise database.DamagedError
        before = _counts(index) | {"bytes": _pages_size(index)}
        pruning.collect(index, map(os.fsencode, roots), heads, model)
        after = _counts(index) | {"bytes": _pages_size(index)}
        return Collected(**{name: max(before[name] - after[name], 0) for name in Collected.defaults})

    if dry_run:
        with closing(database.scratch_copy(workspace.cache_dir)) as copy:
            return work(copy)
    return with_index(workspace, work)


def purge_record(workspace: Workspace, record_id: str, paths: Iterable[str] = ()) -> None:
    """Remove a forgotten record's text from the index, with that of its earlier versions."""
    places = list(paths)
    if os.path.isfile(workspace.cache_dir / FILE):
        with_index(workspace, lambda index: pruning.purge(index, record_id, places))
        refresh(workspace)
    with suppress(OSError):
        for file in side_files(private_file(workspace.cache_dir)):
            file.unlink(missing_ok=True)


def _has_model(workspace: Workspace) -> bool:
    try:
        embeddings.model_folder(workspace, fetch=False)
    except HoldfastError:
        return False
    return True


def _counts(index: Index) -> dict[str, int]:
    return {table: index.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in _COUNTED}


def _pages_size(index: Index) -> int:
    return int(index.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def _size(path: Path) -> int:
    size = 0
    for file in side_files(path):
        with suppress(OSError):
            size += file.stat().st_size
    return size
