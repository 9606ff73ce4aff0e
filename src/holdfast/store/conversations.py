"""What hooks have told one conversation. It lives in the cache: losing it only makes them say something again."""

import os
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

_KEPT_SECONDS = 30 * 24 * 3600
_TOLD = "told-"
_BEGAN = "began"
EDITED = "edited"
HELD = "held"  # The guards that refused a command, which has not been tried again.
SEEN = "seen-"
PROBE = "holdfast-doctor"  # The session that `doctor` starts. It gets a reply even when there is nothing to say.


class Conversation:
    """A folder of small files. A host runs hooks in parallel, and creating a file is a claim that needs no lock."""

    def __init__(self, cache_dir: Path, name: str) -> None:
        self.name = name
        self._unsaid: list[str] = []
        self._folder = os.path.join(_conversations(cache_dir), file_name(name))
        try:
            os.makedirs(self._folder, exist_ok=True)
        except OSError:  # The whole host runs in a sandbox.
            self._folder = os.path.join(private_folder(fallback_folder(cache_dir)), file_name(name))
            os.makedirs(self._folder, exist_ok=True)
        self._names = set(os.listdir(self._folder))

    def begin(self, head: str) -> None:
        """Note the time and the commit at the first start."""
        self.claim(_BEGAN, head)

    def beginning(self) -> tuple[float, str | None]:
        """When it began and at which commit, as far as hooks saw that."""
        return self.time_of(_BEGAN) or self.time_of(EDITED) or 0.0, self.get(_BEGAN)

    def knows(self, fact: str) -> bool:
        """Whether the conversation has been told something since its last compaction."""
        return file_name(_TOLD + fact) in self._names

    def tell(self, fact: str) -> bool:
        """Mark a fact as told. If parallel hooks try, only one gets True."""
        self._names.add(file_name(_TOLD + fact))
        return self.say_once(_TOLD + fact)

    def say_once(self, key: str) -> bool:
        """Claim something that this hook's reply is to say. Unlike what is told, a compaction does not renew it."""
        if is_first := self.claim(key):
            self._unsaid.append(key)
        return is_first

    def take_back(self) -> None:
        """This hook gives no reply after all, so what it claimed is left for a later one to say."""
        while self._unsaid:
            self.take(self._unsaid.pop())

    def forget(self, since: float = 0.0) -> None:
        """What was told from that time on no longer counts as told. After a compaction, that is everything."""
        self._names.clear()
        with suppress(OSError):
            for name in os.listdir(self._folder):
                if name.startswith(_TOLD) and os.path.getmtime(os.path.join(self._folder, name)) >= since:
                    os.unlink(os.path.join(self._folder, name))

    def claim(self, key: str, value: str = "") -> bool:
        """Set a value for the first time. False if it was already set."""
        try:
            self._write(key, value, "x")
        except FileExistsError:
            return False
        return True

    def set(self, key: str, value: str = "") -> None:
        """Keep a value, also through compactions. One that cannot be kept is worked out again."""
        with suppress(OSError):
            self._write(key, value, "w")

    def get(self, key: str) -> str | None:
        """A value, if it is set."""
        try:
            with open(self._path(key), encoding="utf-8", errors="replace") as file:
                return file.read()
        except OSError:
            return None

    def take(self, key: str) -> bool:
        """Unset a value. If parallel hooks try, only one gets True."""
        try:
            os.unlink(self._path(key))
        except OSError:
            return False
        return True

    def time_of(self, key: str) -> float | None:
        """When a value was set."""
        try:
            return os.stat(self._path(key)).st_mtime
        except OSError:
            return None

    def _write(self, key: str, value: str, mode: str) -> None:
        with open(self._path(key), mode + "b") as file:
            file.write(value.encode("utf-8", "replace"))

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, file_name(key))


class InMemory(Conversation):
    """A conversation that leaves nothing on the disk."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self._names, self._unsaid = set(), []
        self._values: dict[str, tuple[str, float]] = {}

    def forget(self, since: float = 0.0) -> None:
        told = [key for key, (_, at) in self._values.items() if key.startswith(_TOLD) and at >= since]
        for key in told:
            self._names.discard(file_name(key))
            del self._values[key]

    def get(self, key: str) -> str | None:
        return self._values[key][0] if key in self._values else None

    def take(self, key: str) -> bool:
        return self._values.pop(key, None) is not None

    def time_of(self, key: str) -> float | None:
        return self._values[key][1] if key in self._values else None

    def _write(self, key: str, value: str, mode: str) -> None:
        if mode == "x" and key in self._values:
            raise FileExistsError(key)
        self._values[key] = value, time.time()


def last_heard(cache_dir: Path, host: str) -> float | None:
    """When a host itself last called a hook here."""
    with suppress(OSError), os.scandir(_conversations(cache_dir)) as folders:
        own = (each for each in folders if each.name.partition("-")[0] == host and not each.name.endswith(PROBE))
        return max((each.stat().st_mtime for each in own), default=None)
    return None


def drop_old_conversations(cache_dir: Path) -> None:
    """Once a day, delete the conversations that have been quiet for a month."""
    folder = _conversations(cache_dir)
    swept, now = folder / "swept", time.time()
    with suppress(OSError):
        if swept.exists() and now - swept.stat().st_mtime < 24 * 3600:
            return
        swept.touch()
        for old in [path for path in folder.iterdir() if now - path.stat().st_mtime > _KEPT_SECONDS]:
            for file in old.iterdir():
                file.unlink()
            old.rmdir()


def drop_anchor_cache(cache_dir: Path) -> None:
    """Delete the hooks' cached lookups, which include records' titles."""
    for folder in (_conversations(cache_dir), fallback_folder(cache_dir)):
        for file in folder.glob(f"*/{SEEN}*"):
            with suppress(OSError):
                file.unlink()


def _conversations(cache_dir: Path) -> Path:
    return cache_dir / "conversations" / "v1"


def fallback_folder(cache_dir: Path) -> Path:
    """Where hooks keep their files while `.git` is read-only. `tempfile` is too slow to import in every hook."""
    temporary = next(filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))), "/tmp")
    user = os.getuid() if hasattr(os, "getuid") else "user"
    return Path(temporary, f"holdfast-{user}-conversations-v1-{file_name(os.fspath(cache_dir))[-8:]}")


def private_folder(folder: Path) -> Path:
    """The folder, if it is this user's alone. The temporary folder is shared, so somebody else may have made it."""
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o077):
        raise PermissionError(f"{folder} is not this user's alone")
    return folder


@cache
def file_name(text: str) -> str:
    """A name that is safe on every file system, whatever a host or a record calls itself."""
    if len(text) <= 120 and not text.strip("abcdefghijklmnopqrstuvwxyz0123456789-_"):
        return text
    readable = "".join(char if char.isascii() and char.isalnum() else "-" for char in text[:100])
    return f"{readable}-{zlib.crc32(text.encode('utf-8', 'replace')):08x}"
