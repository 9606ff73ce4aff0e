"""Drafting a checkpoint from working memory."""

from holdfast.model.checkpoints import Checkpoint
from holdfast.model.errors import HoldfastError
from holdfast.model.promotion import session_sources
from holdfast.model.records import RecordDraft, text_digest
from holdfast.model.sessions import Decision, OpenLoop, Session
from holdfast.model.text import folded, one_line
from holdfast.model.threads import derive_threads, in_order, undone
from holdfast.records.catalog import StoredRecords
from holdfast.store.sessions import read_sessions
from holdfast.workspace import Workspace


def checkpoint_draft(workspace: Workspace, session: Session, scope: str) -> RecordDraft:
    """Where a session's thread stood at that wrap. It replaces the scope's earlier checkpoints for the same goal."""
    thread = in_order(
        each for each in read_sessions(workspace.control, workspace.warn) if each.thread == session.thread
    )
    taken_back = undone(thread)
    if session.undoes or session.session_id in taken_back:
        raise HoldfastError("CONFLICT", f"session {session.session_id} was undone", "name a wrap that still stands.")
    so_far = thread[: [each.session_id for each in thread].index(session.session_id) + 1]
    body = _checkpoint([each for each in so_far if each.session_id not in taken_back and not each.undoes]).body()
    earlier = [
        record.id
        for record in StoredRecords(workspace).select(kinds=("checkpoint",), scopes=(scope,))
        if folded(record.title) == folded(session.goal)
        and text_digest(record.title, record.body) != text_digest(session.goal, body)
    ]
    sources = session_sources(session.session_id, session.source_head_sha)
    return RecordDraft("checkpoint", session.goal, body, sources, supersedes=earlier)


def _checkpoint(sessions: list[Session]) -> Checkpoint:
    (state,) = derive_threads(sessions)
    loops = [loop for session in sessions for loop in session.open_loops]
    title_of = {loop.id: loop.title for loop in loops if loop.title}  # A loop may be closed by its id alone.
    closed = {folded(title): title for loop in loops if loop.status == "closed" and (title := title_of.get(loop.id))}
    reopened = {folded(loop.title) for loop in state.open_loops}
    return Checkpoint(
        summary=state.summary,
        complete=[title for key, title in closed.items() if key not in reopened],
        unresolved=[_unresolved(loop) for loop in state.open_loops],
        constraints=state.constraints,
        decisions=[_settled(decision) for decision in state.decisions],
        next_actions=state.next_actions or [loop.next_action for loop in state.open_loops[:1]],
    )


def _unresolved(loop: OpenLoop) -> str:
    blocked = f" (blocked: {'; '.join(loop.blocking_conditions)})" if loop.blocking_conditions else ""
    return f"{loop.title}{blocked}. Next: {loop.next_action}"


def _settled(decision: Decision) -> str:
    # A decision that was given as plain text has its opening for a title.
    is_plain = one_line(decision.summary).startswith(decision.title.removesuffix("..."))
    text = decision.summary if is_plain else f"{decision.title}: {decision.summary}"
    return f"{text} ({decision.rationale})" if decision.rationale else text
