"""The path that someone names for an import or an export."""

import os
from pathlib import Path

from holdfast.ops.workspace import Workspace


def real_path(workspace: Workspace, path: str) -> Path:
    """A path as typed, with its links resolved: whoever names a link means what it leads to."""
    return Path(os.path.realpath(workspace.cwd / os.path.expanduser(path)))


def is_in_memory(workspace: Workspace, path: Path) -> bool:
    """Whether a real path is in the project's store, the global store or the control plane."""
    roots = [store.root for store in workspace.stores() if store.scope != "attached"]
    return any(path.is_relative_to(root) for root in (*roots, workspace.control.home))
