"""Copies of approved project records, kept until a commit holds them: `git clean` must not undo a review."""

from typing import TYPE_CHECKING, Annotated

from holdfast.git.objects import tree
from holdfast.model.record_file import read_record
from holdfast.model.records import Record
from holdfast.model.shape import Shape, Verbatim
from holdfast.model.text import decode
from holdfast.ops.records.stored import StoredRecords
from holdfast.ops.workspace import Workspace
from holdfast.store.inbox import encoded, read_stored

if TYPE_CHECKING:
    from holdfast.store.changes import Change

KEPT = "kept"


class Copy(Shape):
    """A record's file, and its path in the worktree."""

    path: Annotated[str, Verbatim]
    text: Annotated[str, Verbatim]


def keep_copy(change: "Change", record: Record, data: bytes) -> None:
    """Keep a copy of a project record's file."""
    _set(change, record.id, encoded(Copy(record.path, decode(data))))


def refresh_copy(workspace: Workspace, change: "Change", record: Record, data: bytes) -> None:
    """Bring a record's copy up to date, if it has one."""
    if record.scope == "project" and not change.pending and workspace.control.path(_path(record.id)).exists():
        keep_copy(change, record, data)


def drop_copy(change: "Change", record_id: str) -> None:
    """Delete a record's copy, if it has one."""
    _set(change, record_id, None)


def drop_committed_copies(workspace: Workspace, change: "Change") -> None:
    """Delete the copies of the records that HEAD holds."""
    copies = {} if change.pending else _copies(workspace)
    if copies and (head := workspace.repository.head()):
        committed = tree(workspace.repository, head, workspace.settings.memory.dir)
        for record_id, copy in copies.items():
            if copy.path in committed:
                drop_copy(change, record_id)


def vanished(workspace: Workspace) -> list[Record]:
    """The approved records that are in no worktree and no commit."""
    return [record for record, _ in vanished_files(workspace)]


def vanished_files(workspace: Workspace) -> list[tuple[Record, bytes]]:
    """Each vanished record, with the content of its file."""
    roots = workspace.found_repository.worktrees() if workspace.found_repository else []
    records = StoredRecords(workspace)
    missing = [
        (record, copy.text.encode())
        for record_id, copy in _copies(workspace).items()
        if not any((root / copy.path).exists() for root in roots)
        and not records.with_id(record_id)
        and (record := read_record(copy.text, copy.path).record)
        and not (workspace.actor.is_agent and record.access == "human")
    ]
    if not missing:
        return []
    from holdfast.git.past import paths_ever_committed

    committed = paths_ever_committed(workspace.repository, [record.path for record, _ in missing])
    return [(record, data) for record, data in missing if record.path not in committed]


def _copies(workspace: Workspace) -> dict[str, Copy]:
    return {
        path[len(KEPT) + 1 : -len(".json")]: copy
        for path in workspace.control.files(KEPT)
        if path.endswith(".json") and (copy := read_stored(workspace.control, path, Copy, workspace.warn))
    }


def _set(change: "Change", record_id: str, data: bytes | None) -> None:
    before = change.read("control", _path(record_id))
    if before != data:
        change.write("control", _path(record_id), data, based_on=before)


def _path(record_id: str) -> str:
    return f"{KEPT}/{record_id}.json"
