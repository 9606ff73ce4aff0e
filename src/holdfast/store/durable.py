"""The one way that a file is written: to a temporary name, flushed to the disk, then renamed."""

import os
import sys
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_TEMPORARY = ".holdfast-"
_BINARY = getattr(os, "O_BINARY", 0)


def write(path: Path, data: bytes | None, *, executable: bool = False) -> None:
    """Give a file this content, or delete it for `None`. A crash leaves the old file or the new, never a mix.

    It clears away earlier drafts of the file. So of two writers that hold no lock, one may get an `OSError`.
    """
    with suppress(OSError):
        _remove_drafts(path.parent, _draft_prefix(path))
    write_all([(path, data)], executable=executable)


def write_all(files: Iterable[tuple[Path, bytes | None]], *, executable: bool = False) -> None:
    """Write each file in order. All are on the disk before the first is renamed, so a full disk changes none."""
    drafts: list[tuple[Path, Path | None]] = []
    try:
        for path, data in files:
            if data is not None:
                make_folder(path.parent)
                drafts.append((path, draft := path.with_name(f"{_draft_prefix(path)}{os.urandom(6).hex()}.tmp")))
                _draft(draft, data, path, 0o777 if executable else 0o666)
            elif os.path.lexists(path):
                drafts.append((path, None))
        for path, source in drafts:
            if source:
                _rename(source, path)
            else:
                path.unlink(missing_ok=True)
    except BaseException as error:
        for target, source in drafts:
            if source:
                if isinstance(error, OSError) and error.filename == os.fspath(source):
                    error.filename = os.fspath(target)
                with suppress(OSError):
                    os.unlink(source)
        raise
    for folder in dict.fromkeys(path.parent for path, _ in drafts):
        _flush_folder(folder)


def move(source: Path, target: Path) -> None:
    """Rename a file within one file system."""
    make_folder(target.parent)
    _rename(source, target)
    _flush_folder(target.parent)
    _flush_folder(source.parent)


def append_line(path: Path, line: bytes) -> None:
    """Append a line to a log, on a new line even if a crash cut the last one short."""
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
    _remove_drafts(folder, _TEMPORARY)


def is_temporary(name: str) -> bool:
    """Whether a file name belongs to a write that is under way, or was killed."""
    return name.startswith(_TEMPORARY) and name.endswith(".tmp")


def _draft_prefix(path: Path) -> str:
    return f"{_TEMPORARY}{zlib.crc32(os.fsencode(path.name)):08x}"


def _remove_drafts(folder: Path, prefix: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        for name in os.listdir(folder):
            if name.startswith(prefix) and is_temporary(name):
                (folder / name).unlink(missing_ok=True)


def _draft(draft: Path, data: bytes, original: Path, mode: int) -> None:
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode), "wb") as file:
            with suppress(FileNotFoundError):  # Before the content, which a private file must not show to others.
                os.chmod(draft, original.stat().st_mode & 0o777)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        error.filename = os.fspath(original)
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
            if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache. This empties all of it.
                import fcntl

                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
