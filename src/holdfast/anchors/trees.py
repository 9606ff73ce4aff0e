"""The files that anchors are checked against: those of the worktree, or those of one commit."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property

from holdfast.anchors.file import File
from holdfast.anchors.file_types import language_of
from holdfast.git import code, objects
from holdfast.git.repository import Repository
from holdfast.model.anchors import Target
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import MIB, size_text
from holdfast.model.paths import Globs
from holdfast.store.places import read_file, safe_path
from holdfast.store.stamps import exact_stamp

FILE_BYTES = 32 * MIB
BATCH = 64

_REMEMBERED = 4 * BATCH


class Tree(ABC):
    """Files by path. The last few hundred are remembered with their outlines, so a tree serves one call."""

    def __init__(self, repository: Repository, name: str) -> None:
        self.repository = repository
        self.name = name
        self._files: dict[str, File | None] = {}

    @property
    @abstractmethod
    def paths(self) -> Iterable[str]:
        """The files that git tracks or would track."""

    @abstractmethod
    def stamp(self, path: str) -> str | None:
        """Text that changes whenever a file does; None when it is not there."""

    @abstractmethod
    def _read(self, path: str) -> bytes | None: ...

    def file(self, path: str) -> File | None:
        """A file, or None when there is none. Raises when there may be one that cannot or must not be read."""
        if path in self._files:
            return self._remember(path, self._files.pop(path))
        data = self._read(path)
        return self._remember(path, None if data is None else File(path, data))

    def readable(self, path: str) -> File | None:
        """A file, or None for whatever reason."""
        try:
            return self.file(path)
        except (HoldfastError, OSError):
            return None

    def expect(self, paths: list[str]) -> None:  # noqa: B027
        """Say that up to BATCH files are about to be read."""

    def is_tracked(self, path: str) -> bool:
        """Whether git has a file, at least in its index."""
        return True

    def is_unmerged(self, path: str) -> bool:
        """Whether git is waiting for a conflict in a file to be resolved."""
        return False

    def holds(self, target: Target) -> bool:
        """Whether any file is in a folder, or matches a glob."""
        covers = Globs([target.path]).matches if target.is_pattern else target.covers
        return any(covers(path) and self.stamp(path) for path in self.paths) or target.path.rstrip("/") in self._modules

    def _remember(self, path: str, file: File | None) -> File | None:
        if len(self._files) >= _REMEMBERED:
            del self._files[next(iter(self._files))]
        self._files[path] = file
        return file

    @cached_property
    def _modules(self) -> list[str]:
        return code.submodule_paths(self.repository)

    def module_of(self, path: str) -> str | None:
        """The submodule that a path is in, if that submodule's files are not in this tree."""
        return next((module for module in self._modules if path.startswith(module + "/")), None)


class CommitTree(Tree):
    """The files of a commit."""

    def __init__(self, repository: Repository, commit: str) -> None:
        super().__init__(repository, "commit")
        self._commit = commit

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return objects.tree(self.repository, self._commit)

    @property
    def paths(self) -> Iterable[str]:
        return self._blobs

    def stamp(self, path: str) -> str | None:
        return self._blobs.get(path)

    def expect(self, paths: list[str]) -> None:
        wanted = {path: self._blobs[path] for path in paths if path in self._blobs and path not in self._files}
        contents = dict(objects.blobs(self.repository, set(wanted.values()), FILE_BYTES)) if wanted else {}
        for path, blob in wanted.items():
            if blob in contents:
                self._remember(path, File(path, contents[blob]))

    def _read(self, path: str) -> bytes | None:
        if path not in self._blobs:
            return None
        for _, data in objects.blobs(self.repository, [self._blobs[path]], FILE_BYTES):
            return data
        message = f"{path} is larger than {size_text(FILE_BYTES)}, or this clone lacks its content"
        raise HoldfastError("IO_ERROR", message, "check it in the worktree.")


class Worktree(Tree):
    """The files on disk, in submodules too. No link is followed. What a sparse checkout omits is read from HEAD."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository, os.fspath(repository.root))

    @cached_property
    def paths(self) -> Iterable[str]:
        return dict.fromkeys(self._in_each_checkout(code.worktree_paths))

    def paths_with_word(self, word: str) -> list[str]:
        """The text files that hold a word."""
        return self._in_each_checkout(lambda repository: code.paths_with_word(repository, word))

    def is_tracked(self, path: str) -> bool:
        return bool(self._stages(path))

    def is_unmerged(self, path: str) -> bool:
        return any(self._stages(path))

    @cached_property
    def _modules(self) -> list[str]:
        return self._in_each_checkout(code.submodule_paths)

    @cached_property
    def _checkouts(self) -> dict[str, Repository]:
        """The repository and its submodules, by the prefix of their paths."""
        modules = code.checked_out_modules(self.repository)
        return {"": self.repository} | {folder + "/": module for folder, module in modules.items()}

    def _in_each_checkout(self, listing: Callable[[Repository], list[str]]) -> list[str]:
        return [prefix + path for prefix, repository in self._checkouts.items() for path in listing(repository)]

    def _stages(self, path: str) -> set[int]:
        prefix = max(filter(path.startswith, self._checkouts), key=len)
        return code.index_stages(self._checkouts[prefix], path.removeprefix(prefix))

    def stamp(self, path: str) -> str | None:
        file = f"{self.name}/{path}"
        try:
            return exact_stamp(file, os.lstat(file), time.time_ns())
        except (OSError, ValueError):
            return self._head.stamp(path) if path in self._sparse else None

    def holds(self, target: Target) -> bool:
        return self._has_file_in(target) or super().holds(target)

    def module_of(self, path: str) -> str | None:
        absent = (module for module in self._modules if module + "/" not in self._checkouts)
        return next((module for module in absent if path.startswith(module + "/")), None)

    def _has_file_in(self, folder: Target) -> bool:
        """Whether a folder plainly has code in it, which spares running git. Other files may be leftovers."""
        if folder.path == "./":
            return True
        try:
            with os.scandir(safe_path(self.repository.root, folder.path)) as entries:
                return any(
                    entry.is_file(follow_symlinks=False) and language_of(entry.name) is not None for entry in entries
                )
        except (OSError, ValueError):
            return False

    def _read(self, path: str) -> bytes | None:
        data = read_file(safe_path(self.repository.root, path), FILE_BYTES)
        return self._head._read(path) if data is None and path in self._sparse else data

    @cached_property
    def _sparse(self) -> set[str]:
        return code.sparse_paths(self.repository)

    @cached_property
    def _head(self) -> CommitTree:
        return CommitTree(self.repository, "HEAD")
