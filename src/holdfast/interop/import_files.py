"""Writing an imported record's file: with the bytes and at the path that it had, wherever that is possible."""

from collections.abc import Iterable

from holdfast.formats.core_edit import CoreEdit, checked_edit
from holdfast.formats.payload import check_size
from holdfast.formats.record_file import read_record, render_record, stored_fields
from holdfast.formats.record_rewrite import refusal_to_rewrite, rewrite_fields
from holdfast.interop.import_batch import IncomingRecord
from holdfast.interop.import_run import ImportRun
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Record, file_name
from holdfast.model.text import decode
from holdfast.records.folder_indexes import keep_indexes
from holdfast.records.own_stores import own_store
from holdfast.records.publishing import mark_replaced
from holdfast.store.records import RecordFiles


class RecordWriter:
    """Stages files in the stores, and keeps their indexes."""

    def __init__(self, run: ImportRun) -> None:
        self._run = run
        self._folders: dict[str, set[str]] = {}

    def write(self, item: IncomingRecord, record: Record) -> Record:
        """Stage a new file for the record."""
        files = self._files(record.scope)
        keeps_name = item.name is not None and self._claim(files, item.name)
        name = item.name if item.name and keeps_name else file_name(record)
        if not keeps_name and not self._claim(files, name):
            raise HoldfastError("CONFLICT", f"{files.shown(name)} is taken", "move that file away.")
        self._stage(files, name, _file_for(record, item.data, name), None, record.id)
        self._folders.setdefault(record.scope, set()).add(name.rpartition("/")[0])
        return record.replace(path=files.shown(name))

    def convert(self, stored: Record, record: Record, data: bytes) -> Record:
        """Give a file that another tool left in the store the front matter of a record."""
        records = self._run.lookup.records
        files = self._files(stored.scope)
        name = records.file_of(stored).relative_to(files.root).as_posix()
        self._stage(files, name, data, records.content_of(stored), record.id)
        self._folders.setdefault(stored.scope, set()).add(name.rpartition("/")[0])
        return record.replace(path=stored.path, scope=stored.scope, status=stored.status)

    def finish(self, written: Iterable[Record]) -> None:
        """Mark the existing records that the new ones supersede, and update the indexes."""
        run, workspace = self._run, self._run.workspace
        for record in written:
            try:
                mark_replaced(run.lookup, run.change, record)
            except HoldfastError as error:  # The link alone retires it.
                workspace.warn("FILE_SKIPPED", error.message)
        for scope in sorted(self._folders.keys() - {"local"}):
            keep_indexes(workspace, run.change, own_store(workspace, scope), self._folders[scope])

    def _files(self, scope: str) -> RecordFiles:
        return self._run.lookup.records.files_in(scope)

    def _claim(self, files: RecordFiles, name: str) -> bool:
        """Reserve a file name, if it is legal on every system and not taken."""
        assert files.place
        try:
            checked_edit(CoreEdit(files.scope, name, to=name))
        except HoldfastError:
            return False
        path = self._run.change.path(files.place, files.relative(name))
        is_blocked = path.exists() or any(folder.is_file() for folder in path.parents[: name.count("/")])
        return not is_blocked and self._run.names.claim(files.scope, name)

    def _stage(self, files: RecordFiles, name: str, data: bytes, before: bytes | None, record_id: str) -> None:
        assert files.place
        check_size(len(decode(data)), "it", RECORD_BYTES)
        self._run.change.write(files.place, files.relative(name), data, based_on=before)
        self._run.change.about(record_id)


def _file_for(record: Record, data: bytes | None, name: str) -> bytes:
    """The file's bytes, with only the edits needed for it to read as this record under this name."""
    if data is None:
        return render_record(record).encode()
    reading = read_record(data, name, record.scope)
    found, wanted = stored_fields(reading.record) if reading.record else {}, stored_fields(record)
    changes = {key: wanted.get(key) for key in wanted | found if wanted.get(key) != found.get(key)}
    if reading.problem and (changes or not reading.record):
        raise refusal_to_rewrite(reading.problem)
    return rewrite_fields(data, changes)
