"""What other operations ask of the index: keep it current, report on it, shrink it, and forget a record."""

import os
import time
from collections.abc import Iterable

from holdfast.git.repository import discover
from holdfast.index.index_file import IndexStatus
from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape
from holdfast.search import embeddings
from holdfast.search.snapshots import index_file, read_snapshot
from holdfast.workspace import Workspace


class Collected(Shape):
    """What `gc` removed from the index."""

    snapshots: int = 0
    documents: int = 0
    vectors: int = 0
    bytes: int = 0


def refresh(workspace: Workspace) -> bool:
    """Index the keywords of HEAD and the worktree, and say whether that worked."""
    try:
        read_snapshot(workspace, lambda _index, _sources: None, unborn=True)
    except (HoldfastError, OSError):
        return False
    return True


def fetch_model(workspace: Workspace) -> bool:
    """Fetch the model unless it is here, and say whether it is. A recent failure is not tried again."""
    try:
        embeddings.model_folder(workspace, fetch=True)
    except HoldfastError as error:
        workspace.warn_of([embeddings.no_model(error)])
        return False
    return True


def finish_vectors(workspace: Workspace, seconds: float = 0.5) -> int:
    """Embed for about that long, and return how many passages are left. With no model, none is."""

    def work(index: SqliteSnapshot, _: Sources) -> int:
        vectors = index.vectors(embeddings.embedder(workspace, fetch=False))
        return vectors.fill(workspace.progress, time.monotonic() + seconds)[1]

    try:
        left = read_snapshot(workspace, work, unborn=True)
    except (HoldfastError, OSError):
        left = 0
    workspace.caches.embedding = bool(left)
    return left


def index_status(workspace: Workspace, *, deep: bool = False) -> IndexStatus:
    """How the index and the model stand. Nothing is built or repaired. `deep` has SQLite check every page."""
    head = workspace.found_repository.head() if workspace.found_repository else None
    model = workspace.settings.search.model
    return index_file(workspace).status(head, model, model_ready=_has_model(workspace), deep=deep)


def collect_garbage(workspace: Workspace, dry_run: bool = False) -> Collected:
    """Remove from the index all that no worktree of this clone is at."""
    index = index_file(workspace, dry_run=dry_run)
    if not os.path.isfile(index.path):
        return Collected()
    roots = workspace.found_repository.worktrees() if workspace.found_repository else [workspace.global_root]
    heads = [head for root in roots if (repository := discover(root)) and (head := repository.head())]
    try:
        model = embeddings.embedder(workspace, fetch=False).key
    except HoldfastError:
        model = None
    removed = index.collect(roots, heads, model)
    return Collected(**{name: removed[name] for name in Collected.defaults})


def purge_record(workspace: Workspace, record_id: str, paths: Iterable[str] = ()) -> None:
    """Remove a forgotten record's text from the index, with that of its earlier versions."""
    index = index_file(workspace)
    index.purge(record_id, list(paths))
    if os.path.isfile(index.path):
        refresh(workspace)


def _has_model(workspace: Workspace) -> bool:
    try:
        embeddings.model_folder(workspace, fetch=False)
    except HoldfastError:
        return False
    return True
