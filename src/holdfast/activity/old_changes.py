"""Expire the copies that `undo` keeps."""

from holdfast.store import durable
from holdfast.store.journal import CHANGES
from holdfast.workspace import Workspace


def drop_old_changes(workspace: Workspace, before: float) -> list[int]:
    """Delete the saved changes from before a moment, and return the size of each."""
    home = workspace.control.home
    if not home.exists():
        return []
    with workspace.writing("gc") as change:
        if change.pending:
            return []
        saved = ((path, path.stat()) for path in (home / CHANGES).glob("*.json"))
        old = {path: status.st_size for path, status in saved if status.st_mtime < before}
        if not change.dry_run:
            durable.write_all((path, None) for path in old)
            durable.remove_leftovers(home)
    return list(old.values())
