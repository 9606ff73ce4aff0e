"""What one launch of the page keeps between requests."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from holdfast.index.caches import Caches
from holdfast.model.actor import Actor, parse_actor
from holdfast.model.errors import HoldfastError
from holdfast.model.ids import random_id
from holdfast.review.view import stale_records
from holdfast.store.changes import Change
from holdfast.workspace import Workspace

# Whoever holds the token is the person who launched the page.
_PERSON = parse_actor("human")
_NOTES_KEPT = 200


class Address(NamedTuple):
    """A page, and the item or the part of its list that is open."""

    path: str
    id: str = ""
    page: str = ""


@dataclass
class Step:
    """What one form changed, the address to return to once that is undone, and that tab's step before it."""

    text: str
    changes: list[str]
    address: Address
    earlier: "Step | None"
    is_undone: bool = False


class Note(NamedTuple):
    """The confirmation shown after a form is posted. `step` is what Undo would revert."""

    text: str
    warnings: list[str]
    step: Step | None


class UndoableWorkspace(Workspace):
    """Remembers its own changes, so that Undo cannot take back what an agent wrote a moment later."""

    @cached_property
    def changes(self) -> list[str]:
        """The ids of the changes made so far."""
        return []

    @contextmanager
    def writing(self, action: str, *, undoes: str | None = None) -> Iterator[Change]:
        with super().writing(action, undoes=undoes) as change:
            yield change
        if change.written() and change.undoable and not undoes:
            self.changes.append(change.entry.id)


class Site:
    """The folder that is served, the launch's token, and the little that outlives a request."""

    def __init__(self, cwd: Path, *, port: int, token: str) -> None:
        self.cwd = cwd
        self.port = port
        self.token = token
        self.address = f"http://127.0.0.1:{port}/?token={token}"
        self.stale_count = StaleCount(self)
        self.notes: dict[str, Note] = {}
        self._caches = Caches()
        self._lock = threading.Lock()

    def workspace(self, actor: Actor = _PERSON) -> UndoableWorkspace:
        """A workspace that sees the disk as it is now."""
        return UndoableWorkspace(self.cwd, actor, caches=self._caches)

    def keep(self, note: Note) -> str:
        """Store a note and return its key. URLs carry only the key, so a link cannot inject text into the page."""
        key = random_id()
        with self._lock:
            self.notes[key] = note
            if len(self.notes) > _NOTES_KEPT:
                del self.notes[next(iter(self.notes))]
        return key


class StaleCount:
    """The number beside "Stale" on every page. Where counting is slow, a page shows the last count instead."""

    _PATIENCE = 0.15
    _REST_PER_SECOND_OF_WORK = 30

    def __init__(self, site: Site) -> None:
        self.last: int | None = None
        self._site = site
        self._due = 0.0

    def get(self) -> int | None:
        """The count, if there has been one."""
        if time.monotonic() >= self._due:
            self._due = float("inf")
            counting = threading.Thread(target=self._count, daemon=True)
            counting.start()
            counting.join(self._PATIENCE)
        return self.last

    def _count(self) -> None:
        started = time.monotonic()
        with suppress(HoldfastError, OSError):  # The Stale page says what is wrong.
            self.last = len(stale_records(self._site.workspace()))
        ended = time.monotonic()
        self._due = ended + max(0.0, ended - started - self._PATIENCE) * self._REST_PER_SECOND_OF_WORK
