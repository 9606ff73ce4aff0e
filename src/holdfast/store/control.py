"""The control plane: sessions, the inbox, local records and the log, in git's common directory.

Where a sandbox makes that read-only, writes wait in the worktree's `.holdfast/pending/`, and reads include them.
"""

import os
from pathlib import Path

from holdfast.git.command import GitError, git, names
from holdfast.git.repository import Repository
from holdfast.model.limits import BATCH_BYTES
from holdfast.store.durable import is_temporary
from holdfast.store.places import files_below, is_link, read_file

PENDING = ".holdfast/pending"
LOCK = "lock"


class Control:
    """Reads the control plane. Writes go through a `Change`."""

    def __init__(self, git_dir: Path, repository: Repository | None) -> None:
        self.home = git_dir / "holdfast" / "memory"
        self.repository = repository
        self._pending: dict[str, Path] | None = None

    def files(self, folder: str) -> list[str]:
        """The files at any depth in a folder, as sorted paths from the control plane's root."""
        found = {f"{folder}/{name}" for name in files_below(self.home / folder)}
        found.update(name for name in self._pending_files() if name.startswith(folder + "/"))
        return sorted(name for name in found if not is_temporary(name.rpartition("/")[2]))

    def path(self, relative: str) -> Path:
        """Where a file is now: in `.git`, or in the pending folder. A missing file gets its path in `.git`."""
        waiting = self._pending_files().get(relative)
        return waiting if waiting and not (self.home / relative).exists() else self.home / relative

    def read(self, relative: str) -> bytes | None:
        """A file's bytes, or `None`. Only a saved change, which holds a whole batch, may be of any size."""
        limit = None if relative.startswith("changes/") else BATCH_BYTES
        data = read_file(self.path(relative), limit)
        # Another process may have moved it home since the pending folder was listed.
        return read_file(self.home / relative, limit) if data is None and self._pending_files() else data

    def pending_worktrees(self) -> list[Path]:
        """The worktrees that have a pending folder."""
        roots = self.repository.worktrees() if self.repository else []
        return [root for root in roots if os.path.isdir(root / PENDING)]

    def refresh(self) -> None:
        """Drop the cached list of pending files."""
        self._pending = None

    def _pending_files(self) -> dict[str, Path]:
        if self._pending is None:
            roots = self.pending_worktrees()
            self._pending = {name: root / PENDING / name for root in roots for name in untracked_pending(root)}
        return self._pending


def untracked_pending(worktree: Path) -> list[str]:
    """The files that were saved in a worktree's pending folder. Whatever a clone brought there is ignored."""
    tracked = tracked_pending(worktree)
    if tracked is None:
        return []
    return [name for name in files_below(worktree / PENDING) if name.lower() not in tracked]


def tracked_pending(worktree: Path) -> set[str] | None:
    """The names that git tracks in the pending folder, or `None` when the folder itself cannot be trusted."""
    if any(is_link(path) or os.path.lexists(path / ".git") for path in (worktree / ".holdfast", worktree / PENDING)):
        return None
    try:
        tracked = [name.lower() for name in names(git(worktree, "ls-files", "-z", "--", ":(icase).holdfast"))]
    except GitError:
        return None
    if ".holdfast" in tracked or PENDING in tracked:
        return None
    return {name.removeprefix(PENDING + "/") for name in tracked if name.startswith(PENDING + "/")}
