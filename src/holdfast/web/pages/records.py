"""Records: search and filters, and each record's versions and history."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from starlette.responses import Response

from holdfast.history.code_past import whole_history
from holdfast.model.anchors import Evidence, parse_target
from holdfast.model.code_history import CodeCommit
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Filters
from holdfast.model.proposals import Candidate
from holdfast.model.records import is_id
from holdfast.model.secrets import masked
from holdfast.model.text import folded
from holdfast.model.validation import parse
from holdfast.ops.archive import archive
from holdfast.ops.history import history
from holdfast.ops.list_ import ListRecords, list_, passing
from holdfast.ops.restore import restore
from holdfast.ops.show import show
from holdfast.records.catalog import StoredRecords
from holdfast.records.lookup import Lookup
from holdfast.records.results import ShownRecord, shown_candidate
from holdfast.review.annotations import described
from holdfast.review.view import stale_view
from holdfast.search.finding import find, find_among
from holdfast.search.requests import Search
from holdfast.web.paging import PAGE_SIZE, Pager, page_number
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit, named
from holdfast.workspace import Workspace

_MOST_FOUND = 2 * PAGE_SIZE
_UNREVIEWED = {"candidate", "rejected"}


class _Timeline(NamedTuple):
    place: str
    commits: list[CodeCommit]
    complete: bool


def show_all(visit: Visit) -> Response:
    asked = {name: [value] for name in ("status", "kind", "scope", "tag") if (value := visit.asked(name))}
    wanted = parse(ListRecords, asked).replace(newest=True)
    if words := visit.asked("q"):
        found: dict[str, ShownRecord] = {}
        for record in chain(_found(visit.workspace, words, wanted), _containing(visit.workspace, words, wanted)):
            found.setdefault(record.path or record.id, record)
            if len(found) > _MOST_FOUND:
                break
        best = list(found.values())[:_MOST_FOUND]
        pager = Pager(len(best), visit.asked("page"))
        return visit.page(
            "records.html", records=pager.of(best), pager=pager, narrowed=True, capped=len(found) > len(best)
        )
    offset = (page_number(visit.asked("page")) - 1) * PAGE_SIZE
    listed = list_(visit.workspace, wanted.replace(limit=PAGE_SIZE, offset=offset))
    pager = Pager(listed.total, visit.asked("page"))
    if pager.start != offset:
        listed = list_(visit.workspace, wanted.replace(limit=PAGE_SIZE, offset=pager.start))
    narrowed = any(value != ["active"] for value in asked.values())
    return visit.page("records.html", records=listed.records, pager=pager, narrowed=narrowed)


def show_one(visit: Visit) -> Response:
    record = visit.run(show, id=visit.name).record
    past = visit.run(history, id=visit.name)
    code = stale_view(visit.workspace, record).code
    return visit.page("record.html", record=record, past=past, code=code, timelines=_timelines(visit.workspace, code))


def _timelines(workspace: Workspace, code: list[Evidence]) -> list[_Timeline]:
    """The commits that changed each anchor's code. A folder, and code that is gone, have none."""
    found = []
    for place in dict.fromkeys(each.now or each.target for each in code if each.state != "gone"):
        with suppress(HoldfastError):
            commits, complete = whole_history(workspace, parse_target(place))
            found.append(_Timeline(place, masked(commits), complete))
    return found


def archive_one(visit: Visit) -> Response:
    result = visit.run(archive, ids=[visit.name], based_on=[visit.version()])
    return _stay(visit, "Archived", result.records[0])


def restore_one(visit: Visit) -> Response:
    result = visit.run(restore, ids=[visit.name], based_on=[visit.version()])
    return _stay(visit, "Restored", result.records[0])


def _stay(visit: Visit, verb: str, record: ShownRecord) -> Response:
    return visit.done(f"{verb} {named([record.title])}.", then=Address(visit.path), undone=Address(visit.path))


def _found(workspace: Workspace, words: str, wanted: ListRecords) -> Iterator[ShownRecord]:
    """The record with that id, then the best matches. A person's browsing stays out of the usage log."""
    stored = StoredRecords(workspace)
    if is_id(words):
        yield from (masked(described(workspace, stored, record)) for record in stored.matching(words))
    unindexed = {record.path: record for record in _unindexed(workspace, wanted)}
    hits = []
    if wanted.scope != ["local"] and _UNREVIEWED.isdisjoint(wanted.status):
        filters = Filters([*wanted.kind], wanted.tag, [], [*wanted.scope], [*wanted.status], "record")
        hits = find(workspace, Search([words], _MOST_FOUND + 1, filters=filters), unborn=True).hits
    hits = [*find_among(workspace, unindexed.values(), Search([words], _MOST_FOUND + 1), hits), *hits]
    for hit in sorted(hits, key=lambda hit: -hit.score_final):
        with suppress(HoldfastError):  # Its file has gone since, or shares its id, which `audit` reports.
            yield unindexed.get(hit.path) or masked(described(workspace, stored, stored.get(hit.id or "")))


def _containing(workspace: Workspace, words: str, wanted: ListRecords) -> Iterator[ShownRecord]:
    """The records that have each word, if only as part of a longer one, the newest first."""
    lookup, parts = Lookup(workspace), folded(words).split()
    for item in reversed(passing(lookup, wanted)):
        for record in [item.proposal.record] if isinstance(item, Candidate) else lookup.records.load([item]):
            text = folded(" ".join([record.title, record.body, *record.tags, *record.aliases, *record.places]))
            if all(part in text for part in parts):
                yield masked(
                    shown_candidate(workspace, item)
                    if isinstance(item, Candidate)
                    else described(workspace, lookup.records, record)
                )


def _unindexed(workspace: Workspace, wanted: ListRecords) -> Iterator[ShownRecord]:
    """The local records and proposals, which the search index does not hold."""
    if wanted.scope in ([], ["local"]):
        yield from list_(workspace, wanted.replace(scope=["local"])).records
    if statuses := _UNREVIEWED if "all" in wanted.status else _UNREVIEWED.intersection(wanted.status):
        yield from list_(workspace, wanted.replace(status=sorted(statuses))).records


PAGES = [
    Page("/records", show_all),
    Page("/records/{name}", show_one, {"archive": archive_one, "restore": restore_one}),
]
