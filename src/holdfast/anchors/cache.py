"""What has been worked out about anchors, one small file an entry.

Nothing is locked and nothing fails: an entry that is missing, damaged or unwritable is worked out again.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import adler32, crc32

from holdfast.anchors.fingerprint import VERSION as FINGERPRINT_VERSION
from holdfast.model.version import VERSION

_MOST_ENTRIES = 20_000
_PRUNE_ONE_IN = 256


class Cache:
    """JSON values by key. Another release of Holdfast has other keys."""

    def __init__(self, folder: Path) -> None:
        self._folder = os.fspath(folder)

    def get(self, *key: str) -> Any:
        """The value, or None."""
        path, seed = self._place(key)
        try:
            with open(path, "rb") as file:
                checksum, _, body = file.read().partition(b"\n")
        except OSError:
            return None
        return json.loads(body) if checksum == b"%x" % crc32(body, seed) else None

    def has(self, *key: str) -> bool:
        """Whether there is an entry, even a damaged one."""
        return os.path.exists(self._place(key)[0])

    def put(self, value: Any, *key: str) -> None:
        """Store a value, ignoring errors. The write is not atomic, but a torn entry fails its checksum."""
        path, seed = self._place(key)
        body = json.dumps(value, separators=(",", ":")).encode()
        with suppress(OSError):
            if not os.path.isdir(self._folder):
                os.makedirs(self._folder, exist_ok=True)
            with suppress(FileNotFoundError):  # ext4 writes a file to the disk at once if it replaces the old content.
                os.unlink(path)
            with open(path, "wb") as file:
                file.write(b"%x\n%s" % (crc32(body, seed), body))
            if seed % _PRUNE_ONE_IN == 0:
                self._prune()

    def _place(self, key: tuple[str, ...]) -> tuple[str, int]:
        text = "\0".join((VERSION, str(FINGERPRINT_VERSION), *key)).encode("utf-8", "replace")
        return f"{self._folder}/{crc32(text):08x}{adler32(text):08x}", crc32(text[::-1])

    def _prune(self) -> None:
        entries = list(os.scandir(self._folder))
        if len(entries) > _MOST_ENTRIES:
            entries.sort(key=lambda entry: entry.stat().st_mtime)
            for entry in entries[: len(entries) // 2]:
                os.unlink(entry.path)
