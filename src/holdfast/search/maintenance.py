"""What other operations ask of the index: fill it, keep it current, report on it, shrink it, and forget a record."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from holdfast.git.repository import discover
from holdfast.history.reading import index_history
from holdfast.index.index_file import IndexStatus
from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode, RetrievalMode
from holdfast.model.requests import Result
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.records.triggered import prepare_triggers
from holdfast.search.embeddings import embedder, model_folder, no_model
from holdfast.search.snapshots import file_problems, index_file, read_snapshot
from holdfast.workspace import Workspace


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
        model_folder(workspace, fetch=True)
    except HoldfastError as error:
        workspace.warn_of([no_model(error)])
        return False
    return True


def finish_vectors(workspace: Workspace, seconds: float = 0.5) -> int:
    """Embed for about that long, and return how many passages are left. With no model, none is."""

    def work(index: SqliteSnapshot, _: Sources) -> int:
        vectors = index.vectors(embedder(workspace, fetch=False))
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
    ready = False
    with suppress(HoldfastError):
        ready = bool(model_folder(workspace, fetch=False))
    return index_file(workspace).status(head, workspace.settings.search.model, model_ready=ready, deep=deep)


def collect_garbage(workspace: Workspace, dry_run: bool = False) -> dict[str, int]:
    """Remove from the index all that no worktree of this clone needs, and say how much that was."""
    index = index_file(workspace, dry_run=dry_run)
    if not os.path.isfile(index.path):
        return dict.fromkeys(("snapshots", "documents", "vectors", "bytes"), 0)
    roots = workspace.found_repository.worktrees() if workspace.found_repository else [workspace.global_root]
    heads = [head for root in roots if (repository := discover(root)) and (head := repository.head())]
    model = None
    with suppress(HoldfastError):
        model = embedder(workspace, fetch=False).key
    return index.collect(roots, heads, model)


def purge_records(workspace: Workspace, ids: Iterable[str], paths: Iterable[str] = ()) -> None:
    """Remove the text of forgotten records from the index, with that of their earlier versions."""
    index = index_file(workspace)
    index.purge(list(ids), list(paths))
    if os.path.isfile(index.path):
        refresh(workspace)


class IngestResult(Result):
    snapshot_sha: str | None
    commit_sha: Annotated[str | None, Doc("The same, under RAGit's name.")]
    documents: Annotated[int, Doc("Documents and records that can be searched.")]
    records: int
    chunks: int
    chunks_new: Annotated[int, Doc("Chunks whose text the index did not have.")]
    chunks_reused: int
    chunks_embedded: int
    skipped: Annotated[int, Doc("Files with a problem. Each has a warning.")]
    masked: Annotated[int, Doc("Files in which a secret is masked.")]
    retrieval_mode: RetrievalMode
    search_ready: bool
    dry_run: bool

    def text(self) -> str:
        at = f" at {self.snapshot_sha[:7]}" if self.snapshot_sha else ""
        return (
            f"{'Would index' if self.dry_run else 'Indexed'} {counted(self.documents, 'document')}{at}: "
            f"{counted(self.chunks, 'chunk')}, {self.chunks_new:,} new, {self.chunks_reused:,} reused, "
            f"{self.chunks_embedded:,} embedded." + ("" if self.dry_run else f" Search is {self.retrieval_mode}.")
        )


def ingest_commit(workspace: Workspace, at: str | None, mode: Mode, *, dry_run: bool) -> IngestResult:
    """Index `at`, or else HEAD and the worktree. A dry run embeds nothing and keeps nothing."""

    def work(index: SqliteSnapshot, sources: Sources) -> IngestResult:
        corpus = index.corpus
        workspace.warn_of(file_problems(workspace, corpus))
        embedded = None if dry_run or mode == "keyword" else _embed(workspace, index, mode)
        return IngestResult(
            snapshot_sha=sources.commit,
            commit_sha=sources.commit,
            documents=len(corpus.documents),
            records=corpus.records,
            chunks=len(corpus.chunks),
            chunks_new=index.new_chunks,
            chunks_reused=len(corpus.chunks) - index.new_chunks,
            chunks_embedded=embedded or 0,
            skipped=len(corpus.problems),
            masked=corpus.masked,
            retrieval_mode="keyword" if embedded is None else "hybrid",
            search_ready=not dry_run,
            dry_run=dry_run,
        )

    result = read_snapshot(workspace, work, at=at, dry_run=dry_run)
    if result.snapshot_sha and not dry_run:
        index_history(workspace, result.snapshot_sha)
    if at is None and not dry_run:
        prepare_triggers(workspace)
    return result


def _embed(workspace: Workspace, index: SqliteSnapshot, mode: Mode) -> int | None:
    """How many passages were embedded, or `None` when there is no model to do it."""
    try:
        return index.vectors(embedder(workspace, fetch=True, insist=True)).fill(workspace.progress)[0]
    except HoldfastError as error:
        if mode == "hybrid":
            raise
        workspace.warn_of([no_model(error)])
        return None
