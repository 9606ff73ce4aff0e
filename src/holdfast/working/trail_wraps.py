"""What a wrap means for trails: which conversation is wrapping, and whose notes the wrap replaces."""

from holdfast.model.errors import HoldfastError
from holdfast.model.text import folded, one_line
from holdfast.model.threads import ThreadState
from holdfast.model.times import timestamp
from holdfast.store.trails import Trail, Trails
from holdfast.store.working import Working
from holdfast.working.goals import FITTING_SHARE, fit, is_other_work
from holdfast.working.resume import fitting_thread, seat_of
from holdfast.working.trails import fits, trail_fit, trails_here
from holdfast.workspace import Workspace


def wrapping_conversation(workspace: Workspace, threads: list[ThreadState], goal: str) -> Trail | None:
    """A wrap does not say who sent it. It is whoever a hook saw call `wrap`, or else the live one that fits best."""
    goals = {thread.id: thread.goal for thread in threads}

    def likelihood(trail: Trail) -> tuple[bool, float, bool]:
        share = max(trail_fit(trail, goal), fit(goal, goals.get(trail.thread, "")))
        return trail.wrapping > 0, share if share >= FITTING_SHARE else 0, trail.has_notes

    return max((trail for trail in trails_here(workspace) if trail.is_live), key=likelihood, default=None)


def thread_of_conversation(
    workspace: Workspace, own: list[ThreadState], writer: Trail, goal: str
) -> ThreadState | None:
    """Which of the author's open threads a conversation continues. It leaves alone another live one's other work."""
    rivals = [trail for trail in trails_here(workspace) if trail.is_live and trail.id != writer.id]

    def is_taken(thread: ThreadState) -> bool:
        held = any(rival.thread == thread.id or fits(rival, thread.goal) for rival in rivals)
        return held and is_other_work(goal, thread.goal, "")

    same = (thread for thread in own if rivals and folded(thread.goal) == folded(goal))
    if found := next(same, None) or next((thread for thread in own if thread.id == writer.thread), None):
        return found
    if free := [thread for thread in own if not is_taken(thread)]:
        return (fitting_thread(free, goal) if rivals else None) or free[0]
    if own:
        workspace.warn(
            "NEW_THREAD",
            f'another live conversation is at "{one_line(own[0].goal, 80)}", so nothing was carried over from it. '
            f'To take that thread over, wrap with --thread {own[0].id} or "thread": "{own[0].id}"',
        )
    return None


def drop_wrapped(workspace: Workspace, writer: Trail | None, thread: str, goal: str) -> None:
    """Drop the notes on this branch, except those of a live conversation that is doing other work."""
    trails = Trails(workspace.cache_dir)
    trails.drop_expired()
    try:
        for trail in list(trails_here(workspace)):
            if writer and trail.id == writer.id:
                trails.update(trail.id, lambda now: now.without_notes().replace(thread=thread))
            elif trail.has_notes and not (writer and _goes_on(trail, writer, goal)):
                trails.amend(trail, Trail.without_notes)
    except (OSError, HoldfastError) as error:
        workspace.warn("IO_ERROR", f"the wrap is saved, but a trail could not be dropped: {error}")


def _goes_on(trail: Trail, writer: Trail, goal: str) -> bool:
    """One that was killed looks live for a while too. But it never ran beside the writer, who took over its work."""
    if not trail.is_live:
        return False
    if trail.overlaps(writer):
        return True
    unlike = fits(writer, goal) and is_other_work(" ".join(trail.prompts), goal, " ".join(writer.prompts))
    return unlike and set(trail.files).isdisjoint(writer.files)


def finish_wrap(workspace: Workspace, writer: Trail) -> None:
    """After a call of `wrap` that left the trail as it was: either it failed, or it ran in a sandbox."""
    threads = Working(workspace.control, workspace.warn).threads
    recent = (thread for thread in threads if thread.recorded_at >= timestamp(writer.wrapping))
    taken = {trail.thread for trail in trails_here(workspace) if trail.id != writer.id and trail.overlaps(writer)}
    if thread := next((each for each in recent if each.id not in taken and seat_of(workspace) in each.seats), None):
        drop_wrapped(workspace, writer, thread.id, thread.goal)
    else:
        Trails(workspace.cache_dir).update(writer.id, lambda now: now.replace(wrapping=0.0))
