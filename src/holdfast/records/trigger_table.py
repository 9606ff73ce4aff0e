"""A cached table of what brings each record of a store to an agent. Hooks ask it at every command.

It needs no search index, so a guard holds in a fresh clone and straight after a pull. It only names files: whoever
shows a record reads it again.
"""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from holdfast.model.version import VERSION
from holdfast.store.conversations import fallback_folder, file_name, private_folder
from holdfast.store.places import Store, is_link
from holdfast.store.stamps import SMALL_STORE, changed_since, stamp

Column = Literal["commands", "errors", "quotes", "places", "retires"]
_COLUMNS: tuple[Column, ...] = get_args(Column)
_FORMAT = f"{VERSION} 2"  # Raise the number when a record is to give other keys.
_FOLDER = "triggers"
_HOOK_SECONDS = 1.5


class TriggerTable:
    """The table of one store, as its files are now. Its file has a line of JSON for each column."""

    def __init__(self, store: Store, cache_dir: Path, *, seconds: float = _HOOK_SECONDS) -> None:
        self.store, self._cache_dir, self._seconds = store, cache_dir, seconds
        self._root = os.fspath(store.root)
        self.unread = 0
        """The files that there was no time to read. The next use goes on with them."""

    def column(self, name: Column) -> dict[str, list[str]]:
        """Each key, such as a command, with the files that have it, by path from the store's root."""
        found: dict[str, list[str]] = json.loads(self._lines[1 + _COLUMNS.index(name)]) if self._lines else {}
        return found

    @cached_property
    def _file(self) -> Path:
        folder = self._cache_dir
        if os.path.isdir(folder) and not os.access(folder, os.W_OK):  # The whole host runs in a sandbox.
            folder = private_folder(fallback_folder(folder))
        return folder / _FOLDER / file_name(self._root)

    @cached_property
    def _lines(self) -> list[bytes]:
        if not os.path.isdir(self._root):
            return []
        known = {}
        with suppress(OSError), open(self._file, "rb") as file:
            saved = [_checked(file.readline()) for _ in range(1 + len(_COLUMNS))]
            if all(saved) and not self._has_changed(*json.loads(saved[0])):
                return saved
            # The last line has each file's stamp and keys. It is the longest by far.
            known = json.loads(_checked(file.readline()) or "{}")
        return self._rebuilt(known)

    def _has_changed(self, since: int, watched: list[str], is_large: bool) -> bool:
        try:
            if any(changed_since(os.lstat(f"{self._root}/{name}"), since) for name in watched):
                return True
        except OSError:
            return True
        # In a large store, an edit in place is found once a search has indexed it.
        with suppress(OSError), os.scandir(self._cache_dir) as cache:
            index = (entry.stat() for entry in cache if is_large and entry.name.endswith((".sqlite", "-wal")))
            return any(status.st_size and changed_since(status, since) for status in index)
        return False

    def _rebuilt(self, known: dict[str, list[Any]]) -> list[bytes]:
        from holdfast.records.trigger_keys import read_keys

        now, folders, stamps = time.time_ns(), [""], {}
        for name, status in self._walk(folders):
            stamps[name] = "" if changed_since(status, now) else stamp(status)
        rows = {name: known[name] for name, new in stamps.items() if new and name in known and known[name][0] == new}
        for name, keys in read_keys(self.store, [name for name in stamps if name not in rows], self._seconds):
            rows[name] = [stamps[name], keys]
        self.unread = len(stamps) - len(rows)
        columns: dict[str, dict[str, list[str]]] = {name: {} for name in _COLUMNS}
        for name in sorted(rows):
            for column, key in rows[name][1]:
                columns[column].setdefault(key, []).append(name)
        is_large = len(stamps) > SMALL_STORE
        watch = [0 if self.unread else now, folders if is_large else [*folders, *stamps], is_large]
        lines = [json.dumps(part).encode() for part in (watch, *columns.values(), rows)]
        if stamps or known:
            self._save(lines)
        return lines

    def _walk(self, folders: list[str]) -> Iterator[tuple[str, os.stat_result]]:
        """The record files. `folders` grows by each folder found, an empty one too."""
        from holdfast.model.records import is_record_path

        for folder in folders:
            with suppress(OSError), os.scandir(f"{self._root}/{folder}") as entries:
                for entry in entries:
                    name = folder + entry.name
                    if entry.is_file(follow_symlinks=False) and is_record_path(name):
                        with suppress(OSError):
                            yield name, entry.stat(follow_symlinks=False)
                    elif entry.is_dir(follow_symlinks=False) and entry.name[0] != "." and not is_link(entry.path):
                        folders.append(name + "/")

    def _save(self, lines: list[bytes]) -> None:
        # A torn file fails its checksum, which only costs time.
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(b"".join(b"%s\t%s\n" % (_seal(line), line) for line in lines))


def _seal(line: bytes) -> bytes:
    return f"{_FORMAT} {zlib.crc32(line)}".encode()


def _checked(sealed: bytes) -> bytes:
    seal, _, line = sealed.rstrip(b"\n").partition(b"\t")
    return line if seal == _seal(line) else b""


def drop_trigger_tables(cache_dir: Path) -> None:
    """Delete the tables, which hold parts of records' text."""
    for file in [*cache_dir.glob(f"{_FOLDER}/*"), *fallback_folder(cache_dir).glob(f"{_FOLDER}/*")]:
        with suppress(OSError):
            file.unlink()
