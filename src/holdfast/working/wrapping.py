"""The rules of a wrap: which thread it continues, what it cites, and what carries over."""

import re
from typing import Any

from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.ids import random_id
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.sessions import Session, new_session_id
from holdfast.model.shape import Shape
from holdfast.model.text import counted, folded, one_line
from holdfast.model.threads import ThreadState
from holdfast.model.times import just_after
from holdfast.store.trails import Trail
from holdfast.working.resume import named_thread, own_thread, own_threads, seat_of
from holdfast.working.trail_wraps import thread_of_conversation
from holdfast.workspace import Workspace


class CarriedOver(Shape):
    """What an earlier goal left in the thread."""

    previous_goal: str
    constraints: list[str]
    open_loops: list[str]
    decisions: list[str]


def cited_commit(workspace: Workspace, repository: Repository | None, revision: str | None, if_none: str) -> str | None:
    """The commit that `sourceHeadSha` names, by default HEAD. `if_none` ends the warning that there is no commit."""
    if revision is None or revision.upper() == "HEAD":
        head = repository.head() if repository else None
        if repository and head is None:
            workspace.warn("SNAPSHOT_NO_HEAD", f"there is no commit yet, so {if_none}")
        return head
    refuse_secrets(revision, "sourceHeadSha")
    if commit := repository.find_commit(revision) if repository else None:
        return commit
    if re.fullmatch(r"[0-9a-fA-F]{4,64}", revision):
        return revision.lower()  # A commit that another clone has.
    raise HoldfastError("INVALID_INPUT", "sourceHeadSha names no commit", 'give a commit, "HEAD", or leave it out.')


def thread_to_continue(
    workspace: Workspace, threads: list[ThreadState], name: str | None, writer: Trail | None, goal: str
) -> ThreadState | None:
    """The named thread, or else the author's open one on this branch. The name `new` continues none."""
    if not name and writer:
        return thread_of_conversation(workspace, own_threads(threads, seat_of(workspace)), writer, goal)
    if not name:
        return own_thread(threads, seat_of(workspace))
    return None if name.lower() == "new" else named_thread(workspace, threads, name)


def new_session(
    workspace: Workspace, fields: dict[str, Any], threads: list[ThreadState], before: ThreadState | None
) -> Session:
    """A session with those of `fields` that sessions have, stamped with its thread, author and time."""
    seat, now = seat_of(workspace), workspace.now()
    # The next recall must find this wrap, even if the clock has gone back since this author's last one here.
    if (latest := own_thread(threads, seat)) and latest.recorded_at >= now:
        now = just_after(latest.recorded_at)
    content = {name: value for name, value in fields.items() if name in Session.defaults and name != "thread"}
    content["created_at"] = content["created_at"] or now
    return Session(
        **content,
        session_id=new_session_id(now),
        thread=before.id if before else random_id(8),
        parents=before.heads if before else [],
        author=seat.author,
        actor=str(workspace.actor),
        branch=seat.branch,
        worktree=seat.worktree,
        recorded_at=now,
    )


def warn_of_near_misses(workspace: Workspace, before: ThreadState | None, session: Session) -> None:
    """Say when a wrap tried to lift or close something that the thread does not have under that name."""
    constraints, loops = (before.constraints, before.open_loops) if before else ([], [])
    held = {folded(text) for text in constraints}
    for text in [text for text in session.drop_constraints if folded(text) not in held][:3]:
        nearest = did_you_mean(text, constraints[-200:])
        workspace.warn(
            "NOT_FOUND", f'no constraint reads "{one_line(text, 80)}", so none was dropped. {nearest}'.strip()
        )
    ids, titles = {loop.id for loop in loops}, {folded(loop.title) for loop in loops}
    closed = [loop for loop in session.open_loops if loop.status == "closed"]
    for loop in [loop for loop in closed if loop.id not in ids and folded(loop.title) not in titles][:3]:
        # A loop that came and went within one session is closed without ever having been open.
        if not loop.next_action:
            nearest = did_you_mean(loop.title, [each.title for each in loops[-200:]])
            name = one_line(loop.title or str(loop.id), 80)
            workspace.warn("NOT_FOUND", f'no open loop is called "{name}", so none was closed. {nearest}'.strip())


def carried_over(
    workspace: Workspace, before: ThreadState | None, session: Session, after: ThreadState
) -> CarriedOver | None:
    """When the goal changed within a thread, warn and return what the earlier goal left in it."""
    if before is None or folded(before.goal) == folded(after.goal):
        return None
    restated = {folded(text) for text in session.constraints}
    decided = {folded(decision.title) for decision in session.decisions}
    looped = {folded(loop.title) for loop in session.open_loops}
    carried = CarriedOver(
        before.goal,
        [text for text in after.constraints if folded(text) not in restated],
        [loop.title for loop in after.open_loops if folded(loop.title) not in looped],
        [decision.title for decision in after.decisions if folded(decision.title) not in decided],
    )
    amounts = (
        f"{counted(len(carried.constraints), 'constraint')}, {counted(len(carried.open_loops), 'open loop')} "
        f"and {counted(len(carried.decisions), 'decision')}"
    )
    workspace.warn(
        "GOAL_CHANGED",
        f'the thread\'s goal was "{one_line(before.goal, 80)}", and {amounts} carried over. '
        'To start afresh, wrap with --new or "thread": "new"',
    )
    return carried
