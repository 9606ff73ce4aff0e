"""What a git hook does."""

import os

from holdfast.model.actor import agent
from holdfast.search.maintenance import refresh
from holdfast.workspace import Workspace


def index_commit(cwd: str) -> None:
    """Index the new commit by keyword, except during a rebase."""
    workspace = Workspace(cwd, agent("git"))
    repository = workspace.repository
    if not any(os.path.exists(repository.git_dir / name) for name in ("rebase-merge", "rebase-apply")):
        refresh(workspace)
