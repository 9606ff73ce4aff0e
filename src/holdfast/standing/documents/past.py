"""The files of the worktree, and those that its history had. What is learned from commits is cached."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from holdfast.anchors.cache import Cache
from holdfast.anchors.current import code_of
from holdfast.git import removals
from holdfast.git.code import merge_base
from holdfast.git.command import GitError
from holdfast.workspace import Workspace


class Past:
    """A repository that has a commit, for one call. A commit of None stands for the uncommitted work."""

    def __init__(self, workspace: Workspace, head: str) -> None:
        self.workspace, self.repository, self.head = workspace, workspace.repository, head
        self.tree = code_of(workspace).tree
        self.cache = Cache(workspace.cache_dir / "references")
        shallow = self.repository.common_dir / "shallow"
        # Deepening a clone changes its history, and not its HEAD.
        self.depth = str(shallow.stat().st_mtime_ns) if shallow.exists() else ""
        self._renames: dict[str | None, dict[str, str]] = {}

    def remembered(self, work: Callable[[], Any], *key: str) -> Any:
        """The JSON answer to a question about commits. It is None where a partial clone lacks the contents."""
        if (known := self.cache.get(self.depth, *key)) is None:
            try:
                known = [work()]
            except GitError:
                return None
            self.cache.put(known, self.depth, *key)
        return known[0]

    @cached_property
    def uncommitted(self) -> set[str]:
        """The files that differ from HEAD."""
        return removals.uncommitted_paths(self.repository)

    @cached_property
    def files(self) -> dict[str, None]:
        """The files that git tracks or would track, less those deleted from the disk."""
        return dict.fromkeys(path for path in self.tree.paths if path not in self.uncommitted or self._on_disk(path))

    @cached_property
    def present(self) -> dict[str, list[str]]:
        """The files and folders, by their last names."""
        return _by_name(_with_folders(self.files))

    @cached_property
    def removed(self) -> dict[str, str | None]:
        """The commit that last removed each file, oldest first. The file may have come back since."""
        key = ("deletions", self.depth, self.tree.name)
        base, known = self.cache.get(*key) or (None, {})
        if base != self.head:
            if base and merge_base(self.repository, base, self.head) != base:
                base, known = None, {}
            later = removals.deletions(self.repository, base, self.head)
            known = {path: commit for path, commit in known.items() if path not in later} | later
            self.cache.put([self.head, known], *key)
        deleted = sorted(path for path in self.uncommitted if path not in self.files)
        return {path: commit for path, commit in known.items() if path not in self.uncommitted} | dict.fromkeys(deleted)

    @cached_property
    def former(self) -> dict[str, list[str]]:
        """The removed files and their folders, by their last names."""
        return _by_name(_with_folders(self.removed))

    def exists(self, path: str) -> bool:
        """Whether a file or folder is there, even an ignored file. A folder of nothing but ignored files is not."""
        if path in self.present.get(path.rpartition("/")[2], ()):
            return True
        return self._on_disk(path) and not os.path.isdir(self.repository.root / path)

    def renames(self, commit: str | None) -> dict[str, str]:
        """The new path of each file that a commit renamed."""
        if commit not in self._renames:
            self._renames[commit] = (
                self.remembered(lambda: removals.renames(self.repository, commit), "renames", commit)
                if commit
                else removals.renames(self.repository, None)
            )
        return self._renames[commit]

    def _on_disk(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.repository.root, path))


def _with_folders(files: dict[str, Any]) -> list[str]:
    folders: set[str] = set()
    for path in files:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return [*files, *sorted(folders)]


def _by_name(paths: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(path.rpartition("/")[2], []).append(path)
    return found
