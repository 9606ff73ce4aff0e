"""The one way that a file is written: to a temporary name, flushed to the disk, then renamed."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_TEMPORARY = ".holdfast-{}.tmp"
_BINARY = getattr(os, "O_BINARY", 0)


def write(path: Path, data: bytes | None) -> None:
    """Give a file this content, or delete it for `None`. A crash leaves the old file or the new, never a mix."""
    write_all([(path, data)])


def write_all(files: Iterable[tuple[Path, bytes | None]]) -> None:
    """`write` each file in order, flushing each folder once."""
    folders: dict[Path, None] = {}
    for path, data in files:
        if data is None:
            if not os.path.lexists(path):
                continue
            os.unlink(path)
        else:
            if path.parent not in folders:
                make_folder(path.parent)
            _replace(path, data)
        folders[path.parent] = None
    for folder in folders:
        _flush_folder(folder)


def move(source: Path, target: Path) -> None:
    """Rename a file within one file system."""
    make_folder(target.parent)
    _rename(source, target)
    _flush_folder(target.parent)
    _flush_folder(source.parent)


def append_line(path: Path, line: bytes) -> None:
    """Add a line to a log. A line that a crash cut short does not spoil the next one."""
    make_folder(path.parent)
    with open(path, "a+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else b"\n" + line
        file.write(line + b"\n")
        file.flush()
        os.fsync(file.fileno())


def make_folder(folder: Path) -> None:
    """Make a folder and those above it."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _flush_folder(folder.parent)


def remove_leftovers(folder: Path) -> None:
    """Delete the temporary files that a killed writer left in a folder."""
    for leftover in folder.glob(_TEMPORARY.format("*")):
        leftover.unlink(missing_ok=True)


def is_temporary(name: str) -> bool:
    """Whether a file name belongs to a write that is under way, or was killed."""
    return name.startswith(".holdfast-") and name.endswith(".tmp")


def _replace(path: Path, data: bytes) -> None:
    temporary = path.with_name(_TEMPORARY.format(os.urandom(6).hex()))
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o666), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(temporary, path.stat().st_mode & 0o777)
        _rename(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError):
            error.filename = os.fspath(path)
        raise


def _rename(source: Path, target: Path) -> None:
    # Windows refuses to replace a file while a reader or a virus scanner has it open.
    for pause in (0.01, 0.05, 0.2, 0.5) if os.name == "nt" else ():
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(pause)
    return os.replace(source, target)


def _flush_folder(folder: Path) -> None:
    if os.name == "nt":  # It cannot open a folder, and its file system journals the rename.
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network and container file systems refuse this for folders.
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
