"""What a wrap means for trails: which conversation is wrapping, and whose notes the wrap replaces."""

from holdfast.model.errors import HoldfastError
from holdfast.model.times import timestamp
from holdfast.store.trails import Trail, Trails
from holdfast.store.working import Working
from holdfast.working.resume import seat_of
from holdfast.working.trails import fits, trail_fit, trails_here
from holdfast.workspace import Workspace


def wrapping_conversation(workspace: Workspace, goal: str, summary: str) -> Trail | None:
    """A wrap does not say who sent it. It is whoever a hook saw call `wrap`, or else the live one that fits best."""
    live = [trail for trail in trails_here(workspace) if trail.is_live]

    def likelihood(trail: Trail) -> tuple[bool, float]:
        return trail.wrapping > 0, fits(trail, goal) * (trail_fit(trail, goal) + trail_fit(trail, summary))

    return max(live, key=likelihood, default=None)


def drop_wrapped(workspace: Workspace, writer: Trail | None, thread: str, goal: str) -> None:
    """Drop the notes on this branch, except those of a live conversation that is doing other work."""
    trails = Trails(workspace.cache_dir)
    try:
        for trail in trails_here(workspace):
            if writer and trail.id == writer.id:
                trails.update(trail.id, lambda now: now.without_notes().replace(thread=thread))
            elif trail.has_notes and not (writer and _is_other_work(trail, writer, goal)):
                trails.amend(trail, Trail.without_notes)
    except (OSError, HoldfastError) as error:
        workspace.warn("IO_ERROR", f"the wrap is saved, but a trail could not be dropped: {error}")


def _is_other_work(trail: Trail, writer: Trail, goal: str) -> bool:
    """One that was killed looks live for a while too. But it never ran beside the writer, who took over its work."""
    if not trail.is_live:
        return False
    if trail.overlaps(writer):
        return True
    unlike = fits(writer, goal) and not fits(trail, goal)
    return unlike and bool(trail.files and writer.files) and set(trail.files).isdisjoint(writer.files)


def finish_wrap(workspace: Workspace, writer: Trail) -> None:
    """After a call of `wrap` that left the trail as it was: either it failed, or it ran in a sandbox."""
    threads = Working(workspace.control, workspace.warn).threads
    recent = (thread for thread in threads if thread.recorded_at >= timestamp(writer.wrapping))
    taken = {trail.thread for trail in trails_here(workspace) if trail.id != writer.id and trail.overlaps(writer)}
    if thread := next((each for each in recent if each.id not in taken and seat_of(workspace) in each.seats), None):
        drop_wrapped(workspace, writer, thread.id, thread.goal)
    else:
        Trails(workspace.cache_dir).update(writer.id, lambda now: now.replace(wrapping=0.0))
