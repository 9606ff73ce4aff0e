"""Start `git status` while the rest of a search loads. This module imports little, so that it can run first."""

from contextlib import AbstractContextManager, nullcontext

from holdfast.git.status import asking_early
from holdfast.index.selection import Selection
from holdfast.workspace import Workspace


def looking_ahead(workspace: Workspace) -> AbstractContextManager[None]:
    """Within the block, which must only read, one `git status` serves everything."""
    if workspace.found_repository is None:
        return nullcontext()
    return asking_early(workspace.found_repository, selection_of(workspace).suffixes)


def selection_of(workspace: Workspace) -> Selection:
    """Which of this repository's files are searched."""
    return Selection(workspace.settings.search, workspace.store_folder or "")
