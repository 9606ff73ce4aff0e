"""Get a small packet to resume from: the goal, constraints, open loops and what bears on them.

When search is unavailable the packet still holds working memory and local records, with a warning.
"""

from typing import Annotated

from holdfast.model.errors import HoldfastError, io_error
from holdfast.model.hits import Hit, Mode, View
from holdfast.model.requests import Positional, Request
from holdfast.model.secrets import mask_secrets
from holdfast.model.sessions import Decision, OpenLoop
from holdfast.model.shape import Between, Doc, Verbatim
from holdfast.model.text import one_line
from holdfast.ops.operation import Effect, operation
from holdfast.search.prefetch import beside, looking_ahead
from holdfast.working.fitting import fitted
from holdfast.working.packet import ChosenCheckpoint, Packet, RelatedDecision
from holdfast.working.resume import resume
from holdfast.working.state import viewed_decision, with_surroundings, working_packet
from holdfast.workspace import Workspace


class Recall(Request):
    goal: Annotated[str, Positional(), Verbatim(), Doc("What you are about to do. By default the saved goal.")] = ""
    thread: Annotated[str | None, Doc("The id of the thread to resume.")] = None
    view: Annotated[View | None, Doc("How much detail. For agents the default is minimal.")] = None
    budget: Annotated[int | None, Between(1), Doc("The most tokens. By default `memory.recall_budget`.")] = None
    mode: Annotated[Mode, Doc("Rank by keywords and meaning, or by keywords alone.")] = "auto"
    ingest: Annotated[bool, Doc("Do without search rather than index this commit.")] = True
    abstain: Annotated[bool, Doc("Give the nearest hits even when none is relevant.")] = True


@operation(effect=Effect.READ, masks_on_load=True, example='holdfast recall "resume the token refresh fix"')
def recall(workspace: Workspace, request: Recall) -> Packet:
    with looking_ahead(workspace):
        return _recalled(workspace, request)


def _recalled(workspace: Workspace, request: Recall) -> Packet:
    from holdfast.records.usage import note_served

    goal = mask_secrets(request.goal.strip())
    view = request.view or ("minimal" if workspace.actor.is_agent else "default")
    budget = request.budget or workspace.settings.memory.recall_budget
    resumed = resume(workspace, goal, request.thread)
    packet = working_packet(workspace, resumed, budget, view)
    if workspace.found_repository and not resumed:
        packet = _from_checkpoint(workspace, packet, goal, view)
    bare = packet
    with beside(lambda: with_surroundings(workspace, bare, resumed) if resumed else bare) as surroundings:
        packet = _with_hits(workspace, packet.replace(goal=goal or packet.goal), request, view)
        around = surroundings()
    omitted = packet.omitted + around.omitted - bare.omitted
    packet = packet.replace(since_wrap=around.since_wrap, other_work=around.other_work, omitted=omitted)
    _settle_warnings(workspace, packet, goal)
    packet = _with_decision_records(fitted(packet))
    note_served(workspace, via="recall", ids=[hit.id for hit in packet.retrieved_hits])
    return packet


def _with_hits(workspace: Workspace, packet: Packet, request: Recall, view: View) -> Packet:
    from holdfast.search.searcher import find, unavailable_snapshot

    texts = [text for text in dict.fromkeys([packet.goal, packet.working_goal]) if text]
    count = workspace.settings.memory.recall_hits
    hits: list[Hit] = []
    if texts and workspace.control.files("local"):  # Most clones have none, and loading their reader costs time.
        from holdfast.search.local_records import rank_artifacts
        from holdfast.working.from_records import local_records

        paired = [(record.path, record) for record in local_records(workspace)]
        hits = rank_artifacts(workspace, paired, texts, top_k=len(paired), abstain=request.abstain)
    matched = len(hits)
    try:
        abstain = request.abstain and bool(texts)
        found = find(workspace, texts, top_k=count, mode=request.mode, abstain=abstain, ingest=request.ingest)
    except (HoldfastError, OSError) as error:
        cause = error if isinstance(error, HoldfastError) else io_error(error)
        workspace.warn(cause.code, f"{cause.message}, so this packet has no search results; {cause.hint}")
        packet = packet.replace(snapshot=unavailable_snapshot(workspace))
    else:
        hits, matched = [*hits, *found.hits], matched + max(found.matched, len(found.hits))
        packet = packet.replace(
            snapshot=found.snapshot, snapshot_sha=found.snapshot_sha, retrieval_mode=found.retrieval_mode
        )
    best = sorted(hits, key=lambda hit: -hit.score_final)[:count]
    shown = [hit.viewed(view) for hit in best]
    return packet.replace(retrieved_hits=shown, omitted=packet.omitted + matched - len(shown))


def _settle_warnings(workspace: Workspace, packet: Packet, asked: str) -> None:
    """Search warns as if it were the whole answer. Keep only what is news about the packet."""
    only_resuming = packet.working_goal and not asked
    if _warned(workspace, "ABSTAINED") and (packet.retrieved_hits or only_resuming or _is_bare(workspace)):
        _unwarn(workspace, "ABSTAINED")
    if workspace.found_repository is None:
        _unwarn(workspace, "NOT_A_REPOSITORY")
        workspace.warn("NOT_A_REPOSITORY", "outside a git repository there is only the global store")


def _warned(workspace: Workspace, code: str) -> bool:
    return any(each.code == code for each in workspace.warnings)


def _unwarn(workspace: Workspace, code: str) -> None:
    workspace.warnings[:] = [each for each in workspace.warnings if each.code != code]


def _is_bare(workspace: Workspace) -> bool:
    """Whether there was nothing to search, so that `--no-abstain` would bring nothing either."""
    from holdfast.search.maintenance import index_status

    index = index_status(workspace)
    return index.state == "ready" and not index.documents and not workspace.control.files("local")


def _from_checkpoint(workspace: Workspace, packet: Packet, goal: str, view: View) -> Packet:
    from holdfast.working.from_records import matching_checkpoint

    found = matching_checkpoint(workspace, goal)
    if found is None:
        return packet
    loops = [OpenLoop(title=text) for text in found.unresolved]
    decisions = [Decision(title=one_line(text, 120), summary=text).completed("") for text in found.decisions]
    return packet.replace(
        goal=found.goal,
        working_goal=found.goal,
        summary=found.summary,
        constraints=found.constraints,
        open_loops=[loop.replace(id=loop.default_id()) for loop in loops],
        related_decisions=[viewed_decision(decision, view) for decision in decisions],
        next_actions=found.next_actions,
        checkpoint=ChosenCheckpoint(found.record.id, found.goal, found.record.path),
    )


def _with_decision_records(packet: Packet) -> Packet:
    """RAGit's users also look for the decisions among the hits in `relatedDecisions`."""
    records = {
        hit.id: RelatedDecision(hit.id, hit.title or hit.section_title, hit.excerpt or hit.text or "", path=hit.path)
        for hit in reversed(packet.retrieved_hits)
        if hit.id and hit.kind == "decision"
    }
    return packet.replace(related_decisions=[*packet.related_decisions, *reversed(records.values())])
