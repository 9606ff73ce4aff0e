"""An agent that was started in one worktree often works in another, which may even lie inside the first."""

import os

from holdfast.workspace import Workspace


def workspace_of(path: str, started_in: Workspace) -> Workspace:
    """The worktree of the same repository that holds a real path. Failing that, the one that the agent is in."""
    ours = started_in.found_repository
    folder = os.path.dirname(path)
    while ours and folder != os.fspath(ours.root) and folder != os.path.dirname(folder):
        if os.path.lexists(os.path.join(folder, ".git")):
            other = Workspace(folder, started_in.actor)
            is_ours = other.found_repository and other.found_repository.common_dir == ours.common_dir
            return other if is_ours else started_in
        folder = os.path.dirname(folder)
    return started_in
