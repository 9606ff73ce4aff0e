"""Locks between processes and threads. They are OS file locks, so a killed process leaves none behind."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from holdfast.model.errors import HoldfastError

WAIT_SECONDS = 120.0
_MOST_MISSES = 100

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


class LockBusyError(HoldfastError):
    """Another process held a lock for longer than the caller would wait."""

    def __init__(self, path: Path) -> None:
        hint = "wait for the other Holdfast command to end, then try again. Nothing was written."
        super().__init__("IO_ERROR", f"another process is holding {path}", hint)


@contextmanager
def locked(path: Path, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Hold an exclusive lock on a file. Raises `OSError` where the file cannot be written."""
    descriptor = _acquire(path, time.monotonic() + wait)
    try:
        yield
    finally:
        os.close(descriptor)


@contextmanager
def locked_for_reading(path: Path, wait: float) -> Iterator[None]:
    """Lock an existing file that may be read-only, to read while no writer is at work."""
    with open(path, "rb") as file:
        _wait_for(file.fileno(), path, time.monotonic() + wait)
        yield


def is_read_only(error: OSError) -> bool:
    """Whether a failure means that the place may not be written, as in a sandbox."""
    return error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)


def _acquire(path: Path, deadline: float) -> int:
    misses = count(1)
    while True:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
        except (FileNotFoundError, FileExistsError):  # The last holder may be removing the folder.
            if next(misses) >= _MOST_MISSES:
                raise
            continue
        try:
            _wait_for(descriptor, path, deadline)
            # The last holder may have deleted the file, and a lock on a deleted file keeps nobody out.
            if path.exists() and os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)


def _wait_for(descriptor: int, path: Path, deadline: float) -> None:
    pause, start = 0.001, time.monotonic()
    while True:
        try:
            return _try_lock(descriptor)
        except (BlockingIOError, PermissionError):
            if time.monotonic() >= deadline:
                raise LockBusyError(path) from None
            time.sleep(pause)
            # Whoever has waited longest asks most often. With equal chances, one of a crowd can lose for minutes.
            pause = min(pause * 1.5, max(0.001, 0.04 / (1 + time.monotonic() - start)))
