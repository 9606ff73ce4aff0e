"""ExportCollector what an export holds. No secret leaves, and an agent gets only what it could be shown."""

import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TypeVar

from holdfast.formats.core_file import is_hidden, read_page
from holdfast.formats.index_block import authored, is_index
from holdfast.formats.record_file import read_record
from holdfast.formats.record_rewrite import rewrite_fields
from holdfast.interop.agent_memory import SKILLS
from holdfast.interop.agent_memory_export import Note, note_of, opening_line
from holdfast.interop.archive import ExportContents, StoreFile
from holdfast.interop.import_batch import Omissions
from holdfast.model import lifecycle
from holdfast.model.access import is_private, may_read, may_retrieve
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import PAYLOAD_BYTES, RECORD_BYTES
from holdfast.model.proposals import Candidate
from holdfast.model.records import Record, is_record_path
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.secrets import mask_secrets
from holdfast.model.sessions import Session
from holdfast.model.text import decode
from holdfast.records.candidates import inbox_of
from holdfast.records.catalog import StoredRecords
from holdfast.records.folder_indexes import is_generated
from holdfast.store.places import read_file
from holdfast.store.records import LocalRecordFiles
from holdfast.store.sessions import read_sessions
from holdfast.workspace import Workspace

_Entry = TypeVar("_Entry", Session, Candidate)


class ExportCollector:
    """The contents of some scopes. With `for_agents`, only what has been reviewed and is open to them."""

    def __init__(self, workspace: Workspace, scopes: Collection[str], *, for_agents: bool) -> None:
        self.omissions = Omissions()
        self.records = 0
        self.has_private = False
        self._workspace, self._scopes, self._for_agents = workspace, scopes, for_agents

    def contents(self) -> ExportContents:
        """Everything, for an archive."""
        # The inbox first: what is approved meanwhile is then found twice, and never in neither place.
        inbox, files = list(self._inbox()), list(self._files())
        for file, record in files:
            self._count(file.scope, record)
        return ExportContents([file for file, _ in files], list(self._sessions()), inbox)

    def notes(self) -> list[Note]:
        """What an agent would be served now."""
        notes, now = [], time.time()
        for file, record in self._files():
            text = decode(file.data)
            page = read_page(text, file.name, now)
            if not (may_retrieve(record, is_agent=True, now=now) if record else page.served):
                reason = "expired" if record is None or record.status == "active" else record.status
                self.omissions.add(_origin(file), f"it is {reason}, and the format has no way to say so")
                continue
            self._count(file.scope, record)
            if file.name.startswith(SKILLS):
                notes.append(Note(file.name, "", "", text))
            elif record:
                notes.append(note_of(record, file.name, page.description))
            elif page.body:
                named = read_record(text[:RECORD_BYTES], file.name).record
                title = named.title if named else file.name
                notes.append(Note(file.name, title, page.description or opening_line(page.body), page.body))
        return notes

    def _count(self, scope: str, record: Record | None) -> None:
        self.records += record is not None
        self.has_private |= is_private(record) if record else scope != "project"

    def _files(self) -> Iterator[tuple[StoreFile, Record | None]]:
        for scope in self._scopes:
            read = [(file, _record_in(file)) for file in self._read(scope)]
            records = [record for _, record in read if record]
            succession = lifecycle.Succession(records)
            retired = {each.id for each in records if succession.status(each) == "superseded"}
            for file, record in read:
                if self._for_agents and not self._is_open(file, record):
                    continue
                if self._for_agents and is_index(file.name):
                    # A generated list may still name a record that has since been kept from agents.
                    if is_generated(file.data, file.name):
                        continue
                    file = file.replace(data=authored(decode(file.data)).encode())
                if self._for_agents and record and record.id in retired and record.status != "superseded":
                    # Its successor may be withheld, and then nothing else would say so.
                    record = record.replace(status="superseded")
                    file = file.replace(data=rewrite_fields(file.data, {"status": "superseded"}))
                yield self._masked(file, record)

    def _is_open(self, file: StoreFile, record: Record | None) -> bool:
        text = decode(file.data)
        stated = record if is_record_path(file.name) else read_record(text[:RECORD_BYTES], file.name).record
        if not (hidden := is_hidden(text)) and stated and may_read(stated, is_agent=True):
            return True
        self._leave(_origin(file), "it is for people only" if hidden else "it is unreviewed, or unreadable")
        return False

    def _leave(self, origin: str, reason: str) -> None:
        """List a file, unless its name would tell an agent of something that it must not know."""
        if not self._workspace.actor.is_agent:
            self.omissions.add(origin, reason)

    def _read(self, scope: str) -> Iterator[StoreFile]:
        files = StoredRecords(self._workspace).files_in(scope)
        names = files.names() if isinstance(files, LocalRecordFiles) else files.store.names()
        for name in sorted(name for name in names if "/." not in f"/{name}"):
            origin = f"{scope}:{name}"
            if not name.lower().endswith(".md"):
                self._leave(origin, "it is not Markdown")
                continue
            try:
                refuse_secrets(name, "its name")
                if (data := read_file(Path(files.file(name)), PAYLOAD_BYTES)) is not None:
                    yield StoreFile(scope, name, data)
            except HoldfastError as error:
                self._leave(origin, error.message)
            except OSError as error:
                self._leave(origin, f"it cannot be read: {error.strerror}")

    def _masked(self, file: StoreFile, record: Record | None) -> tuple[StoreFile, Record | None]:
        text = decode(file.data)
        if (masked := mask_secrets(text)) == text:
            return file, record
        self.omissions.add(_origin(file), "what looks like a secret in it is masked", "SECRET_DETECTED")
        file = file.replace(data=masked.encode())
        return file, _record_in(file)

    def _sessions(self) -> Iterator[Session]:
        workspace = self._workspace
        for session in read_sessions(workspace.control, workspace.warn) if "project" in self._scopes else ():
            # A wrap's candidates are in the inbox as well, and are private or not by what became of them there.
            is_whole = not self._for_agents and len(self._scopes) == 3
            shared = session if is_whole else session.replace(promotion_candidates=[])
            yield from self._clean(session.session_id, shared)

    def _inbox(self) -> Iterator[Candidate]:
        inbox = inbox_of(self._workspace)
        for candidate in () if self._for_agents else (*inbox.pending(), *inbox.rejected()):
            record = candidate.proposal.record
            if record.scope in self._scopes:
                self.has_private |= is_private(record)
                yield from self._clean(f"inbox:{record.id}", candidate)

    def _clean(self, origin: str, entry: _Entry) -> Iterator[_Entry]:
        with self.omissions.trying(origin):
            refuse_secrets(entry)
            yield entry


def _origin(file: StoreFile) -> str:
    return f"{file.scope}:{file.name}"


def _record_in(file: StoreFile) -> Record | None:
    return read_record(file.data, file.name, file.scope).record if is_record_path(file.name) else None
