"""A cached summary of each record file, so that a question about all records parses only the files that changed.

Every file's stamp is checked on every use, because nothing else shows an edit in place. No record's text is cached.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from holdfast.model.lifecycle import Succession
from holdfast.model.records import Status, derived_id, expiry, text_digest
from holdfast.model.version import VERSION
from holdfast.store import durable
from holdfast.store.records import RecordFiles
from holdfast.store.stamps import exact_stamp

# Up to this many files, parsing them costs less than saving their summaries.
_WORTH_SAVING = 64
# Up to this many lookups, searching the rows' text costs less than decoding them all.
_WORTH_SEARCHING = 20


class Summary(NamedTuple):
    """The fields that records are selected by. A file that holds no record has an empty id."""

    store: "Summaries"
    name: str
    has_problem: bool
    id: str = ""
    kind: str = ""
    status: Status = "active"
    access: str = "all"
    expiry: float | None = None
    anchored: bool = False  # Or it has a proof: either gives it a standing.
    digest: str = ""
    created: str = ""
    applies: bool = False
    tag_digests: list[str] = []
    supersedes: list[str] = []


_LAYOUT = f"{VERSION} {','.join(Summary._fields)}"


class Summaries:
    """The summaries of one store's files, as they are at the first use."""

    def __init__(self, files: RecordFiles, cache_dir: Path, *, save: bool) -> None:
        self.files = files
        self._cache_dir = cache_dir
        self._save = save
        self._lookups = 0

    @cached_property
    def all(self) -> list[Summary]:
        """Every file's summary, with its true status."""
        found, links = self._decoded(self._rows), self.succession
        return [one._replace(status=links.status(one)) if one.id in links.successors else one for one in found]

    @cached_property
    def succession(self) -> Succession[Summary]:
        # `supersedes` is the last field, and is usually empty.
        return Succession(self._decoded(row for row in self._rows if not row.endswith("[]]")))

    def find(self, key: str) -> list[Summary]:
        """The records with this id or this `text_digest`."""
        self._lookups += 1
        if self._lookups > _WORTH_SEARCHING:
            return self._by_key.get(key, [])
        return [each for each in self.mentioning(key) if key in (each.id, each.digest)]

    def mentioning(self, text: str) -> list[Summary]:
        """The summaries that have this text in any field."""
        escaped = json.dumps(text)[1:-1]
        return self._decoded(row for row in self._rows if escaped in row)

    @cached_property
    def _by_key(self) -> dict[str, list[Summary]]:
        found: dict[str, list[Summary]] = {}
        for summary in self.all:
            for key in (summary.id, summary.digest):
                found.setdefault(key, []).append(summary)
        return found

    def _decoded(self, rows: Iterable[str]) -> list[Summary]:
        return [Summary(self, *fields) for fields in json.loads(f"[{','.join(rows)}]")]

    @cached_property
    def _rows(self) -> list[str]:
        """Each file's summary as JSON. The cache keeps it under the file's name and stamp."""
        files, now = self.files, time.time_ns()
        cache = self._cache_dir / "records" / derived_id(f"{files.scope}:{files.root}")
        saved, rows, parsed = _load(cache), {}, 0
        for name in files.names():
            file = files.file(name)
            try:
                key = f"{name} {exact_stamp(file, os.stat(file), now)}"
            except OSError:
                continue
            if (row := saved.get(key)) is None:
                row, parsed = json.dumps(_summary(self, name)[1:]), parsed + 1
            rows[key] = row
        if self._save and parsed > _WORTH_SAVING:
            body = "\0".join([*rows, *rows.values()]).encode("utf-8", "surrogatepass")
            with suppress(OSError):  # In a sandbox the cache is read-only, which only costs time.
                durable.write(cache, f"{_LAYOUT} {zlib.crc32(body)}\n".encode() + body)
        return list(rows.values())


@lru_cache(maxsize=1024)
def tag_digest(tag: str) -> str:
    """A tag's hash, the same in any letter case."""
    return derived_id(tag.casefold())


def _summary(store: Summaries, name: str) -> Summary:
    reading = store.files.read(name)[1]
    record, has_problem = reading.record, reading.problem is not None
    if record is None:
        is_withheld = reading.problem and reading.problem.for_people
        return Summary(store, name, has_problem, access="human" if is_withheld else "all")
    is_anchored = bool(record.anchors or record.proof)
    selectors = (record.id, record.kind, record.status, record.access, expiry(record), is_anchored)
    digest, tags = text_digest(record.title, record.body), [tag_digest(tag) for tag in record.tags]
    created, applies = record.created or "", bool(record.applies)
    return Summary(store, name, has_problem, *selectors, digest, created, applies, tags, record.supersedes)


def _load(cache: Path) -> dict[str, str]:
    with suppress(OSError):
        header, _, body = cache.read_bytes().partition(b"\n")
        if header == f"{_LAYOUT} {zlib.crc32(body)}".encode():
            parts = body.decode("utf-8", "surrogatepass").split("\0")
            return dict(zip(parts, parts[len(parts) // 2 :], strict=False))
    return {}
