"""The record files of one store: where they are, and what each holds."""

import os
import stat

from holdfast.formats.record_file import LARGEST_FILE, Problem, Reading, read_record
from holdfast.model.records import is_record_path
from holdfast.store.control import Control
from holdfast.store.places import Place, Store

LOCAL = "local"


class RecordFiles:
    """A store's records, each named by its path from the store's root. `place` is None where nothing may be written."""

    def __init__(self, store: Store, shown_root: str) -> None:
        self.scope: str = store.scope
        self.place: Place | None = None if store.scope == "attached" else store.scope
        self.root = store.root
        self.store = store
        self._prefix = f"{store.root}{os.sep}"
        self._folder = store.folder
        self._shown_root = shown_root
        self._parsed: dict[str, tuple[bytes, Reading]] = {}

    def names(self) -> list[str]:
        """Every record file, in no particular order."""
        return [name for name in self.store.names() if is_record_path(name)]

    def file(self, name: str) -> str:
        """Where a record's file is on the disk."""
        file = self._prefix + name
        return os.fspath(self.store.roots[-1] / name) if self.store.copies and not os.path.lexists(file) else file

    def shown(self, name: str) -> str:
        """A record's path as results give it."""
        return name if self._shown_root == "." else f"{self._shown_root}/{name}"

    def relative(self, name: str) -> str:
        """A record's path from its place, as a change takes it."""
        return f"{self._folder}/{name}" if self._folder else name

    def read(self, name: str) -> tuple[bytes | None, Reading]:
        """A file's bytes and what they hold. A file that cannot be read is a problem, not an error."""
        path = self.shown(name)
        try:
            data = _read_bounded(self.file(name))
        except OSError as error:
            return None, Reading(None, 1, Problem(path, 1, f"it cannot be read: {error.strerror}", "FILE_SKIPPED"))
        if data is None:
            return None, Reading(None)
        # A file with no summary yet is read for its summary, and then for its record.
        if name not in self._parsed or self._parsed[name][0] != data:
            self._parsed[name] = data, read_record(data, path, self.scope)
        return self._parsed[name]


class LocalRecordFiles(RecordFiles):
    """The records of scope `local`. They are in the control plane, so some may be waiting in a pending folder."""

    def __init__(self, control: Control, shown_root: str) -> None:
        super().__init__(Store("project", control.home, LOCAL), shown_root)
        self.scope = "local"
        self.place = "control"
        self._control = control

    def names(self) -> list[str]:
        return [name for path in self._control.files(LOCAL) if is_record_path(name := path.partition("/")[2])]

    def file(self, name: str) -> str:
        return os.fspath(self._control.path(self.relative(name)))


def _read_bounded(file: str) -> bytes | None:
    """A regular file's bytes. Of an oversized one, only enough to show that it is too large."""
    try:
        status = os.stat(file)
        if not stat.S_ISREG(status.st_mode):
            return None
        with open(file, "rb") as opened:
            return opened.read(LARGEST_FILE + 1 if status.st_size > LARGEST_FILE else -1)
    except (FileNotFoundError, NotADirectoryError):
        return None
