"""Take a wrap back. Sessions merge by union, so this adds one that says so instead of deleting one."""

from typing import TYPE_CHECKING

from holdfast.model.errors import HoldfastError
from holdfast.model.sessions import Session, new_session_id
from holdfast.model.threads import derive_threads, in_order, undone
from holdfast.ops.workspace import Workspace
from holdfast.store.sessions import encode_session, find_session, read_sessions, session_file
from holdfast.store.working import write_current

if TYPE_CHECKING:
    from holdfast.store.changes import Change


def undo_wrap(workspace: Workspace, change: "Change", session_id: str) -> str:
    """Stage the undoing of a session, which may itself be an undoing, and give the new session's id."""
    target = find_session(workspace.control, session_id, workspace.warn)
    thread = in_order(each for each in read_sessions(workspace.control, workspace.warn) if each.thread == target.thread)
    if target.session_id in undone(thread):
        raise HoldfastError("CONFLICT", f"wrap {target.session_id} is already undone", "`holdfast log` shows by whom.")
    now = workspace.now()
    parents = {parent for session in thread for parent in session.parents}
    undoing = Session(
        session_id=new_session_id(now),
        goal=target.goal,
        summary=f"Takes back {target.session_id}.",
        source_head_sha=target.source_head_sha,
        created_at=now,
        thread=target.thread,
        parents=[session.session_id for session in thread if session.session_id not in parents],
        author=workspace.author,
        actor=str(workspace.actor),
        branch=target.branch,
        recorded_at=now,
        undoes=target.session_id,
    )
    path = session_file(undoing.session_id)
    change.write("control", path, encode_session(undoing), based_on=None)
    change.about(undoing.session_id)
    root = change.path("control", path).parent.parent
    change.afterwards(lambda: write_current(root, next(iter(derive_threads([*thread, undoing])), None)))
    return undoing.session_id
