"""Show a record's history: what it replaced, what replaced it, and who changed it in this clone."""

from typing import Annotated

from holdfast.model.records import Record
from holdfast.model.requests import Positional, Request
from holdfast.model.shape import Doc
from holdfast.model.times import readable
from holdfast.ops.operation import Effect, operation
from holdfast.records.lineage import lineage
from holdfast.records.lookup import Lookup, not_here
from holdfast.records.results import RecordsResult, shown_candidate
from holdfast.review.annotations import described
from holdfast.store.journal import Entry, read_log
from holdfast.workspace import Workspace


class History(Request):
    id: Annotated[str, Positional(), Doc("Any record in the line of replacements.")]


class HistoryResult(RecordsResult):
    events: Annotated[list[Entry], Doc("What was done to these records in this clone, oldest first.")]

    def text(self) -> str:
        events = [
            f"- {readable(event.at)} {event.action} {', '.join(event.ids)}"
            f" ({event.author if event.actor == 'human' else event.actor})"
            for event in self.events
        ]
        return "\n".join(["# Versions, oldest first\n", super().text(), *["\n# Events\n"] * bool(events), *events])


@operation(effect=Effect.READ, example="holdfast history k7m2")
def history(workspace: Workspace, request: History) -> HistoryResult:
    lookup = Lookup(workspace)
    found, records = lookup.find(request.id), lookup.records
    if isinstance(found, Record):
        start, proposed = [found], []
    elif found.status == "active":
        raise not_here(found)
    else:
        start = [record for record_id in found.proposal.subjects for record in records.with_id(record_id)]
        proposed = [shown_candidate(workspace, found)]
    shown = [*(described(workspace, records, record) for record in lineage(records, start)), *proposed]
    ids = {record.id for record in shown}
    events = [
        entry.replace(ids=[name for name in entry.ids if name in ids])
        for entry in read_log(workspace.control)
        if not ids.isdisjoint(entry.ids)
    ]
    return HistoryResult(shown, events)
