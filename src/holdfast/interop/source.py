"""A folder that is being imported. Links in it are not followed, and its size is checked before it is read."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from holdfast.formats.payload import check_size
from holdfast.interop.import_batch import ImportBatch
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES, NESTING
from holdfast.store.places import is_link, read_file, safe_path

MOST_ITEMS = 100_000


class SourceFolder:
    """Every name is a path from `root`, written with `/`."""

    def __init__(self, root: Path, batch: ImportBatch) -> None:
        self.root = batch.root = root
        self._omissions = batch.omissions
        self._bytes = 0
        self._entries = 0

    def names(
        self, folder: str, suffix: str | tuple[str, ...], leave: Callable[[str], bool] = lambda _name: False
    ) -> list[str]:
        """The files with a suffix, at any depth. Other files are listed as skipped, unless hidden or in `leave`."""
        found = []
        for name, entry in self._walk(folder):
            if leave(name):
                continue
            if is_link(entry.path):
                self._omissions.add(name, "it is a symbolic link, and Holdfast follows none", "NOT_PERMITTED")
            elif not entry.is_file(follow_symlinks=False) or not name.lower().endswith(suffix):
                self._omissions.add(name, f"it is not a {suffix if isinstance(suffix, str) else suffix[0]} file")
            else:
                self._bytes += entry.stat(follow_symlinks=False).st_size
                check_size(self._bytes, "the source", BATCH_BYTES)
                found.append(name)
        return sorted(found)

    def read(self, name: str, limit: int) -> bytes | None:
        """A file's bytes, or `None` when there is no such file."""
        return read_file(safe_path(self.root, name), limit)

    def modified(self, name: str) -> float:
        """When a file last changed, in seconds since the epoch."""
        return os.lstat(self.root / name).st_mtime

    def _walk(self, top: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
        waiting = [(top, 0)]
        while waiting:
            folder, depth = waiting.pop()
            if depth > NESTING:
                message = f"the source nests more than {NESTING} folders deep"
                raise HoldfastError("LIMIT_EXCEEDED", message, "name the folder that holds the memory itself.")
            for entry in self._visible_entries(folder):
                name = f"{folder}/{entry.name}" if folder else entry.name
                if entry.is_dir(follow_symlinks=False) and not is_link(entry.path):
                    waiting.append((name, depth + 1))
                else:
                    yield name, entry

    def _visible_entries(self, folder: str) -> list[os.DirEntry[str]]:
        entries: list[os.DirEntry[str]] = []
        with self._omissions.trying(folder or "."):
            path = safe_path(self.root, folder) if folder else self.root
            if os.path.lexists(path):
                with os.scandir(path) as listing:
                    entries = [entry for entry in listing if not entry.name.startswith(".")]
        self._entries += len(entries)
        check_count(self._entries)
        return sorted(entries, key=lambda entry: entry.name)


def check_count(items: int) -> None:
    """Refuse a source with more files or entries than one change should hold."""
    if items > MOST_ITEMS:
        raise HoldfastError("LIMIT_EXCEEDED", f"the source has more than {MOST_ITEMS:,} items", "split it.")
