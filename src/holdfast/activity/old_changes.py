"""Expire the copies that `undo` keeps."""

from holdfast.model.errors import HoldfastError
from holdfast.model.secrets import find_secrets
from holdfast.store import durable
from holdfast.store.journal import CHANGES, read_change
from holdfast.workspace import Workspace


def drop_old_changes(workspace: Workspace, before: float) -> list[int]:
    """Delete the saved changes from before a moment, and any that holds a secret. Return the size of each."""
    home = workspace.control.home
    if not home.exists():
        return []
    with workspace.writing("gc") as change:
        if change.pending:
            return []
        saved = ((path, path.stat()) for path in (home / CHANGES).glob("*.json"))
        old = {
            path: status.st_size
            for path, status in saved
            if status.st_mtime < before or _has_secret(workspace, path.stem)
        }
        if not change.dry_run:
            durable.write_all((path, None) for path in old)
            durable.remove_leftovers(home)
    return list(old.values())


def _has_secret(workspace: Workspace, change_id: str) -> bool:
    """Earlier versions saved the change that took a secret out."""
    try:
        intent = read_change(workspace.control, change_id)
    except HoldfastError:
        return False
    return any(
        find_secrets(edit.before or "") for edit in (intent.edits if intent else ()) if edit.path.endswith(".md")
    )
