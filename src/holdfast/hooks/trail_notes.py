"""What an opening says of trails: the conversation's own after a compaction, and else the one left on this branch."""

from holdfast.hooks.events import Event
from holdfast.hooks.framing import cut, inert, size
from holdfast.working.trails import HEADING, ShownTrail, trail_of, trails_to_resume
from holdfast.workspace import Workspace

_ROOM = 2_400


def about_trail(workspace: Workspace, event: Event) -> str:
    """The section, if there is unwrapped work to tell of. A subagent has its task from its parent."""
    if event.subagent or (event.moment == "start" and event.source == "resume"):
        return ""
    own = trail_of(workspace, event.session)
    if own and (own.shows_work or own.prompts[1:] or (own.prompts and event.moment != "prompt")):
        # The host has just given it its own summary.
        notes = ShownTrail.of(own).replace(summary=None).within(_ROOM, size).notes()
        lines = ["Hooks noted this of the present conversation, since its last wrap.", *notes] if notes else []
    elif event.moment == "start" and event.source != "compact":
        left = [ShownTrail.of(trail) for trail in trails_to_resume(workspace)[:2]]
        lines = [trail.within(_ROOM, size).markdown() for trail in left[:1]]
        lines += [f"Another, which `recall` has whole:\n{trail.line()}" for trail in left[1:]]
    else:
        lines = []
    return cut(inert("\n".join([f"# {HEADING}", *lines])), _ROOM + 500) if lines else ""
