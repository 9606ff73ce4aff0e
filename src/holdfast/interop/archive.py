"""Holdfast's own archive: one JSON file with the stores' files byte for byte, the sessions and the inbox."""

import base64
from typing import Annotated, Any

from holdfast.formats.payload import check_format, dump_json
from holdfast.interop.import_batch import ImportBatch, IncomingPage, IncomingRecord, invalid
from holdfast.interop.markdown import note_if_hidden, whole_record
from holdfast.interop.source import check_count
from holdfast.model.paths import inside
from holdfast.model.proposals import Candidate
from holdfast.model.records import Scope, is_record_path
from holdfast.model.sessions import Session
from holdfast.model.shape import Shape, Verbatim
from holdfast.model.text import decode
from holdfast.model.validation import parse
from holdfast.store.sessions import decode_session

FORMAT = 1

_TYPE = "holdfast-archive"
_LISTS = ("files", "sessions", "inbox")


class StoreFile(Shape):
    """A Markdown file, by its path from the root of its scope's store."""

    scope: str
    name: str
    data: bytes


class ExportContents(Shape):
    """The files, sessions and inbox entries that go into an archive."""

    files: list[StoreFile]
    sessions: list[Session]
    inbox: list[Candidate]


class _StoredFile(Shape):
    scope: Scope
    path: Annotated[str, Verbatim]
    text: Annotated[str | None, Verbatim] = None
    base64: str | None = None


def write_archive(contents: ExportContents) -> bytes:
    """The archive's JSON. The same contents always give the same bytes."""
    return dump_json(
        {
            "type": _TYPE,
            "format": FORMAT,
            "files": [_stored(file).to_json() for file in contents.files],
            "sessions": [session.to_json() for session in contents.sessions],
            "inbox": [candidate.to_json() for candidate in contents.inbox],
        }
    )


def is_archive(value: object) -> bool:
    """Whether JSON is an archive, of any version."""
    return isinstance(value, dict) and value.get("type") == _TYPE


def read_archive(value: Any) -> ImportBatch:
    """What an archive holds. It may have been edited, so each entry is checked on its own."""
    if not is_archive(value):
        raise invalid(f'it is not a Holdfast archive: its type is not "{_TYPE}"')
    check_format(value, "the archive", FORMAT)
    for key in _LISTS:
        if not isinstance(value.get(key, []), list):
            raise invalid(f"the archive's {key} is not a list")
    check_count(sum(len(value.get(key, [])) for key in _LISTS))
    batch = ImportBatch()
    for number, item in enumerate(value.get("files", [])):
        with batch.omissions.trying(f"files[{number}]"):
            stored = parse(_StoredFile, item)
            with batch.omissions.trying(origin := f"{stored.scope}:{stored.path}"):
                _add_file(batch, origin, stored)
    for number, item in enumerate(value.get("sessions", [])):
        with batch.omissions.trying(origin := f"sessions[{number}]"):
            batch.sessions.append((origin, decode_session(dump_json(item), "it")))
    for number, item in enumerate(value.get("inbox", [])):
        with batch.omissions.trying(origin := f"inbox[{number}]"):
            batch.inbox.append((origin, parse(Candidate, item)))
    return batch


def _stored(file: StoreFile) -> _StoredFile:
    entry = parse(_StoredFile, {"scope": file.scope, "path": file.name})
    try:
        return entry.replace(text=file.data.decode())
    except UnicodeDecodeError:
        return entry.replace(base64=base64.b64encode(file.data).decode())


def _add_file(batch: ImportBatch, origin: str, stored: _StoredFile) -> None:
    if (stored.text is None) == (stored.base64 is None):
        raise invalid("it needs either text or base64")
    try:
        data = base64.b64decode(stored.base64, validate=True) if stored.base64 else (stored.text or "").encode()
    except ValueError:
        raise invalid("its content is neither valid text nor valid base64") from None
    name = inside(stored.path, "its path")
    if is_record_path(name):
        record = whole_record(batch, origin, data, name, stored.scope)
        batch.records.append(IncomingRecord(origin, record, True, data, name, exact=True))
    else:
        note_if_hidden(batch, origin, decode(data))
        batch.pages.append(IncomingPage(origin, stored.scope, name, decode(data), True))
