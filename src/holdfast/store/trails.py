"""Trails: what hooks note of each conversation, so that one that dies before its wrap loses little.

Each is one small JSON file, whose modification time says when the conversation was last heard from. They lie beside
the control plane and not in it, so nothing can sync or export them.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdfast.model.limits import KIB
from holdfast.model.shape import Shape
from holdfast.store.conversations import fallback_folder, file_name, private_folder

FORMAT = 1
TRAIL_BYTES = 8 * KIB
KEPT_SECONDS = 14 * 24 * 3600
LIVE_SECONDS = 30 * 60
_LOCK_SECONDS = 2.0


class Trail(Shape):
    """One conversation: where it works, and its notes since its last wrap. Every text is masked already."""

    id: str
    host: str = ""
    worktree: str = ""
    branch: str = ""
    began: float = 0.0
    heard: float = 0.0
    ended: bool = False
    thread: str = ""  # The thread of its last wrap.
    wrapping: float = 0.0  # When it called `wrap`, until that is done.
    interrupted: bool = False  # True from a prompt until its answer.
    prompts: list[str] = []  # The first, and then the last few.
    files: list[str] = []  # The latest edit comes last.
    files_cut: bool = False
    head: str = ""  # The commit that was checked out at the latest edit.
    failed_command: str = ""
    passed_later: bool = False
    summary: str = ""

    @property
    def has_notes(self) -> bool:
        return bool(self.prompts or self.files or self.failed_command or self.summary)

    @property
    def shows_work(self) -> bool:
        return bool(self.files or self.summary or self.still_failing)

    @property
    def still_failing(self) -> bool:
        return bool(self.failed_command) and not self.passed_later

    @property
    def is_live(self) -> bool:
        """Whether it may still be running. A host that is killed says nothing, so this goes by the clock."""
        return not self.ended and time.time() - self.heard < LIVE_SECONDS

    def overlaps(self, other: "Trail") -> bool:
        """Whether each was heard from after the other began, which proves that they ran side by side."""
        return self.heard > other.began and other.heard > self.began

    def without_notes(self) -> "Trail":
        return Trail(self.id, self.host, self.worktree, self.branch, self.began, self.heard, self.ended, self.thread)


class Trails:
    """A clone's trails. Where a sandbox makes `.git` read-only, a copy in the temporary folder takes over."""

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._home = cache_dir.parent / "trails"

    def get(self, name: str) -> Trail | None:
        return _latest([_read(folder / _file(name)) for folder in self._folders()])

    def heard_within(self, seconds: float = KEPT_SECONDS) -> Iterator[Trail]:
        """The trails of the conversations that were heard from in that time, the latest first, read as needed."""
        since, seen = time.time() - seconds, set()
        for path, heard in sorted(self._files(), key=lambda file: file[1])[::-1]:
            if heard > since and (trail := _read(path)) and trail.id not in seen:
                seen.add(trail.id)
                yield trail

    def touch(self, name: str) -> None:
        """Note that a conversation is still there."""
        for folder in reversed(self._folders()):
            with suppress(OSError):
                now = time.time()
                return os.utime(folder / _file(name), (now, now))
        return None

    def update(self, name: str, change: Callable[[Trail], Trail]) -> Trail:
        """Change a trail under a lock, since a host runs hooks in parallel. A kill leaves the old one or the new."""
        try:
            return self._update(self._home, name, change)
        except OSError as error:
            from holdfast.store.locks import is_read_only

            if not is_read_only(error):
                raise
            return self._update(private_folder(fallback_folder(self._cache_dir)) / "trails", name, change)

    def amend(self, trail: Trail, change: Callable[[Trail], Trail]) -> None:
        """Change another conversation's trail, which does not count as hearing from it."""
        self.update(trail.id, lambda now: change(now).replace(heard=trail.heard))

    def drop_quotations(self, quotes: Callable[[str], bool]) -> None:
        """Delete the notes that quote a record, and the hosts' summaries, since any might retell one."""

        def cleaned(trail: Trail) -> Trail:
            prompts, files = ([note for note in notes if not quotes(note)] for notes in (trail.prompts, trail.files))
            command = "" if quotes(trail.failed_command) else trail.failed_command
            return trail.replace(summary="", prompts=prompts, files=files, failed_command=command)

        self.drop_expired()
        for trail in self.heard_within():
            if cleaned(trail) != trail:
                self.amend(trail, cleaned)

    def drop_expired(self) -> None:
        for path, heard in self._files():
            if heard < time.time() - KEPT_SECONDS:
                with suppress(OSError):
                    os.unlink(path)

    def _update(self, folder: Path, name: str, change: Callable[[Trail], Trail]) -> Trail:
        from holdfast.store.locks import locked

        with locked(folder / "lock", _LOCK_SECONDS):
            now = time.time()
            trail = change((self.get(name) or Trail(name, began=now)).replace(heard=now))
            # Not `durable.write`: scratch need not outlive a power cut, and a hook has no time to wait for the disk.
            draft = folder / "draft"
            with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(_encoded(trail))
            os.utime(draft, (trail.heard, trail.heard))
            os.replace(draft, folder / _file(name))
        for other in self._folders():
            if other != folder:
                with suppress(OSError):
                    os.unlink(other / _file(name))
        return trail

    def _folders(self) -> list[Path]:
        fallback = fallback_folder(self._cache_dir)
        with suppress(OSError):
            if os.path.isdir(fallback / "trails"):
                return [self._home, private_folder(fallback) / "trails"]
        return [self._home]

    def _files(self) -> Iterator[tuple[str, float]]:
        for folder in self._folders():
            for name in os.listdir(folder) if os.path.isdir(folder) else ():
                if name.endswith(".json"):
                    with suppress(OSError):
                        yield (path := os.path.join(folder, name)), os.stat(path).st_mtime


def _file(name: str) -> str:
    return f"{file_name(name)}.json"


def _latest(copies: list[Trail | None]) -> Trail | None:
    return max(filter(None, reversed(copies)), key=lambda trail: trail.heard, default=None)


def _read(path: str | Path) -> Trail | None:
    """The trail in a file, unless that is expired, damaged or of another format."""
    try:
        with open(path, "rb") as file:
            stored, heard = json.loads(file.read(TRAIL_BYTES)), os.fstat(file.fileno()).st_mtime
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT or heard < time.time() - KEPT_SECONDS:
        return None
    blank = Trail.defaults | {"id": ""}
    values: dict[str, Any] = {name: stored.get(name, default) for name, default in blank.items()} | {"heard": heard}
    if any(type(values[name]) is not type(default) for name, default in blank.items()):
        return None
    return (
        Trail(*values.values()) if all(isinstance(text, str) for text in values["prompts"] + values["files"]) else None
    )


def _encoded(trail: Trail) -> bytes:
    """The file's content. The oldest edits make room if need be."""
    while True:
        text = json.dumps({"format": FORMAT} | trail.values(), ensure_ascii=False, separators=(",", ":"))
        data = text.encode("utf-8", "replace")
        if len(data) <= TRAIL_BYTES:
            return data
        if trail.files:
            trail = trail.replace(files=trail.files[1 + len(trail.files) // 20 :], files_cut=True)
        elif trail.has_notes:
            trail = trail.without_notes()
        else:
            raise OSError("the worktree's path is too long for a trail")
