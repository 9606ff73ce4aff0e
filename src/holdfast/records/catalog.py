"""The records of every store, as one actor sees them in one call."""

import time
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.formats.record_file import Problem, render_record
from holdfast.model.access import is_human_only, may_know
from holdfast.model.errors import HoldfastError
from holdfast.model.paths import cited_path
from holdfast.model.records import SHORTEST_PREFIX, Record, file_name
from holdfast.model.text import masked_line, printable
from holdfast.store.places import Place
from holdfast.store.record_summaries import Summaries, Summary
from holdfast.store.records import LOCAL, LocalRecordFiles, RecordFiles
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change


class StoredRecords:
    """Reads and writes records. One with a successor is superseded, and no agent gets a human-only one.

    To write, make it inside `workspace.writing`. A record that it saves is then read back as saved.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._origins: dict[str, tuple[RecordFiles, str, bytes | None]] = {}
        self._saved: dict[str, Record | None] = {}
        self._unindexed: dict[str, set[str]] = {}

    @cached_property
    def _stores(self) -> list[Summaries]:
        workspace = self._workspace
        stores = [RecordFiles(store, workspace.shown(store.root)) for store in workspace.stores()]
        local = LocalRecordFiles(workspace.control, workspace.shown(workspace.control.home / LOCAL))
        return [Summaries(files, workspace.cache_dir, save=not workspace.dry_run) for files in (*stores, local)]

    def get(self, name: str) -> Record:
        """The record with this id, unique prefix or path."""
        return only_one(name, self.matching(name), self)

    def matching(self, name: str) -> list[Record]:
        """The records with this id, or else with this path or prefix."""
        if exact := self.with_id(name.lower()):
            return exact
        if (path := cited_path(name)).lower().endswith(".md"):
            paths = {path, self._workspace.shown(self._workspace.cwd / path)}
            return self.load(each for each in self._summaries() if each.store.files.shown(each.name) in paths)
        prefix, stores = name.lower(), self._stores if len(name) >= SHORTEST_PREFIX else []
        return self.load(each for store in stores for each in store.mentioning(prefix) if each.id.startswith(prefix))

    def with_id(self, record_id: str) -> list[Record]:
        """The files that carry an id. An attached store's copy of a record that is also here is left out."""
        stores = self._stores if record_id else []
        found = self.load(each for store in stores for each in store.find(record_id) if each.id == record_id)
        return [record for record in found if record.scope != "attached"] or found

    def with_text(self, digest: str) -> list[Record]:
        """The records whose title and body have this `text_digest`."""
        return self.load(each for store in self._stores for each in store.find(digest))

    def select(
        self,
        statuses: Collection[str] = ("active",),
        kinds: Collection[str] = (),
        scopes: Collection[str] = (),
        *,
        anchored: bool = False,
        expired: bool = False,
    ) -> list[Record]:
        """The records that pass every filter, oldest first. An empty filter passes all. A bad file costs a warning."""
        return self.load(self.choose(statuses, kinds, scopes, anchored, expired))

    def about_code(self) -> list[Record]:
        """The active records that have an anchor or `applies`, oldest first."""
        chosen = self.choose(("active",), (), (), anchored=False, expired=False)
        return [each for each in self.load(one for one in chosen if one.anchored or one.applies) if each.places]

    def choose(
        self, statuses: Collection[str], kinds: Collection[str], scopes: Collection[str], anchored: bool, expired: bool
    ) -> list[Summary]:
        """The summaries of what `select` would give, for a caller that loads only some."""
        now = time.time()
        for problem in self.problems(scopes):
            self._workspace.warn(problem.code, str(problem))
        chosen = (
            summary
            for summary in self._summaries(scopes)
            if summary.id
            and (not statuses or summary.status in statuses)
            and (not kinds or summary.kind in kinds)
            and (summary.anchored or not anchored)
            and (expired or summary.expiry is None or now < summary.expiry)
        )
        return sorted(chosen, key=lambda summary: (summary.created, summary.name))

    def load(self, summaries: Iterable[Summary]) -> list[Record]:
        """The records of some summaries."""
        return [record for summary in summaries if (record := self._load(summary))]

    def problems(self, scopes: Collection[str] = ()) -> list[Problem]:
        """What is wrong with any record's file."""
        readings = (each.store.files.read(each.name)[1] for each in self._summaries(scopes) if each.has_problem)
        return sorted((reading.problem for reading in readings if reading.problem), key=lambda problem: problem.path)

    def unreadable(self) -> int:
        """How many of the project's record files cannot be read as a record."""
        return sum(each.has_problem and not each.id for each in self._summaries(("project",)))

    def hidden(self) -> list[Summary]:
        """The summaries of the records that the actor must not learn of, so that what quotes them can be hidden too."""
        stores = self._stores if self._workspace.actor.is_agent else []
        return [summary for store in stores for summary in store.all if summary.id and is_human_only(summary)]

    def successors(self, record: Record) -> list[Record]:
        """The records that replaced one. Two are a fork."""
        return self.load(self._store_of(record).succession.successors.get(record.id, ()))

    def predecessors(self, record: Record) -> list[Record]:
        """The records that one replaces, as far as its store still has them."""
        store = self._store_of(record)
        return self.load(each for old in record.supersedes for each in store.find(old) if each.id == old)

    def file_of(self, record: Record) -> Path:
        """Where a record that came from here is on the disk."""
        files, name, _ = self._origins[record.path]
        return Path(files.file(name))

    def content_of(self, record: Record) -> bytes:
        """The file of a record that came from here, as the change leaves it so far."""
        return self._origins[record.path][2] or b""

    def files_in(self, scope: str) -> RecordFiles:
        """The store that a scope's records are written to."""
        if scope == "project":
            self._workspace.project_store()  # It says why, when there is none.
        return next(store.files for store in self._stores if store.files.scope == scope)

    def refuse_attached(self, record: Record) -> None:
        """Raise `READ_ONLY` for a record of another owner's store."""
        _place(self._origins[record.path][0], record)

    def create(self, change: "Change", record: Record, data: bytes | None = None) -> Record:
        """Write a new file in the record's scope: `data`, or else the record rendered afresh."""
        files, name = self.files_in(record.scope), file_name(record)
        record = record.replace(path=files.shown(name))
        self._origins[record.path] = (files, name, None)
        self._write(change, record, data or render_record(record).encode())
        return record

    def save(self, change: "Change", record: Record) -> Record:
        """Change the file of a record that came from here, in the lines that differ and no others."""
        from holdfast.formats.record_rewrite import rewrite_record
        from holdfast.records.kept import refresh_copy

        self.refuse_attached(record)
        data = rewrite_record(self.content_of(record), record)
        self._write(change, record, data)
        refresh_copy(self._workspace, change, record, data)
        return record

    def delete(self, change: "Change", record: Record) -> None:
        """Remove the file of a record that came from here."""
        self._write(change, record, None)

    def update_indexes(self, change: "Change") -> None:
        """Bring `MEMORY.md` up to date in the folders that were written to. Call it once, after the last write."""
        for store in self._workspace.stores():
            if folders := self._unindexed.pop(store.scope, None):
                from holdfast.records.folder_indexes import keep_indexes

                keep_indexes(self._workspace, change, store, folders)

    def _write(self, change: "Change", record: Record, data: bytes | None) -> None:
        files, name, before = self._origins[record.path]
        change.write(_place(files, record), files.relative(name), data, based_on=before)
        change.about(record.id)
        # Only a generated index lists single records. Otherwise a change of status must touch that line alone.
        if before is None or self._workspace.settings.core.index == "generated":
            self._unindexed.setdefault(files.scope, set()).add(name.rpartition("/")[0])
        self._origins[record.path] = (files, name, data)
        self._saved[record.path] = None if data is None else record

    def _store_of(self, record: Record) -> Summaries:
        files = self._origins[record.path][0] if record.path in self._origins else self.files_in(record.scope)
        return next(store for store in self._stores if store.files is files)

    def _summaries(self, scopes: Collection[str] = ()) -> Iterator[Summary]:
        stores = (store for store in self._stores if not scopes or store.files.scope in scopes)
        is_agent = self._workspace.actor.is_agent
        return (summary for store in stores for summary in store.all if may_know(summary, is_agent=is_agent))

    def _load(self, summary: Summary) -> Record | None:
        store, path = summary.store, summary.store.files.shown(summary.name)
        if path in self._saved:
            return self._saved[path]
        data, reading = store.files.read(summary.name)
        record = reading.record
        if record is None or not may_know(record, is_agent=self._workspace.actor.is_agent):
            return None
        if reading.problem:
            self._workspace.warn(reading.problem.code, str(reading.problem))
        self._origins[path] = (store.files, summary.name, data)
        status = store.succession.status(record)
        return record if status == record.status else record.replace(status=status)


def only_one(name: str, found: list[Record], records: StoredRecords) -> Record:
    """The one record that a name was meant for, or the reason why there is not exactly one."""
    if len(found) == 1:
        return found[0]
    shown = printable(masked_line(name, 80))
    if len({record.id for record in found}) > 1:
        choices = ", ".join(sorted(record.id for record in found)[:8])
        raise HoldfastError("AMBIGUOUS_ID", f"{shown} could be any of {choices}", "give more of the id.")
    if found:
        message = f"{' and '.join(sorted(record.path for record in found)[:8])} have the same id, {found[0].id}"
        raise HoldfastError("AMBIGUOUS_ID", message, "name one by its path, or give the copy an id of its own.")
    missing = f'no record is "{shown}"'
    if len(name) < SHORTEST_PREFIX:
        raise HoldfastError("NOT_FOUND", missing, f"give {SHORTEST_PREFIX} or more of an id's characters.")
    for problem in records.problems():
        if f"-{name.lower()}" in problem.path or name == problem.path:
            from holdfast.formats.record_rewrite import refusal_to_rewrite

            raise refusal_to_rewrite(problem)
    hint = "`holdfast list --status all` shows every id. The record may be on another branch."
    raise HoldfastError("NOT_FOUND", missing, f"{hint} A hub's hit is read by its citation.")


def _place(files: RecordFiles, record: Record) -> Place:
    if files.place is None:
        hint = "change it where it is kept, or add a record of your own."
        raise HoldfastError("READ_ONLY", f"{record.id} is in an attached store", hint)
    return files.place
