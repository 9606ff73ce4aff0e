"""Which thread to pick up."""

from typing import Literal

from holdfast.git.history import distance
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape
from holdfast.model.text import one_line
from holdfast.model.threads import Seat, ThreadState
from holdfast.store.sessions import find_session
from holdfast.store.working import Working
from holdfast.working.goals import FITTING_SHARE, fit, is_other_work
from holdfast.working.trails import all_trails
from holdfast.workspace import Workspace

Selection = Literal["own", "named", "teammate", "goal", "history"]

# Each comparison with history runs git once.
_COMPARED_WITH_HISTORY = 12


class Resumed(Shape):
    """The thread to go on with, why it was chosen, and the other unfinished ones."""

    thread: ThreadState
    selection: Selection
    others: list[ThreadState]
    fits_goal: bool = True


def resume(
    workspace: Workspace, goal: str | None = None, thread: str | None = None, *, session: str = ""
) -> Resumed | None:
    """This author's thread on this branch; else a teammate's here; else what fits the goal, or is nearest."""
    known = Working(workspace.control, workspace.warn).threads if workspace.found_repository else []
    unfinished = [each for each in known if not each.done]
    selection: Selection
    if thread is not None:
        chosen, selection = named_thread(workspace, known, thread), "named"
    elif unfinished:
        chosen, selection = _choose(workspace, unfinished, goal, session)
    else:
        return None
    fits_goal = not goal or selection == "named" or not is_other_work(goal, chosen.goal, _everything_in(chosen))
    return Resumed(chosen, selection, [each for each in unfinished if each is not chosen], fits_goal)


def seat_of(workspace: Workspace) -> Seat:
    """The current author and branch. On a detached HEAD, the worktree's name stands in for the branch."""
    repository = workspace.repository
    branch = repository.branch()
    linked = branch is None and repository.git_dir != repository.common_dir
    return Seat(workspace.author, branch, repository.git_dir.name if linked else None)


def own_thread(threads: list[ThreadState], seat: Seat) -> ThreadState | None:
    """The latest unfinished thread of this author on this branch."""
    return next(iter(own_threads(threads, seat)), None)


def own_threads(threads: list[ThreadState], seat: Seat) -> list[ThreadState]:
    """All the unfinished threads of this author on this branch."""
    return [thread for thread in threads if not thread.done and seat in thread.seats]


def named_thread(workspace: Workspace, threads: list[ThreadState], name: str) -> ThreadState:
    """The thread with this id or unique prefix, or that has a session with this id."""
    matching = [thread for thread in threads if thread.id == name]
    matching = matching or [thread for thread in threads if len(name) >= 4 and thread.id.startswith(name.lower())]
    if not matching and name[:8].isdigit():
        session = find_session(workspace.control, name, workspace.warn)
        matching = [thread for thread in threads if thread.id == session.thread]
    hint = "`holdfast threads --all` lists them."
    if not matching:
        raise HoldfastError("NOT_FOUND", f"there is no thread {one_line(name, 24)}", hint)
    if len(matching) > 1:
        raise HoldfastError("AMBIGUOUS_ID", f"{len(matching)} threads start with {name}", hint)
    return matching[0]


def _choose(
    workspace: Workspace, threads: list[ThreadState], goal: str | None, session: str
) -> tuple[ThreadState, Selection]:
    seat = seat_of(workspace)
    if own := own_threads(threads, seat):
        # A subagent's name begins with its parent's.
        trails = all_trails(workspace) if session and own[1:] else []
        wrapped = {trail.thread for trail in trails if f"{session}-".startswith(f"{trail.id}-")}
        wrapped_last = next((thread for thread in own if thread.id in wrapped), None)
        return fitting_thread(own, goal) or wrapped_last or own[0], "own"
    if here := [thread for thread in threads if seat.branch and any(s.branch == seat.branch for s in thread.seats)]:
        return fitting_thread(here, goal) or here[0], "teammate"
    if fitting := fitting_thread(threads, goal):
        return fitting, "goal"
    return _nearest(workspace, threads), "history"


def fitting_thread(threads: list[ThreadState], goal: str | None) -> ThreadState | None:
    """The thread that has most of a goal's words, if any has enough."""
    if not goal:
        return None

    def share(thread: ThreadState) -> float:
        return fit(goal, thread.goal, " ".join([thread.summary, *(loop.title for loop in thread.open_loops)]))

    best = max(threads, key=share, default=None)
    return best if best and share(best) >= FITTING_SHARE else None


def _everything_in(thread: ThreadState) -> str:
    loops = [f"{loop.title} {loop.next_action}" for loop in thread.open_loops]
    decisions = [decision.title for decision in thread.decisions]
    return " ".join([thread.summary, *thread.next_actions, *thread.constraints, *loops, *decisions])


def _nearest(workspace: Workspace, threads: list[ThreadState]) -> ThreadState:
    head = workspace.repository.head()
    if head is None or len(threads) == 1:
        return threads[0]

    def remoteness(thread: ThreadState) -> tuple[bool, int, bool]:
        apart = distance(workspace.repository, thread.source_head_sha or "", head)
        return apart is None, apart or 0, thread.author != workspace.author

    return min(threads[:_COMPARED_WITH_HISTORY], key=remoteness)
