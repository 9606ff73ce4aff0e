"""Copies of approved project records, kept until a commit holds them: `git clean` must not undo a review."""

from typing import TYPE_CHECKING, Annotated

from holdfast.git.objects import tree
from holdfast.model.records import Record
from holdfast.model.shape import Shape, Verbatim
from holdfast.model.text import decode
from holdfast.store.inbox import encoded, read_stored
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change

KEPT = "kept"


class KeptCopy(Shape):
    """A record's file, and its path in the worktree."""

    path: Annotated[str, Verbatim]
    text: Annotated[str, Verbatim]


def keep_copy(change: "Change", record: Record, data: bytes) -> None:
    """Keep a copy of a project record's file, without any secret that was typed into it."""
    from holdfast.model.secrets import mask_secrets

    _set(change, record.id, encoded(KeptCopy(record.path, mask_secrets(decode(data)))))


def refresh_copy(workspace: Workspace, change: "Change", record: Record, data: bytes) -> None:
    """Bring a record's copy up to date, if it has one."""
    if record.scope == "project" and not change.pending and workspace.control.path(_path(record.id)).exists():
        keep_copy(change, record, data)


def drop_copy(change: "Change", record_id: str) -> None:
    """Delete a record's copy, if it has one."""
    _set(change, record_id, None)


def drop_committed_copies(workspace: Workspace, change: "Change") -> None:
    """Delete the copies of the records that HEAD holds."""
    copies = {} if change.pending else kept_copies(workspace)
    if copies and (head := workspace.repository.head()):
        committed = tree(workspace.repository, head, workspace.settings.memory.dir)
        for record_id, copy in copies.items():
            if copy.path in committed:
                drop_copy(change, record_id)


def kept_copies(workspace: Workspace) -> dict[str, KeptCopy]:
    """Every copy, by record id."""
    return {
        path[len(KEPT) + 1 : -len(".json")]: copy
        for path in workspace.control.files(KEPT)
        if path.endswith(".json") and (copy := read_stored(workspace.control, path, KeptCopy, workspace.warn))
    }


def _set(change: "Change", record_id: str, data: bytes | None) -> None:
    before = change.read("control", _path(record_id))
    if before != data:
        change.write("control", _path(record_id), data, based_on=before)


def _path(record_id: str) -> str:
    return f"{KEPT}/{record_id}.json"
