"""What a hook can afford: trust the index as its last reader left it, and read only the files about to be shown.

Nothing here writes, waits for a lock or runs git.
"""

import time
from collections.abc import Callable, Container, Iterable
from itertools import islice

from holdfast.index.contents import store_name
from holdfast.index.snapshot import Entry
from holdfast.index.sqlite_snapshot import last_snapshot
from holdfast.model.access import may_retrieve
from holdfast.model.errors import HoldfastError
from holdfast.model.lifecycle import Succession
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Record
from holdfast.search.recent_records import changed_records
from holdfast.search.searcher import Searcher
from holdfast.store.places import Store, read_file, safe_path
from holdfast.workspace import Workspace

_CONSIDERED = 8
_MOST_ANCHORED = 30
_MOST_NEAR = 2000


def records_for_prompt(workspace: Workspace, prompt: str, *, limit: int = 3, skip: Container[str] = ()) -> list[Record]:
    """The few records that a prompt is clearly about, less those whose id or path is in `skip`."""
    from holdfast.search.prompts import Prompt

    def look(lookup: _Lookup) -> list[Record]:
        asked = Prompt(lookup.searcher.index, prompt)
        records = lookup.read(lookup.searcher.records(asked.likely(), _CONSIDERED))
        clarities = asked.clarity(records) if records else []
        ranked = sorted(zip(clarities, records, strict=True), key=lambda pair: -pair[0])
        # The cut comes before `skip`, or a repeated prompt would bring ever weaker records.
        best = [record for clarity, record in ranked[:limit] if clarity and clarity >= ranked[0][0] / 2]
        return [record for record in best if record.id not in skip and record.path not in skip]

    return _look_up(workspace, look)


def records_at(workspace: Workspace, path: str) -> list[Record]:
    """The records with an anchor that covers a path of the repository, the most specific first."""
    import json

    from holdfast.model.anchors import parse_target

    def covers(targets: Iterable[str]) -> bool:
        return any(parse_target(target).covers(path) for target in targets)

    def look(lookup: _Lookup) -> list[Record]:
        near = lookup.searcher.records(lookup.searcher.index.anchored_near(path), _MOST_NEAR)
        anchored = (entry for entry in near if covers(anchor["target"] for anchor in json.loads(entry.anchors)))
        records = lookup.read(islice(anchored, _MOST_ANCHORED))
        return [record for record in records if covers(anchor.target for anchor in record.anchors)]

    return _look_up(workspace, look)


class _Lookup:
    """The corpus that this worktree was last read as, and the files that have changed since."""

    def __init__(self, workspace: Workspace, searcher: Searcher, since: int) -> None:
        self.searcher, self._since = searcher, since
        self._stores = {store_name(store): store for store in workspace.stores()}

    def read(self, entries: Iterable[Entry]) -> list[Record]:
        """These records and the lately changed ones, as far as their files still make them knowledge."""
        files = dict.fromkeys((entry.store, entry.path) for entry in entries if entry.store in self._stores)
        for name, store in self._stores.items():
            files |= dict.fromkeys((name, path) for path in changed_records(store, self._since))
        if not files:
            return []
        found = [(name, record) for name, path in files if (record := _record(self._stores[name], path))]
        stores = {name: Succession(one for store, one in found if store == name) for name in self._stores}
        return [
            record
            for name, record in found
            if may_retrieve(record, is_agent=True, now=time.time())
            and stores[name].status(record) == "active"
            and not self.searcher.is_superseded(name, record.id)
        ]


def _look_up(workspace: Workspace, look: Callable[[_Lookup], list[Record]]) -> list[Record]:
    root = workspace.found_repository.root if workspace.found_repository else workspace.global_root
    try:
        with last_snapshot(workspace.cache_dir, root, workspace.caches) as (index, since):
            return look(_Lookup(workspace, Searcher(index, is_agent=True), since))
    except HoldfastError as error:
        if error.code != "SNAPSHOT_INVALID":
            raise
        workspace.warn("INDEX_UNAVAILABLE", error.message)
        return []


def _record(store: Store, path: str) -> Record | None:
    from holdfast.formats.record_file import read_record

    try:
        data = read_file(safe_path(store.base, path), 2 * RECORD_BYTES)
    except (HoldfastError, OSError):
        return None
    return None if data is None else read_record(data, path, store.scope).record
