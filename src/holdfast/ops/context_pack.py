"""Gather the best passages for a goal into a budget of tokens."""

from typing import Annotated

from holdfast.model.commits import LikelyFile, PastCommit, history_markdown
from holdfast.model.hits import Hit, RetrievalMode, Snapshot, with_whole_records
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Between, Doc
from holdfast.model.tokens import estimate
from holdfast.ops.operation import Effect, operation
from holdfast.records.usage import note_served
from holdfast.search.options import Abstain, At, MayIngest, ModeChoice, ViewChoice, shown_query, view_for
from holdfast.search.packing import context_text, most_hits, pack, pack_history
from holdfast.search.prefetch import looking_ahead
from holdfast.workspace import Workspace


class ContextPack(Request):
    goal: Annotated[str, Positional("GOAL"), Doc("What the context is for.")]
    budget: Annotated[int, Between(1), Doc("The most tokens that the whole text may take.")] = 1200
    at: At = None
    mode: ModeChoice = "auto"
    view: ViewChoice = None
    abstain: Abstain = True
    ingest: MayIngest = True


class ContextPackResult(Result):
    goal: str
    snapshot_sha: str | None
    snapshot: Snapshot
    retrieval_mode: RetrievalMode
    budget: int
    used_tokens: int
    selected_hits: int
    omitted: Annotated[int, Doc("How many relevant hits did not fit.")]
    hits: list[Hit]
    commits: Annotated[list[PastCommit], Doc("Past commits that match closely, as far as the hits leave room.")] = []
    likely_files: Annotated[list[LikelyFile], Doc("Where such work was done before, best first.")] = []

    def text(self) -> str:
        history = history_markdown(self.commits, self.likely_files)
        return context_text(self.goal, self.hits, self.omitted, self.budget, history)


@operation(effect=Effect.READ, example='holdfast context pack "add refresh tokens" --budget 800')
def context_pack(workspace: Workspace, request: ContextPack) -> ContextPackResult:
    budget, goal = request.budget, shown_query(request.goal)
    with looking_ahead(workspace):
        from holdfast.history.searching import precedents
        from holdfast.search.finding import find
        from holdfast.search.requests import Search

        search = Search([request.goal], most_hits(budget), request.mode, request.abstain)
        found = find(workspace, search, at=request.at, ingest=request.ingest, hubs=True)
    at = found.snapshot.resolved_sha
    past = precedents(workspace, request.goal, at, abstain=request.abstain, ingest=request.ingest)
    workspace.warn_of(found.replace(abstained=found.abstained and not past.commits).notices())
    offered = [hit.viewed(view_for(workspace, request.view)) for hit in found.hits]
    hits = pack(offered, budget, lambda chosen, _: context_text(goal, chosen, found.matched - len(chosen)))
    omitted = found.matched - len(hits)
    if request.view is None:
        hits = with_whole_records(hits, found.hits, budget - estimate(context_text(goal, hits, omitted)))
    commits, files = pack_history(*past, budget - estimate(context_text(goal, hits, omitted)))
    note_served(workspace, via="context pack", ids=[hit.id for hit in hits], query=request.goal, found=bool(offered))
    return ContextPackResult(
        goal=goal,
        snapshot_sha=found.snapshot.resolved_sha,
        snapshot=found.snapshot,
        retrieval_mode=found.retrieval_mode,
        budget=budget,
        used_tokens=estimate(context_text(goal, hits, omitted, budget, history_markdown(commits, files))),
        selected_hits=len(hits),
        omitted=omitted,
        hits=hits,
        commits=commits,
        likely_files=files,
    )
