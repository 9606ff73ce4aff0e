"""A card for each record file, so that a question about all records parses only the files that changed.

The cards are a cache: each is checked against its file's size and times on every use. They hold no record's text.
"""

import json
import os
import time
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from holdfast.formats.record_file import Reading
from holdfast.model.lifecycle import Succession
from holdfast.model.records import FORMAT, Status, derived_id, expiry, text_digest
from holdfast.model.version import VERSION
from holdfast.store import durable
from holdfast.store.records import RecordFiles

# Up to this many files, parsing them costs less than saving their cards.
_WORTH_SAVING = 64
# A file may change again within one tick of the file system's clock, and its times would not show it.
_TICK_NS = 2_000_000_000


class Card(NamedTuple):
    """What selects a record. A file that holds no record has an empty id."""

    name: str
    has_problem: bool
    id: str = ""
    kind: str = ""
    status: Status = "active"
    access: str = "all"
    expiry: float | None = None
    supersedes: list[str] = []
    anchored: bool = False
    digest: str = ""
    created: str = ""
    tag_marks: list[str] = []


class Shelf:
    """One store's cards, read when they are first needed."""

    def __init__(self, files: RecordFiles, cache_dir: Path, *, save: bool) -> None:
        self.files = files
        self._cache_dir = cache_dir
        self._save = save

    @cached_property
    def cards(self) -> list[Card]:
        return read_cards(self.files, self._cache_dir, save=self._save)

    @cached_property
    def by_id(self) -> dict[str, list[Card]]:
        found: dict[str, list[Card]] = {}
        for card in self.cards:
            found.setdefault(card.id, []).append(card)
        return found

    @cached_property
    def succession(self) -> Succession[Card]:
        return Succession(self.cards)


def card_of(name: str, reading: Reading) -> Card:
    """The card for a file that has been read."""
    record, has_problem = reading.record, reading.problem is not None
    if record is None:
        return Card(name, has_problem, access="human" if reading.problem and reading.problem.for_people else "all")
    selectors = (record.id, record.kind, record.status, record.access, expiry(record), record.supersedes)
    digest = text_digest(record.title, record.body)
    marks = [tag_mark(tag) for tag in record.tags]
    return Card(name, has_problem, *selectors, bool(record.anchors), digest, record.created or "", marks)


@lru_cache(maxsize=1024)
def tag_mark(tag: str) -> str:
    """What stands for a tag on a card, in any letter case."""
    return derived_id(tag.casefold())


def read_cards(files: RecordFiles, cache_dir: Path, *, save: bool) -> list[Card]:
    """The card of every record file as it is now."""
    names = files.names()
    if len(names) <= _WORTH_SAVING:
        return [card_of(name, files.read(name)[1]) for name in names]
    cache = cache_dir / "records" / f"{derived_id(f'{files.scope}:{files.root}')}.json"
    saved = _load(cache)
    settled_before = time.time_ns() - _TICK_NS
    cards, rows, newly_saved = [], {}, 0
    for name in names:
        try:
            status = os.stat(files.file(name))
        except OSError:
            continue
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        row = saved.get(name)
        if not (isinstance(row, list) and len(row) == len(Card._fields) and row[0] == stamp):
            row = [stamp, *card_of(name, files.read(name)[1])[1:]]
            if max(status.st_mtime_ns, status.st_ctime_ns) < settled_before:
                rows[name] = row
                newly_saved += 1
        else:
            rows[name] = row
        cards.append(Card(name, *row[1:]))
    if save and newly_saved > _WORTH_SAVING:
        with suppress(OSError):  # In a sandbox the cache is read-only, which only costs time.
            durable.write(cache, json.dumps({"format": FORMAT, "version": VERSION, "cards": rows}).encode())
    return cards


def _load(cache: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError, TypeError, KeyError):
        saved = json.loads(cache.read_bytes())
        if saved["version"] == VERSION and isinstance(saved["cards"], dict):
            return saved["cards"]
    return {}
