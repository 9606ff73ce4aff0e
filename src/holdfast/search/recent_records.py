"""Record files that are newer than the index, told from their folders' times. Hooks can afford no more."""

import os
import time
from collections.abc import Iterator

from holdfast.model.records import is_record_path
from holdfast.store.places import Store

_MOST_FILES = 40
_MOST_SECONDS = 0.015


def changed_folders(store: Store, since: int) -> list[str]:
    """The store's subfolders in which a file has come, gone or been replaced since a moment, in nanoseconds."""
    try:
        with os.scandir(store.root) as entries:
            folders = [entry for entry in entries if entry.is_dir(follow_symlinks=False) and entry.name[0] != "."]
            return [folder.name for folder in folders if _changed_at(folder) >= since]
    except OSError:
        return []


def changed_records(store: Store, since: int) -> list[str]:
    """The latest few records to change since then, by path from the store's base. A huge folder is seen in part."""
    deadline = time.process_time() + _MOST_SECONDS
    found = []
    for count, (name, entry) in enumerate(_files(store, changed_folders(store, since))):
        try:
            if (changed := _changed_at(entry)) >= since and is_record_path(name):
                found.append((changed, f"{store.folder}/{name}".lstrip("/")))
        except OSError:
            continue
        if count % 500 == 499 and time.process_time() > deadline:
            break
    return [path for _, path in sorted(found, reverse=True)[:_MOST_FILES]]


def _files(store: Store, folders: list[str]) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(store.root / folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}/{entry.name}")
                    else:
                        yield f"{folder}/{entry.name}", entry
        except OSError:
            continue


def _changed_at(entry: "os.DirEntry[str]") -> int:
    """When a file last changed, even if its modification time was then set back."""
    status = entry.stat(follow_symlinks=False)
    return max(status.st_mtime_ns, status.st_ctime_ns)
