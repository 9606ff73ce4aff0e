"""What an opening says of trails: the conversation's own after a compaction, and else the one left on this branch."""

from holdfast.hooks.events import Event
from holdfast.hooks.framing import cut, inert, size
from holdfast.store.trails import Trail
from holdfast.working.trails import HEADING, ShownTrail, trail_of
from holdfast.workspace import Workspace

_ROOM = 2_400


def about_trail(workspace: Workspace, event: Event, unwrapped: list[Trail]) -> str:
    """The section, if there is unwrapped work to tell of. A subagent has its task from its parent."""
    if event.subagent or (event.moment == "start" and event.source == "resume"):
        return ""
    own = trail_of(workspace, event.session)
    if own and (own.shows_work or own.prompts[1:] or (own.prompts and event.moment != "prompt")):
        # The host has just given it its own summary.
        notes = ShownTrail.of(own).replace(summary=None).within(_ROOM, size).notes()
        lines = ["Hooks noted this of the present conversation, since its last wrap.", *notes] if notes else []
    elif event.moment == "start" and event.source != "compact":
        lines = _left_by_others(workspace, unwrapped)
    else:
        lines = []
    return cut(inert("\n".join([f"# {HEADING}", *lines])), _ROOM + 500) if lines else ""


def _left_by_others(workspace: Workspace, trails: list[Trail]) -> list[str]:
    """The latest unfinished one whole, and a line for the one before. Work that looks finished gets only a line."""
    head = (workspace.repository.head() or "") if trails else ""
    if unfinished := [ShownTrail.of(trail) for trail in trails if not _looks_finished(trail, head)]:
        earlier = [f"Another, which `recall` has whole:\n{trail.line()}" for trail in unfinished[1:2]]
        return [unfinished[0].within(_ROOM, size).markdown(), *earlier]
    introduction = "An earlier conversation, with commits since. `recall` has its notes whole:"
    return [f"{introduction}\n{ShownTrail.of(trail).line()}" for trail in trails[:1]]


def _looks_finished(trail: Trail, head: str) -> bool:
    return bool(trail.files) and trail.head != head and not trail.interrupted and not trail.still_failing
