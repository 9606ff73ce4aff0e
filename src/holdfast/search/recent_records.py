"""The record files that are newer than the index, as far as a hook has time to look."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product, takewhile

from holdfast.model.records import is_record_path
from holdfast.store.places import Store, entries_below
from holdfast.store.stamps import SMALL_STORE, changed_at, changed_since

_MOST_RECORDS = 40
_MOST_SECONDS = 0.015

_Entry = tuple[str, "os.DirEntry[str]"]


def changed_folders(store: Store, since: int) -> list[str]:
    """The store's subfolders in which a file was added, removed or replaced since a moment, in nanoseconds."""
    return [name for _, name in _changed(_folders(store), since)]


def changed_records(store: Store, since: int) -> list[str]:
    """The latest few records to change since then, by path from the store's base."""
    deadline = time.process_time() + _MOST_SECONDS
    files = _all_if_few(store)
    if files is None:
        files = takewhile(lambda _: time.process_time() < deadline, _files(store, changed_folders(store, since)))
    found = sorted(_changed(files, since), reverse=True)
    return [f"{store.folder}/{name}".lstrip("/") for _, name in found if is_record_path(name)][:_MOST_RECORDS]


def _all_if_few(store: Store) -> Iterable[_Entry] | None:
    folders = list(_folders(store))
    for _, folder in folders:  # Counting is far quicker than walking, and settles it for most large stores.
        with suppress(OSError), os.scandir(folder) as entries:
            if next(islice(entries, SMALL_STORE, None), None):
                return None
    files = list(islice(_files(store, [name for name, _ in folders]), SMALL_STORE + 1))
    return files if len(files) <= SMALL_STORE else None


def _changed(entries: Iterable[_Entry], since: int) -> Iterator[tuple[int, str]]:
    for name, entry in entries:
        with suppress(OSError):
            if changed_since(status := entry.stat(follow_symlinks=False), since):
                yield changed_at(status), name


def _folders(store: Store) -> Iterator[_Entry]:
    for root in store.roots:
        with suppress(OSError), os.scandir(root) as entries:
            yield from ((one.name, one) for one in entries if one.is_dir(follow_symlinks=False) and one.name[0] != ".")


def _files(store: Store, folders: list[str]) -> Iterator[_Entry]:
    for root, folder in product(store.roots, dict.fromkeys(folders)):
        with suppress(OSError):
            yield from entries_below(root, folder + "/")
