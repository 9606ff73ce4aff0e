"""Imported sessions. They merge by union, as those from `sync` do."""

from functools import cached_property

from holdfast.activity.changes import Changes
from holdfast.formats.payload import check_size
from holdfast.interop.import_batch import invalid
from holdfast.interop.import_run import ImportRun
from holdfast.model.errors import HoldfastError
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.sessions import Session
from holdfast.model.threads import in_order, undone
from holdfast.model.times import parse_time
from holdfast.store.entries import name_of
from holdfast.store.sessions import SESSION_BYTES, encode_session, read_sessions, session_file
from holdfast.store.working import Working, write_current
from holdfast.working.resume import seat_of
from holdfast.working.undoing import undo_wraps


def stage_sessions(run: ImportRun) -> None:
    """Stage each session that is not here."""
    importer = _SessionImporter(run)
    for origin, session in run.batch.sessions:
        with run.omissions.trying(origin):
            importer.take(session)
    undo_wraps(run.workspace, run.change, importer.undoings_to_lift)
    if run.sessions:
        workspace = run.workspace
        root = run.change.path("control", session_file(run.sessions[0])).parent.parent
        run.change.afterwards(
            lambda: write_current(root, next(iter(Working(workspace.control, workspace.warn).threads), None))
        )


class _SessionImporter:
    def __init__(self, run: ImportRun) -> None:
        self._run = run
        self._workspace = run.workspace
        self.undoings_to_lift: list[str] = []
        self._undone_there = undone(in_order(session for _, session in run.batch.sessions))

    @cached_property
    def _undoings_here(self) -> dict[str, list[str]]:
        """For each undone session in this clone, the sessions that undo it."""
        sessions = in_order(read_sessions(self._workspace.control, self._workspace.warn))
        taken_back = undone(sessions)
        found: dict[str, list[str]] = {}
        for session in sessions:
            if session.undoes and session.session_id not in taken_back:
                found.setdefault(session.undoes, []).append(session.session_id)
        return found

    @cached_property
    def _of_undone_imports(self) -> set[str]:
        changes = Changes(self._workspace)
        imports = (entry for entry in changes.entries if entry.action == "import" and changes.undone_by(entry.id))
        return {name for entry in imports for name in entry.ids}

    def _redo(self, session_id: str) -> None:
        """Bring back a session that was undone along with an earlier import. Other undone sessions stay undone."""
        if session_id not in self._undoings_here or session_id in self._undone_there:
            self._run.known += 1
        elif session_id in self._of_undone_imports and not self._workspace.actor.is_agent:
            self.undoings_to_lift += self._undoings_here.pop(session_id)
            self._run.sessions.append(session_id)
        else:
            raise HoldfastError("CONFLICT", "it was undone here, and stays so", "undo that undo.")

    def take(self, session: Session) -> None:
        run, workspace = self._run, self._workspace
        seat, path = seat_of(workspace), session_file(session.session_id)
        if name_of(path) is None:
            raise invalid("its sessionId is not letters, digits and hyphens")
        if run.change.read("control", path) is not None:
            self._redo(session.session_id)
            return
        if workspace.actor.is_agent and (session.undoes or session.session_id in self._undone_there):
            raise HoldfastError("NOT_PERMITTED", "only a person may import an undo", "ask a person.")
        if not session.author:
            session = session.replace(**seat.values(), actor=str(workspace.actor))
        if workspace.actor.is_agent:
            session = session.replace(actor=str(workspace.actor))
        if not "1970" <= session.recorded_at < "9000":
            raise invalid("its recordedAt is not a likely date")
        parse_time(session.created_at, "createdAt")
        refuse_secrets(session)
        check_size(len(data := encode_session(session)), "it", SESSION_BYTES)
        run.change.write("control", path, data, based_on=None)
        run.change.about(session.session_id)
        run.sessions.append(session.session_id)
