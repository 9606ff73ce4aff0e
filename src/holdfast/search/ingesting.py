"""Index a commit in full, with the model and every vector."""

from typing import Annotated

from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode, RetrievalMode
from holdfast.model.requests import Result
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.search.embeddings import embedder, no_model
from holdfast.search.snapshots import file_problems, read_snapshot
from holdfast.workspace import Workspace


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

    return read_snapshot(workspace, work, at=at, dry_run=dry_run)


def _embed(workspace: Workspace, index: SqliteSnapshot, mode: Mode) -> int | None:
    """How many passages were embedded, or `None` when there is no model to do it."""
    try:
        return index.vectors(embedder(workspace, fetch=True, insist=True)).fill(workspace.progress)[0]
    except HoldfastError as error:
        if mode == "hybrid":
            raise
        workspace.warn_of([no_model(error)])
        return None
