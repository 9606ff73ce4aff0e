"""The record files that are newer than the index, as far as a hook has time to look."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile

from holdfast.model.records import is_record_path
from holdfast.store.places import Store
from holdfast.store.stamps import changed_at, changed_since

_MOST_RECORDS = 40
# An edit in place shows only in the file's own status. A hook cannot afford to read that of many more files.
_ALWAYS_CHECKED = 1_000
_SECONDS_FOR_CHANGED_FOLDERS = 0.015

_File = tuple[str, os.stat_result]


def changed_folders(store: Store, since: int) -> list[str]:
    """The store's subfolders in which a file was added, removed or replaced since a moment, in nanoseconds."""
    return [name for name, status in _folders(store) if changed_since(status, since)]


def changed_records(store: Store, since: int) -> list[str]:
    """The latest few records to change since then, by path from the store's base. A large store is checked in part."""
    deadline = time.process_time() + _SECONDS_FOR_CHANGED_FOLDERS
    # The latest folders first, since that is where people are working.
    folders = sorted(_folders(store), key=lambda folder: -changed_at(folder[1]))
    likely = _files(store, [name for name, status in folders if changed_since(status, since)])
    others = _files(store, [name for name, status in folders if not changed_since(status, since)])
    checked = chain(
        islice(chain(likely, others), _ALWAYS_CHECKED), takewhile(lambda _: time.process_time() < deadline, likely)
    )
    found = [(changed_at(status), name) for name, status in checked if changed_since(status, since)]
    names = (name for _, name in sorted(found, reverse=True) if is_record_path(name))
    return [f"{store.folder}/{name}".lstrip("/") for name in islice(names, _MOST_RECORDS)]


def _folders(store: Store) -> Iterator[_File]:
    with suppress(OSError), os.scandir(store.root) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and entry.name[0] != ".":
                yield entry.name, entry.stat(follow_symlinks=False)


def _files(store: Store, folders: list[str]) -> Iterator[_File]:
    for folder in folders:
        with suppress(OSError), os.scandir(store.root / folder) as entries:
            for entry in entries:
                try:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}/{entry.name}")
                    else:
                        yield f"{folder}/{entry.name}", entry.stat(follow_symlinks=False)
                except OSError:
                    continue
