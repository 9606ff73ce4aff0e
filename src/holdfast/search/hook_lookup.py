"""What a hook can afford: trust the index as its last reader left it, and read only the files about to be shown.

Nothing here writes, waits for a lock or runs git.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from holdfast.index import contents
from holdfast.index import corpus as corpora
from holdfast.index.database import FILE, Index, in_memory, read_only
from holdfast.model.access import may_retrieve
from holdfast.model.errors import HoldfastError
from holdfast.model.lifecycle import Succession
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Record
from holdfast.search.recent_records import changed_records
from holdfast.store.places import Store, read_file, safe_path
from holdfast.workspace import Workspace

_WAIT_SECONDS = 0.02
_CONSIDERED = 8
_MOST_ANCHORED = 30
_MOST_NEAR = 2000


class Glimpse(NamedTuple):
    """A record as its file is now, with secrets masked."""

    record: Record
    path: str
    scope: str


def records_for_prompt(
    workspace: Workspace, prompt: str, *, limit: int = 3, skip: Container[str] = ()
) -> list[Glimpse]:
    """The few records that a prompt is clearly about, less those whose id or path is in `skip`."""
    from holdfast.search.prompts import Prompt

    def look(glance: _Glance) -> list[Glimpse]:
        asked = Prompt(glance.index, glance.corpus, prompt)
        glimpses = glance.read(glance.entries(asked.likely(), _CONSIDERED))
        clarities = asked.clarity([glimpse.record for glimpse in glimpses]) if glimpses else []
        ranked = sorted(zip(clarities, glimpses, strict=True), key=lambda pair: -pair[0])
        # The cut comes before `skip`, or a repeated prompt would bring ever weaker records.
        best = [glimpse for clarity, glimpse in ranked[:limit] if clarity and clarity >= ranked[0][0] / 2]
        return [_masked(glimpse) for glimpse in best if glimpse.record.id not in skip and glimpse.path not in skip]

    return _glancing(workspace, look)


def records_at(workspace: Workspace, path: str) -> list[Glimpse]:
    """The records with an anchor that covers a path of the repository, the most specific first."""
    import json

    from holdfast.model.anchors import parse_target

    def covers(targets: Iterable[str]) -> bool:
        return any(parse_target(target).covers(path) for target in targets)

    def look(glance: _Glance) -> list[Glimpse]:
        near = glance.entries(map(glance.corpus.place_of, contents.anchored_near(glance.index, path)), _MOST_NEAR)
        anchored = (entry for entry in near if covers(anchor["target"] for anchor in json.loads(entry.anchors)))
        glimpses = glance.read(islice(anchored, _MOST_ANCHORED))
        return [_masked(glimpse) for glimpse in glimpses if covers(anchor.target for anchor in glimpse.record.anchors)]

    return _glancing(workspace, look)


class _Glance:
    """The corpus that this worktree was last read as, and the files that have changed since."""

    def __init__(self, workspace: Workspace, index: Index) -> None:
        self.index = index
        root = workspace.found_repository.root if workspace.found_repository else workspace.global_root
        key, seen = corpora.last_seen(index, root)
        stored = corpora.load(index, key)
        self.corpus = stored or corpora.assemble(index, {}, [])
        self._stores = {contents.store_name(store): store for store in workspace.stores()}
        self._hidden = self.corpus.withheld(is_agent=True, now=time.time())
        self._since = seen if stored else 0

    def entries(self, places: Iterable[int | None], count: int) -> Iterator[contents.Entry]:
        """The first of these documents that are records which an agent may have."""
        records = (place for place in places if place is not None and place < self.corpus.records)
        for place in islice((place for place in records if place not in self._hidden), count):
            yield from contents.entries(self.index, [self.corpus.documents[place]]).values()

    def read(self, entries: Iterable[contents.Entry]) -> list[Glimpse]:
        """These records and the lately changed ones, as far as their files still make them knowledge."""
        files = dict.fromkeys((entry.store, entry.path) for entry in entries if entry.store in self._stores)
        for name, store in self._stores.items():
            files |= dict.fromkeys((name, path) for path in changed_records(store, self._since))
        if not files:
            return []
        found = [(name, record) for name, path in files if (record := _record(self._stores[name], path))]
        stores = {name: Succession(one for store, one in found if store == name) for name in self._stores}
        return [
            Glimpse(record, record.path, record.scope)
            for name, record in found
            if may_retrieve(record, is_agent=True, now=time.time())
            and stores[name].status(record) == "active"
            and not self._has_successor(name, record.id)
        ]

    def _has_successor(self, store: str, record: str) -> bool:
        places = map(self.corpus.place_of, contents.versions_of(self.index, store, record))
        return any(self.corpus.retired.get(place) == "superseded" for place in places if place is not None)


def _glancing(workspace: Workspace, look: Callable[[_Glance], list[Glimpse]]) -> list[Glimpse]:
    path = workspace.cache_dir / FILE
    try:
        with closing(read_only(path, _WAIT_SECONDS) if os.path.isfile(path) else in_memory()) as index:
            return look(_Glance(workspace, index))
    except sqlite3.Error as error:
        workspace.warn("INDEX_UNAVAILABLE", f"{str(error) or 'it is damaged or from another version'}: {path}")
        return []


def _record(store: Store, path: str) -> Record | None:
    from holdfast.formats.record_file import read_record

    try:
        data = read_file(safe_path(store.base, path), 2 * RECORD_BYTES)
    except (HoldfastError, OSError):
        return None
    return None if data is None else read_record(data, path, store.scope).record


def _masked(glimpse: Glimpse) -> Glimpse:
    from holdfast.model.secrets import mask_secrets

    record = glimpse.record
    return glimpse._replace(record=record.replace(title=mask_secrets(record.title), body=mask_secrets(record.body)))
