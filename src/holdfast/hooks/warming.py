"""What a git hook does: index the new commit, so that the next reader need not."""

import os

from holdfast.model.actor import agent
from holdfast.search.maintenance import refresh
from holdfast.workspace import Workspace


def warm_index(cwd: str) -> None:
    """Index keywords, unless this is one of the many passing commits of a rebase."""
    workspace = Workspace(cwd, agent("git"))
    repository = workspace.repository
    if not any(os.path.exists(repository.git_dir / name) for name in ("rebase-merge", "rebase-apply")):
        refresh(workspace)
