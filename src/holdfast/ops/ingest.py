"""Index a commit: keywords first, then vectors. Only what is new costs anything.

Searches index what they need by themselves. This also fetches the model and finishes every vector.
"""

from contextlib import closing
from typing import Annotated

from holdfast.index.contents import last_passage
from holdfast.index.corpus import Corpus
from holdfast.index.database import Index, scratch_copy
from holdfast.index.survey import Survey
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode, RetrievalMode
from holdfast.model.requests import Request, Result
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.search.options import At
from holdfast.search.snapshots import corpus_of, read_snapshot, surveyed, warn_of_problems
from holdfast.workspace import Workspace


class Ingest(Request):
    at: At = None
    mode: Annotated[Mode, Doc("`keyword` makes no vectors. `hybrid` fails when there is no model.")] = "auto"
    dry_run: Annotated[bool, Doc("Count what would be indexed, but index nothing.")] = False
    all: Annotated[bool, Doc("Accepted for RAGit's scripts. A snapshot is always whole.")] = False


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


@operation(effect=Effect.READ, example="holdfast ingest")
def ingest(workspace: Workspace, request: Ingest) -> IngestResult:
    def work(index: Index, survey: Survey) -> IngestResult:
        before = last_passage(index)
        corpus = corpus_of(workspace, index, survey)
        warn_of_problems(workspace, corpus)
        new = sum(passage > before for passage in corpus.passages)
        embedded = None if request.dry_run else _embed(workspace, index, corpus, request.mode)
        return IngestResult(
            snapshot_sha=survey.commit,
            commit_sha=survey.commit,
            documents=len(corpus.documents),
            records=corpus.records,
            chunks=len(corpus.chunks),
            chunks_new=new,
            chunks_reused=len(corpus.chunks) - new,
            chunks_embedded=embedded or 0,
            skipped=len(corpus.problems),
            masked=corpus.masked,
            retrieval_mode="keyword" if embedded is None else "hybrid",
            search_ready=not request.dry_run,
            dry_run=request.dry_run,
        )

    if request.dry_run:
        with closing(scratch_copy(workspace.cache_dir)) as copy:
            return work(copy, surveyed(workspace, request.at))
    return read_snapshot(workspace, work, at=request.at)


def _embed(workspace: Workspace, index: Index, corpus: Corpus, mode: Mode) -> int | None:
    """How many passages were embedded, or `None` when there is no model to do it."""
    from holdfast.search.embeddings import embedder, vectors_of, warn_no_model

    if mode == "keyword":
        return None
    try:
        vectors = vectors_of(workspace, index, embedder(workspace, fetch=True, insist=True))
        return vectors.fill(index, vectors.missing(index, corpus.passages), workspace.progress)
    except HoldfastError as error:
        if mode == "hybrid":
            raise
        warn_no_model(workspace, error)
        return None
