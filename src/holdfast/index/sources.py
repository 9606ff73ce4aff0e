"""What a search covers: a commit, and the files that must be read from the disk instead."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from holdfast.git.repository import Repository
from holdfast.git.status import differences
from holdfast.index.contents import store_name
from holdfast.index.selection import Role, Selection, role_in_store
from holdfast.store.places import Store, files_below, is_link
from holdfast.store.stamps import exact_stamp


class DiskFile(NamedTuple):
    """A file on disk, at `base / path`. Its `stamp` changes when it does, and is empty when there is no such file."""

    store: str
    base: Path
    path: str
    role: Role
    stamp: str


class Sources:
    """A commit, the rules that select its files, and the files that are uncommitted or in other stores."""

    def __init__(self, repository: Repository | None, commit: str | None, selection: Selection) -> None:
        self.repository = repository
        self.commit = commit
        self.selection = selection
        self.started = time.time_ns()
        self.on_disk: list[DiskFile] = []
        self.overlaid = self.dirty = False

    @cached_property
    def key(self) -> str:
        """Equal for sources that give the same corpus."""
        files = [(file.store, file.path, file.stamp) for file in self.on_disk]
        return sha256(ascii((self.commit, self.selection, files)).encode()).hexdigest()[:32]

    def overlay(self, stores: Sequence[Store]) -> None:
        """Add what is uncommitted in the worktree, and the stores outside it."""
        self.overlaid = True
        if self.repository:
            root = self.repository.root
            found = differences(self.repository, self.selection.suffixes)
            self.dirty, self.started = bool(found.changed), min(self.started, found.asked)
            unlisted = [*found.ignored, *self._inner_repositories(self.repository, found.changed)]
            for path in sorted({*found.changed, *self._memory_in(root, unlisted)}):
                if role := self.selection.role(path):
                    self.on_disk.append(DiskFile("project", root, path, role, self._stamp(root, path)))
        for store in stores:
            label = store_name(store)
            for name in sorted(files_below(store.root)) if store.scope != "project" else ():
                if role := role_in_store(name):
                    path = f"{store.folder}/{name}".lstrip("/")
                    self.on_disk.append(DiskFile(label, store.base, path, role, self._stamp(store.base, path)))

    def _inner_repositories(self, repository: Repository, changed: list[str]) -> list[str]:
        """The submodules and other repositories that may hold records. Git lists none of their files."""
        parts = self.selection.folder.split("/")
        above = ("/".join(parts[: depth + 1]) for depth in range(len(parts)))
        found = [path for path in above if path and os.path.lexists(f"{repository.root}/{path}/.git")]
        found += [path for path in repository.modules_around(self.selection.folder) if ".." not in path.split("/")]
        return [*(path + "/" for path in found), *(path for path in changed if path.endswith("/"))]

    def _memory_in(self, root: Path, unlisted: list[str]) -> Iterator[str]:
        """A team may tell git to ignore its records, or keep them in another repository. They are still records."""
        folder = self.selection.folder + "/"
        for path in unlisted:
            if path.endswith("/") and (path.startswith(folder) or folder.startswith(path)):
                inner = max(path, folder, key=len)
                if not any(is_link(root / above) for above in (Path(inner), *Path(inner).parents[:-1])):
                    yield from (inner + name for name in files_below(root / inner))
            elif path.startswith(folder):
                yield path

    def _stamp(self, base: Path, path: str) -> str:
        file = f"{base}/{path}"
        try:
            status = os.lstat(file)
            return exact_stamp(file, status, self.started) if stat.S_ISREG(status.st_mode) else ""
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError as error:
            return f"error {error.errno}"
