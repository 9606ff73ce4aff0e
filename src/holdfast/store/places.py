"""Where the stores are, and reading paths without leaving their folder."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from holdfast.formats.payload import check_size
from holdfast.model.errors import HoldfastError
from holdfast.model.paths import inside
from holdfast.model.shape import Shape

Place = Literal["project", "global", "control"]
"""What a changed file's path is relative to: the worktree, the global store or the control plane."""


class Store(Shape):
    """A folder of records and core memory, at `base / folder`. Paths in results are relative to `base`."""

    scope: Literal["project", "global", "attached"]
    base: Path
    folder: str = ""
    label: str | None = None
    copies: Path | None = None
    """Stands in for `base` for the files that a sparse checkout leaves out."""

    @property
    def root(self) -> Path:
        """The store's own folder."""
        return self.base / self.folder

    @property
    def roots(self) -> list[Path]:
        """The folders that its files are read from. For a name that both have, the first counts."""
        return [self.root, self.copies / self.folder] if self.copies else [self.root]

    def names(self) -> list[str]:
        """Every file, by its path from the root, in no particular order."""
        return list(dict.fromkeys(name for root in self.roots for name in files_below(root)))

    def file(self, path: str) -> Path:
        """Where to read the file at a path from `base`. Links are refused."""
        found = safe_path(self.base, path)
        return safe_path(self.copies, path) if self.copies and not os.path.lexists(found) else found


def global_home() -> Path:
    """The global store: `$HOLDFAST_HOME`, or `holdfast` in the user's data folder."""
    if chosen := os.environ.get("HOLDFAST_HOME"):
        return Path(os.path.realpath(os.path.expanduser(chosen)))
    if sys.platform == "win32":
        data = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    else:
        usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser(usual)
    return Path(os.path.realpath(data), "holdfast")


def safe_path(base: Path, relative: str) -> Path:
    """The path below `base`. One that climbs out, enters `.git` or passes through a link is refused."""
    path = os.fspath(base)
    for name in inside(relative, relative[:200]).split("/"):
        path = os.path.join(path, name)
        if is_link(path):
            message = f"{os.path.relpath(path, base)} is a symbolic link, and Holdfast follows none"
            raise HoldfastError("NOT_PERMITTED", message, "replace the link with a real file or folder.")
    return Path(path)


def is_link(path: str | Path) -> bool:
    """Whether a path is a symbolic link or a Windows junction."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return False
    junction = getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", -1)
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == junction


def read_file(path: Path, limit: int | None = None) -> bytes | None:
    """A regular file's bytes, or `None` when there is no such file. One past the limit is refused unread."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return None
        if limit is not None:
            check_size(status.st_size, path.name, limit)
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def files_below(folder: Path) -> list[str]:
    """The regular files at any depth in a folder, relative to it. Links and `.git` are passed over."""
    return [name for name, _ in entries_below(folder)]


def entries_below(folder: Path, start: str = "") -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    """As `files_below`, each name with its entry. `start` limits it to a subfolder, and ends in `/`."""
    waiting = [start]
    while waiting:
        prefix = waiting.pop()
        try:
            with os.scandir(os.path.join(folder, prefix)) as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        yield prefix + entry.name, entry
                    elif entry.is_dir(follow_symlinks=False) and entry.name != ".git" and not is_link(entry.path):
                        waiting.append(f"{prefix}{entry.name}/")
        except (FileNotFoundError, NotADirectoryError):
            continue
