"""Search for hooks: use the snapshot that was last searched, and read only the files about to be shown.

Nothing here writes, waits for a lock or runs git.
"""

import re
import time
from collections.abc import Callable, Container, Iterable
from itertools import islice

from holdfast.index.contents import store_name
from holdfast.index.snapshot import Entry
from holdfast.index.sqlite_snapshot import SqliteSnapshot, in_last_snapshot
from holdfast.model.access import may_retrieve
from holdfast.model.anchors import parse_target
from holdfast.model.errors import Notice
from holdfast.model.lifecycle import Succession
from holdfast.model.records import Record
from holdfast.records.rereading import record_at
from holdfast.search.recent_records import changed_records
from holdfast.search.searcher import Searcher
from holdfast.workspace import Workspace

_CONSIDERED = 8
_MOST_ANCHORED = 30
_MOST_NEAR = 2000
_MOST_RULES = 30
_MOST_CANDIDATE_RULES = 300
_WIDE = r"[^/]+/|([^/]+/)?(\*\*/)*\*[^/]*"
_RULE_KINDS = ("decision", "procedure")


def records_for_prompt(workspace: Workspace, prompt: str, *, limit: int = 3, skip: Container[str] = ()) -> list[Record]:
    """The few records that a prompt is clearly about, less those whose id or path is in `skip`."""
    from holdfast.search.packages import current_package, is_within
    from holdfast.search.prompts import Prompt

    def look(index: SqliteSnapshot, since: int) -> list[Record]:
        searcher, asked = Searcher(index, is_agent=True), Prompt(index, prompt)
        records = _current(workspace, index, searcher.records(asked.likely(), _CONSIDERED), since)
        ranked = sorted(zip(asked.clarity(records), records, strict=True), key=lambda pair: -pair[0])
        top = ranked[0][0] if ranked else 0
        if package := current_package(workspace):
            ranked.sort(key=lambda pair: not (pair[0] >= top / 2 and is_within(package, pair[1].places)))
        # The cut comes before `skip`, or a repeated prompt would bring ever weaker records.
        best = [record for clarity, record in ranked[:limit] if clarity and clarity >= top / 2]
        return [record for record in best if record.id not in skip and record.path not in skip]

    return _look_up(workspace, look) or []


def records_at(workspace: Workspace, path: str) -> list[Record] | None:
    """The records that are anchored or apply at a path, the most specific first. None if the index cannot be read."""

    def covers(targets: Iterable[str]) -> bool:
        return any(parse_target(target).covers(path) for target in targets)

    def look(index: SqliteSnapshot, since: int) -> list[Record]:
        searcher = Searcher(index, is_agent=True)
        near = searcher.records(index.anchored_near(path), _MOST_NEAR)
        anchored = (entry for entry in near if covers(entry.places()))
        records = _current(workspace, index, islice(anchored, _MOST_ANCHORED), since)
        return [record for record in records if covers(record.places)]

    return _look_up(workspace, look)


def documents_at(workspace: Workspace, path: str) -> list[tuple[str, bool]] | None:
    """The current documents that declare or name a path, each with whether it has anchors. None with no snapshot."""

    def look(index: SqliteSnapshot, since: int) -> list[tuple[str, bool]] | None:
        corpus = index.corpus
        near = [place for place in index.anchored_near(path) if place >= corpus.records]
        if near:
            retired = {place for place, mark in corpus.marks.items() if mark.status != "partly superseded"}
            hidden = Searcher(index, is_agent=True).hidden() | retired
            near = [place for place in near if place not in hidden][:_MOST_NEAR]
        ours = (entry for entry in index.entries(near) if entry.store == "project")
        covering = (entry for entry in ours if any(parse_target(place).covers(path) for place in entry.places()))
        return [(entry.path, bool(entry.pinned())) for entry in islice(covering, _MOST_ANCHORED)] if since else None

    found = in_last_snapshot(workspace.cache_dir, workspace.repository.root, workspace.caches, look)
    return None if isinstance(found, Notice) else found


def records_anchored_in(workspace: Workspace, paths: list[str], nearness: Callable[[str], int | None]) -> list[Record]:
    """The records with a place in these files to which `nearness` gives a number, the lowest first."""
    from holdfast.records.local import local_records

    def rank(places: Iterable[str]) -> list[int]:
        return sorted(near for near in map(nearness, places) if near is not None)[:1]

    def look(index: SqliteSnapshot, since: int) -> list[Record]:
        searcher = Searcher(index, is_agent=True)
        near = searcher.records(dict.fromkeys(one for path in paths for one in index.anchored_near(path)), _MOST_NEAR)
        ranked = sorted(((found, entry) for entry in near if (found := rank(entry.places()))), key=lambda pair: pair[0])
        records = _current(workspace, index, (entry for _, entry in ranked[:_CONSIDERED]), since)
        return [record for record in records if record.scope != "attached"]

    found = [*(_look_up(workspace, look) or []), *local_records(workspace)]
    return sorted((record for record in found if rank(record.places)), key=lambda record: rank(record.places))


def rules_in_play(workspace: Workspace, paths: list[str]) -> list[Record]:
    """The records about some files or folders, then the decisions and procedures that apply widely, newest first."""

    def is_near(places: list[str]) -> bool:
        return any(parse_target(place).covers(path) for place in places for path in paths)

    def look(index: SqliteSnapshot, since: int) -> list[Record]:
        searcher = Searcher(index, is_agent=True)
        around = dict.fromkeys(document for path in paths for document in index.anchored_near(path))
        near = (entry for entry in searcher.records(around, _MOST_CANDIDATE_RULES) if is_near(entry.places()))
        general = searcher.records(index.general(_RULE_KINDS), _MOST_CANDIDATE_RULES)
        wide = (entry for entry in general if _is_wide(entry.places()))
        records = _current(workspace, index, [*islice(near, _MOST_RULES), *islice(wide, _MOST_RULES)], since)
        records.sort(key=lambda record: record.created or "", reverse=True)
        first = [each for each in records if each.kind in (*_RULE_KINDS, "fact") and is_near(each.places)]
        first.sort(key=lambda record: _is_wide(record.places))
        rest = [each for each in records if each.kind in _RULE_KINDS and _is_wide(each.places)]
        return list({record.id: record for record in (*first, *rest)}.values())

    return _look_up(workspace, look) or []


def _is_wide(places: list[str]) -> bool:
    """Whether a record is about no place in particular, or about all of a folder at the top of the tree."""
    return not places or any(re.fullmatch(_WIDE, parse_target(place).path) for place in places)


def _look_up(workspace: Workspace, look: Callable[[SqliteSnapshot, int], list[Record]]) -> list[Record] | None:
    root = workspace.found_repository.root if workspace.found_repository else workspace.global_root
    found = in_last_snapshot(workspace.cache_dir, root, workspace.caches, look)
    if isinstance(found, Notice):
        workspace.warn_of([found])
        return None
    return found


def _current(workspace: Workspace, index: SqliteSnapshot, entries: Iterable[Entry], since: int) -> list[Record]:
    """These records and those changed since the last search, as their files are now, if an agent may have them."""
    stores = {store_name(store): store for store in workspace.stores()}
    files = dict.fromkeys((entry.store, entry.path) for entry in entries if entry.store in stores)
    for name, store in stores.items():
        files |= dict.fromkeys((name, path) for path in changed_records(store, since))
    found = [(name, record) for name, path in files if (record := record_at(stores[name], path))]
    successions = {name: Succession(one for store, one in found if store == name) for name in stores}
    return [
        record
        for name, record in found
        if may_retrieve(record, is_agent=True, now=time.time())
        and successions[name].status(record) == "active"
        and "superseded" not in map(index.corpus.retired.get, index.versions_of(name, record.id))
    ]
