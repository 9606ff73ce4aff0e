"""Undoing a wrap. Sessions merge by union and are never deleted, so this adds one that cancels it."""

import json
from collections.abc import Sequence

from holdfast.model.errors import HoldfastError
from holdfast.model.sessions import Session, new_session_id
from holdfast.model.threads import derive_threads, in_order, undone
from holdfast.store.changes import Change
from holdfast.store.sessions import encode_session, find_session, read_sessions, session_file, sessions_mentioning
from holdfast.store.working import write_current
from holdfast.workspace import Workspace


def undo_wraps(workspace: Workspace, change: Change, session_ids: Sequence[str]) -> None:
    """Stage a cancelling session for each session that a change added. Cancelling an undo is a redo."""
    if not session_ids:
        return
    control, warn = workspace.control, workspace.warn
    named = {each.session_id: each for each in read_sessions(control, warn, list(map(session_file, session_ids)))}
    targets = [named.get(name) or find_session(control, name, warn) for name in session_ids]
    touched = {target.thread for target in targets}
    related = read_sessions(control, warn, sessions_mentioning(control, [json.dumps(name) for name in touched]))
    sessions = in_order(list({each.session_id: each for each in (*related, *targets)}.values()))
    taken_back, added = undone(sessions), set(session_ids)
    if len(targets) == 1 and targets[0].session_id in taken_back:
        raise HoldfastError("CONFLICT", f"wrap {session_ids[0]} is already undone", "`holdfast log` shows by whom.")
    parents = {parent for session in sessions for parent in session.parents}
    heads: dict[str, list[str]] = {}
    for session in sessions:
        heads.setdefault(session.thread, []).extend({session.session_id} - parents)
    for target in targets:
        # An import can bring a wrap together with its undoing, and then neither has any effect to take back.
        if target.session_id not in taken_back and target.undoes not in added:
            undoing = _undoing(workspace, target, heads[target.thread])
            change.write("control", session_file(undoing.session_id), encode_session(undoing), based_on=None)
            change.about(undoing.session_id)
            heads[target.thread] = [undoing.session_id]
            sessions.append(undoing)
    root = change.path("control", session_file(session_ids[0])).parent.parent
    states = derive_threads(each for each in sessions if each.thread in touched)
    change.afterwards(lambda: write_current(root, next(iter(states), None)))


def _undoing(workspace: Workspace, target: Session, parents: list[str]) -> Session:
    now = workspace.now()
    return Session(
        session_id=new_session_id(now),
        goal=target.goal,
        summary=f"Takes back {target.session_id}.",
        source_head_sha=target.source_head_sha,
        created_at=now,
        thread=target.thread,
        parents=parents,
        author=workspace.author,
        actor=str(workspace.actor),
        branch=target.branch,
        recorded_at=now,
        undoes=target.session_id,
    )
