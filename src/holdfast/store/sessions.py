"""Session files in the control plane."""

from collections.abc import Iterable
from contextlib import suppress

from holdfast.formats.payload import check_format, dump_json, load_json
from holdfast.model.errors import HoldfastError, Warn
from holdfast.model.limits import PAYLOAD_BYTES
from holdfast.model.sessions import FORMAT, Session
from holdfast.model.shape import json_key
from holdfast.model.times import parse_time
from holdfast.model.validation import parse
from holdfast.store.control import Control

SESSIONS = "sessions"
# Stored, a payload gains indentation, ids and empty lists.
SESSION_BYTES = 16 * PAYLOAD_BYTES


def session_file(session_id: str) -> str:
    """A session's path in the control plane."""
    return f"{SESSIONS}/{session_id}.json"


def session_files(control: Control) -> list[str]:
    """Every session's path in the control plane."""
    return [name for name in control.files(SESSIONS) if name.endswith(".json")]


def sessions_mentioning(control: Control, texts: Iterable[str]) -> list[str]:
    """The paths of the sessions whose files have any of these texts. None is parsed."""
    wanted, found = [text.encode() for text in texts], []
    for name in session_files(control):
        with suppress(HoldfastError, OSError):
            if any(map((control.read(name) or b"").__contains__, wanted)):
                found.append(name)
    return found


def encode_session(session: Session) -> bytes:
    """A session as it is stored."""
    return dump_json({"format": FORMAT} | session.to_json())


def decode_session(data: bytes, what: str) -> Session:
    """The session in a file. Keys that a later version of the same format added are passed over."""
    stored = check_format(load_json(data, what, SESSION_BYTES), what, FORMAT)
    keys = {json_key(name) for name in Session.defaults}
    session = parse(Session, {key: value for key, value in stored.items() if key in keys})
    return session.replace(
        recorded_at=parse_time(session.recorded_at, "recordedAt"),
        decisions=[each if each.id else each.completed("decisions") for each in session.decisions],
        open_loops=[each if each.id else each.completed("openLoops") for each in session.open_loops],
    )


def read_sessions(control: Control, warn: Warn, names: list[str] | None = None) -> list[Session]:
    """Every session, or those in the named files. One that cannot be read costs a warning."""
    found = []
    for name in session_files(control) if names is None else names:
        try:
            if (data := control.read(name)) is not None:
                found.append(decode_session(data, "it"))
        except HoldfastError as error:
            code = error.code if error.code == "FORMAT_UNSUPPORTED" else "FILE_SKIPPED"
            warn(code, f"{control.path(name)} is left out: {error.message}")
        except OSError as error:
            warn("FILE_SKIPPED", f"{control.path(name)} is left out: {error.strerror}")
    return found


def find_session(control: Control, session_id: str, warn: Warn) -> Session:
    """The session with an id, or with a unique start or ending of one."""
    wanted = session_id.removesuffix(".json")
    ids = {name: name.rpartition("/")[2].removesuffix(".json") for name in session_files(control)}
    names = [name for name, each in ids.items() if each == wanted]
    if not names and len(wanted) >= 4:
        names = [name for name, each in ids.items() if each.startswith(wanted) or each.endswith(wanted)]
    hint = "`holdfast threads --all` lists the sessions."
    if len(names) > 1:
        raise HoldfastError("AMBIGUOUS_ID", f"{len(names)} sessions match {wanted[:40]}", hint)
    for session in read_sessions(control, warn, names):
        return session
    raise HoldfastError("NOT_FOUND", f"there is no session {wanted[:40]}", hint)
