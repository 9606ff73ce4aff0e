"""Put a packet together: the thread or a checkpoint, what changed since, and the hits for its goal."""

from functools import partial

from holdfast.git.status import beside
from holdfast.history.searching import precedents
from holdfast.model.errors import HoldfastError, as_holdfast_error
from holdfast.model.hits import Hit, Mode, View, with_whole_records
from holdfast.model.secrets import mask_secrets
from holdfast.model.sessions import Decision, OpenLoop
from holdfast.model.text import one_line
from holdfast.model.tokens import estimate
from holdfast.records.local import local_records
from holdfast.search.finding import described, find, find_among
from holdfast.search.options import view_for
from holdfast.search.presenting import rank_of
from holdfast.search.requests import Search
from holdfast.working.fitting import fitted
from holdfast.working.packet import ChosenCheckpoint, Packet, RelatedDecision
from holdfast.working.resume import resume
from holdfast.working.state import viewed_decision, with_surroundings, working_packet
from holdfast.working.trails import ShownTrail, trails_to_resume
from holdfast.workspace import Workspace


def recalled(
    workspace: Workspace,
    *,
    goal: str,
    thread: str | None,
    view: View | None,
    budget: int | None,
    mode: Mode,
    ingest: bool,
    abstain: bool,
) -> tuple[Packet, bool]:
    """The packet, and whether it lacks hits that `--no-abstain` would bring. Merely resuming asks for none."""
    may_widen = view is None
    goal, view = mask_secrets(goal.strip()), view_for(workspace, view)
    resumed = resume(workspace, goal, thread)
    bare = working_packet(workspace, resumed, budget or workspace.settings.memory.recall_budget, view)
    if workspace.found_repository and not resumed:
        bare = _from_checkpoint(workspace, bare, goal, view)
    packet = bare.replace(goal=goal or bare.goal)
    if thread is None:
        packet = _with_trails(workspace, packet, goal)
    texts = goals_of(packet)
    search = Search(texts, workspace.settings.memory.recall_hits, mode, abstain and bool(texts))
    head = workspace.found_repository.head() if workspace.found_repository else None
    history = partial(precedents, workspace, packet.goal, abstain=abstain, ingest=ingest)
    with (
        beside(lambda: with_surroundings(workspace, bare, resumed)) as surroundings,
        beside(lambda: history(head)) as history_of_head,
    ):
        packet, abstained = _with_hits(workspace, packet, search, ingest=ingest)
        past = history_of_head() if packet.snapshot_sha == head else history(packet.snapshot_sha)
        packet = packet.replace(commits=past.commits, likely_files=past.files)
        abstained = abstained and not past.commits
        around = surroundings()
    omitted = packet.omitted + around.omitted - bare.omitted
    packet = packet.replace(
        since_wrap=around.since_wrap, other_work=around.other_work, unwrapped=around.unwrapped, omitted=omitted
    )
    if workspace.found_repository is None:
        workspace.warn("NOT_A_REPOSITORY", "outside a git repository there is only the global store")
    return _with_decision_records(_fitted_in_view(packet, view, may_widen=may_widen)), abstained and bool(
        goal or not packet.working_goal
    )


def _fitted_in_view(packet: Packet, view: View, *, may_widen: bool) -> Packet:
    """The packet within its budget. Unless a view was asked for, spare room goes to showing short records whole."""
    found = packet.retrieved_hits
    packet = fitted(packet.replace(retrieved_hits=[hit.viewed(view) for hit in found]))
    if not (may_widen and packet.retrieved_hits):
        return packet
    hits = with_whole_records(packet.retrieved_hits, found, packet.budget - packet.used_tokens)
    packet = packet.replace(retrieved_hits=hits)
    return packet.replace(used_tokens=estimate(packet.text()))


def goals_of(packet: Packet) -> list[str]:
    """What is searched for: the goal that was asked, and then the saved one."""
    return [text for text in dict.fromkeys([packet.goal, packet.working_goal]) if text]


def local_hits(workspace: Workspace, search: Search, beside: list[Hit]) -> list[Hit]:
    """Every relevant local record, scored on the scale of the index's hits."""
    if not search.texts or not workspace.control.files("local"):  # Most clones have none: import nothing.
        return []
    records = local_records(workspace)
    return find_among(workspace, records, search.replace(top_k=len(records)), beside)


def _with_hits(workspace: Workspace, packet: Packet, search: Search, *, ingest: bool) -> tuple[Packet, bool]:
    try:
        found = find(workspace, search, ingest=ingest, hubs=True)
    except (HoldfastError, OSError) as error:
        cause = as_holdfast_error(error)
        if cause.code != "NOT_A_REPOSITORY":
            workspace.warn(cause.code, f"{cause.message}, so this packet has no search results; {cause.hint}")
        hits = local_hits(workspace, search, [])
        matched, abstained = len(hits), False
        packet = packet.replace(snapshot=described(workspace, None, None))
    else:
        hits = local_hits(workspace, search, found.hits)
        workspace.warn_of(found.replace(abstained=False).notices())
        abstained = found.abstained and not hits and bool(found.documents or workspace.control.files("local"))
        hits, matched = [*hits, *found.hits], len(hits) + max(found.matched, len(found.hits))
        packet = packet.replace(
            snapshot=found.snapshot, snapshot_sha=found.snapshot.resolved_sha, retrieval_mode=found.retrieval_mode
        )
    shown = sorted(hits, key=rank_of)[: search.top_k]
    return packet.replace(retrieved_hits=shown, omitted=packet.omitted + matched - len(shown)), abstained


def _with_trails(workspace: Workspace, packet: Packet, goal: str) -> Packet:
    trails = [ShownTrail.of(trail) for trail in trails_to_resume(workspace, goal)]
    return packet.replace(trail=trails[0], other_trails=trails[1:]) if trails else packet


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
        if hit.id and hit.kind == "decision" and hit.standing != "refuted" and not hit.repository
    }
    return packet.replace(related_decisions=[*packet.related_decisions, *reversed(records.values())])
