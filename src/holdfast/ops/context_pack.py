"""Gather the best passages for a goal into a budget of tokens."""

from typing import Annotated

from holdfast.model.hits import Hit, RetrievalMode, Snapshot, hits_markdown
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Between, Doc
from holdfast.model.text import one_line
from holdfast.model.tokens import estimate
from holdfast.ops.operation import Effect, operation
from holdfast.ops.query import shown_query
from holdfast.records.usage import note_served
from holdfast.search.options import Abstain, At, MayIngest, ModeChoice, ViewChoice, view_for
from holdfast.search.packing import pack
from holdfast.search.prefetch import looking_ahead
from holdfast.workspace import Workspace

_SMALLEST_HIT_TOKENS = 40
_MOST_HITS = 1000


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

    def text(self) -> str:
        return _render(self.goal, self.hits, self.omitted, self.budget)


@operation(effect=Effect.READ, masks_on_load=True, example='holdfast context pack "add refresh tokens" --budget 800')
def context_pack(workspace: Workspace, request: ContextPack) -> ContextPackResult:
    budget, goal = request.budget, shown_query(request.goal)
    with looking_ahead(workspace):
        from holdfast.search.searcher import find

        found = find(
            workspace,
            request.goal,
            top_k=min(budget // _SMALLEST_HIT_TOKENS + 5, _MOST_HITS),
            at=request.at,
            mode=request.mode,
            abstain=request.abstain,
            ingest=request.ingest,
        )
    offered = [hit.viewed(view_for(workspace, request.view)) for hit in found.hits]
    hits = pack(offered, budget, lambda chosen, _: _render(goal, chosen, found.matched - len(chosen)))
    omitted = found.matched - len(hits)
    note_served(workspace, via="context pack", ids=[hit.id for hit in hits], query=request.goal, found=bool(offered))
    return ContextPackResult(
        goal=goal,
        snapshot_sha=found.snapshot_sha,
        snapshot=found.snapshot,
        retrieval_mode=found.retrieval_mode,
        budget=budget,
        used_tokens=estimate(_render(goal, hits, omitted, budget)),
        selected_hits=len(hits),
        omitted=omitted,
        hits=hits,
    )


def _render(goal: str, hits: list[Hit], omitted: int, budget: int | None = None) -> str:
    """The whole text. In a budget too small even for the heading, the heading goes, and then the count."""
    body = hits_markdown(hits) or ("" if omitted else "Nothing is relevant.")
    parts = [f"# Context: {one_line(goal, 60)}", body, f"_{omitted:,} omitted_" if omitted else ""]
    texts = ("\n\n".join(filter(None, parts[first:])) for first in range(len(parts) + 1))
    return next(text for text in texts if budget is None or estimate(text) <= budget)
