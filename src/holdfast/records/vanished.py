"""Approved records whose file was lost before a commit held it."""

from holdfast.formats.record_file import read_record
from holdfast.git.history import paths_ever_committed
from holdfast.model.access import may_know
from holdfast.model.records import Record
from holdfast.records.catalog import StoredRecords
from holdfast.records.kept import kept_copies
from holdfast.workspace import Workspace


def vanished_files(workspace: Workspace) -> list[tuple[Record, bytes]]:
    """The approved records that are in no worktree and no commit, each with the content of its file."""
    roots = workspace.found_repository.worktrees() if workspace.found_repository else []
    records = StoredRecords(workspace)
    missing = [
        (record, copy.text.encode())
        for record_id, copy in kept_copies(workspace).items()
        if not any((root / copy.path).exists() for root in roots)
        and not records.with_id(record_id)
        and (record := read_record(copy.text, copy.path).record)
        and may_know(record, is_agent=workspace.actor.is_agent)
    ]
    if not missing:
        return []
    committed = paths_ever_committed(workspace.repository, [record.path for record, _ in missing])
    return [(record, data) for record, data in missing if record.path not in committed]
