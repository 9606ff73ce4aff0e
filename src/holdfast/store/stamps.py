"""The one way to know that a file changed: from its status, allowing for the coarse clock of file systems."""

import os
import stat
import zlib
from contextlib import suppress
from pathlib import Path

from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.store.places import read_file

# An edit in place shows only in the file's own status, and a hook cannot afford to read that of many more files.
SMALL_STORE = 1_000
_SECOND = 1_000_000_000


def changed_at(status: os.stat_result) -> int:
    """When a file last changed, in nanoseconds, even if its modification time was then set back."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def changed_since(status: os.stat_result, moment: int) -> bool:
    """Whether a file may have changed after a `time.time_ns()`. A folder changes when an entry is added or removed."""
    changed = changed_at(status)
    tick = _SECOND // 20 if changed % _SECOND else 2 * _SECOND  # Some file systems keep only whole seconds.
    return moment - changed < tick


def stamp(status: os.stat_result) -> str:
    """Text that changes when a file does, unless it is rewritten in place twice within one tick of the clock."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def exact_stamp(file: str, status: os.stat_result, now: int) -> str:
    """The stamp, plus a checksum of a file so recent that it could change again without its times showing it."""
    if changed_since(status, now) and stat.S_ISREG(status.st_mode) and status.st_size <= DOCUMENT_BYTES:
        with suppress(OSError):  # Whoever reads the file next reports why it cannot be read.
            return f"{stamp(status)} {zlib.crc32(read_file(Path(file)) or b'')}"
    return stamp(status)
