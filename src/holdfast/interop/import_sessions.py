"""Imported sessions. They merge by union, as those from `sync` do."""

from functools import cached_property

from holdfast.activity.changes import Changes
from holdfast.formats.payload import check_size
from holdfast.interop.import_batch import invalid
from holdfast.interop.import_run import Arrival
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


def land_sessions(arrival: Arrival) -> None:
    """Stage each session that is not here."""
    landing = _Landing(arrival)
    for origin, session in arrival.cargo.sessions:
        with arrival.omissions.trying(origin):
            landing.take(session)
    undo_wraps(arrival.workspace, arrival.change, landing.undoings_to_lift)
    if arrival.sessions:
        workspace = arrival.workspace
        root = arrival.change.path("control", session_file(arrival.sessions[0])).parent.parent
        arrival.change.afterwards(
            lambda: write_current(root, next(iter(Working(workspace.control, workspace.warn).threads), None))
        )


class _Landing:
    def __init__(self, arrival: Arrival) -> None:
        self._arrival = arrival
        self._workspace = arrival.workspace
        self.undoings_to_lift: list[str] = []
        self._undone_there = undone(in_order(session for _, session in arrival.cargo.sessions))

    @cached_property
    def _undoings_here(self) -> dict[str, list[str]]:
        """The sessions that take back each one that is undone."""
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

    def _take_again(self, session_id: str) -> None:
        """A session is never deleted. One that went with an undone import comes back, and no other undone one does."""
        if session_id not in self._undoings_here or session_id in self._undone_there:
            self._arrival.known += 1
        elif session_id in self._of_undone_imports and not self._workspace.actor.is_agent:
            self.undoings_to_lift += self._undoings_here.pop(session_id)
            self._arrival.sessions.append(session_id)
        else:
            raise HoldfastError("CONFLICT", "it was undone here, and stays so", "undo that undo.")

    def take(self, session: Session) -> None:
        arrival, workspace = self._arrival, self._workspace
        seat, path = seat_of(workspace), session_file(session.session_id)
        if name_of(path) is None:
            raise invalid("its sessionId is not letters, digits and hyphens")
        if arrival.change.read("control", path) is not None:
            self._take_again(session.session_id)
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
        arrival.change.write("control", path, data, based_on=None)
        arrival.change.about(session.session_id)
        arrival.sessions.append(session.session_id)
