"""Show where things stand: open work, what awaits review, the records, the index and the model."""

from collections import Counter
from typing import Annotated

from holdfast.index.index_file import IndexStatus
from holdfast.model.requests import Request, Result
from holdfast.model.shape import Doc, Shape
from holdfast.model.standing import BEST_TO_WORST, NEEDS_REVIEW
from holdfast.model.text import counted, one_line
from holdfast.ops.operation import Effect, operation
from holdfast.records.candidates import pending_count
from holdfast.records.catalog import StoredRecords
from holdfast.records.usage import UseCounts, use_counts
from holdfast.search.maintenance import index_status
from holdfast.standing.assess import assess
from holdfast.store.checkout import warn_if_ignored
from holdfast.store.working import Working
from holdfast.working.resume import own_thread, seat_of
from holdfast.workspace import Workspace


class Status(Request):
    pass


class OwnThread(Shape):
    id: str
    goal: str
    open_loops: int
    wrapped_at: str


class StatusResult(Result):
    root: Annotated[str | None, Doc("The worktree, or null outside a repository.")]
    branch: str | None
    head: str | None
    actor: str
    review: str
    thread: Annotated[OwnThread | None, Doc("This author's open thread on this branch.")]
    open_threads: int
    inbox: Annotated[int, Doc("How many proposals await review.")]
    records: Annotated[dict[str, int], Doc("How many records are active, by scope.")]
    stale: Annotated[int, Doc("How many of them are anchored to code that has changed or gone.")]
    index: IndexStatus
    global_store: str
    usage: UseCounts | None = None
    standing: Annotated[dict[str, int], Doc("How many active records have each standing.")] = {}

    def text(self) -> str:
        records = ", ".join(f"{count:,} {scope}" for scope, count in self.records.items())
        lines = {
            "Repository": self._place(),
            "Work": self._work(),
            "Inbox": f"{self.inbox:,} to review with `holdfast review`" if self.inbox else "empty",
            "Records": (records or "none yet") + self._standings(),
            **({"Use": self.usage.line()} if self.usage and self.records else {}),
            "Index": self._index(),
            "Model": self.index.model
            + ("" if self.index.model_ready else ", not fetched: `holdfast ingest` does that"),
            "Acting as": self.actor,
        }
        return "\n".join(f"- {label}: {text}" for label, text in lines.items())

    def _standings(self) -> str:
        counts = ", ".join(f"{count:,} {standing}" for standing, count in self.standing.items())
        return f"; {counts}" * bool(counts) + ", see `holdfast check`" * any(map(self.standing.get, NEEDS_REVIEW))

    def _place(self) -> str:
        if self.root is None:
            return f"none here; the global store is `{self.global_store}`"
        return f"`{self.root}`, {self.branch or 'detached'}, " + (f"at {self.head[:7]}" if self.head else "no commit")

    def _work(self) -> str:
        others = self.open_threads - bool(self.thread)
        own = "no open thread of yours on this branch"
        if self.thread:
            loops = counted(self.thread.open_loops, "open loop")
            own = f"{one_line(self.thread.goal, 100)} (`{self.thread.id}`, {loops})"
        return own + (f"; {counted(others, 'other thread')}" if others else "")

    def _index(self) -> str:
        if self.index.state != "ready":
            return f"{self.index.state}; the next search builds it"
        counts = f"{counted(self.index.documents, 'document')}, {counted(self.index.vectors, 'vector')}"
        return f"{counts}, {self.index.bytes / 1e6:.1f} MB"


@operation(effect=Effect.READ, example="holdfast status")
def status(workspace: Workspace, request: Status) -> StatusResult:
    repository = workspace.found_repository
    threads = Working(workspace.control, workspace.warn).threads
    own = own_thread(threads, seat_of(workspace)) if repository else None
    active = StoredRecords(workspace).select()
    assessed = assess(workspace, active)
    if repository and not workspace.store_fault:
        warn_if_ignored(repository, workspace.project_store().folder, workspace.warn)
    standings = Counter(now.standing for now in assessed)
    return StatusResult(
        root=str(repository.root) if repository else None,
        branch=repository.branch() if repository else None,
        head=repository.head() if repository else None,
        actor=str(workspace.actor),
        review=workspace.settings.review,
        thread=OwnThread(own.id, own.goal, len(own.open_loops), own.created_at) if own else None,
        open_threads=sum(not thread.done for thread in threads),
        inbox=pending_count(workspace),
        records=dict(Counter(record.scope for record in active)),
        stale=sum(now.freshness.is_stale for now in assessed),
        index=index_status(workspace),
        global_store=str(workspace.global_root),
        usage=use_counts(workspace, (record.id for record in active)),
        standing={standing: standings[standing] for standing in BEST_TO_WORST if standings[standing]},
    )
