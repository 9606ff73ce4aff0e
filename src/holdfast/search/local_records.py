"""Search records that are in no snapshot, such as local ones, with no model and no index on disk."""

from collections.abc import Iterable

from holdfast.index.contents import Added
from holdfast.index.snapshot import Entry
from holdfast.index.sqlite_snapshot import temporary_snapshot
from holdfast.model.hits import Filters, Hit
from holdfast.model.records import Record
from holdfast.search.finding import with_freshness
from holdfast.search.requests import Search
from holdfast.search.searcher import Searcher
from holdfast.workspace import Workspace


def find_among(workspace: Workspace, records: Iterable[Record], search: Search) -> list[Hit]:
    """The best of some records, by keywords. The caller has chosen them for this actor, so none is hidden."""
    if not (by_path := {record.path: record for record in records}):
        return []
    from holdfast.formats.record_file import render_record
    from holdfast.index.documents import from_record

    def annotate(hit: Hit, entry: Entry) -> Hit:
        return with_freshness(workspace, hit.replace(origin_type="artifact"), entry)

    files = [
        Added(path.encode("utf-8", "replace"), "local", path, from_record(render_record(record), path, "local"))
        for path, record in by_path.items()
    ]
    search, strictness = search.replace(filters=Filters(statuses=["all"])), workspace.settings.search.strictness
    with temporary_snapshot(files, workspace.caches) as index:
        return Searcher(index, is_agent=False).search(search, annotate, strictness=strictness).hits
