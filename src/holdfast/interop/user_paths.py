"""The path that someone names for an import or an export."""

import os
from pathlib import Path

from holdfast.model.errors import HoldfastError
from holdfast.store.places import is_link
from holdfast.workspace import Workspace


def real_path(workspace: Workspace, path: str) -> Path:
    """Where a path that the user typed leads. A link out of the worktree may be a clone's doing, and is refused."""
    root = workspace.found_repository.root if workspace.found_repository else None
    reached = workspace.cwd
    for name in Path(os.path.expanduser(path)).parts:
        step = reached / name
        was_inside, reached = root and reached.is_relative_to(root), Path(os.path.realpath(step))
        if root and was_inside and is_link(step) and not reached.is_relative_to(root):
            message = f"{workspace.shown(step)} is a symbolic link that leads out of the worktree"
            raise HoldfastError("NOT_PERMITTED", message, "if you mean the place that it leads to, name that.")
    return reached


def is_in_memory(workspace: Workspace, path: Path) -> bool:
    """Whether a real path is in the project's store, the global store or the control plane."""
    roots = [store.root for store in workspace.stores() if store.scope != "attached"]
    return any(path.is_relative_to(root) for root in (*roots, workspace.control.home))
