"""List records, oldest first: the active, unexpired ones unless `--status` asks for others."""

import time
from collections.abc import Iterator
from typing import Annotated, Literal

from holdfast.model.proposals import Candidate
from holdfast.model.records import Kind, Record
from holdfast.model.requests import Request
from holdfast.model.shape import Between, Doc
from holdfast.ops.operation import Effect, operation
from holdfast.records.candidates import visible
from holdfast.records.lookup import Lookup
from holdfast.records.results import RecordsResult, ShownRecord, shown_candidate
from holdfast.review.annotations import described
from holdfast.store.record_summaries import Summary, tag_digest
from holdfast.workspace import Workspace

Listed = Literal["active", "expired", "candidate", "rejected", "superseded", "archived", "all"]


class ListRecords(Request):
    status: Annotated[list[Listed], Doc("Only these statuses.")] = []
    kind: Annotated[list[Kind], Doc("Only these kinds.")] = []
    scope: Annotated[list[Literal["project", "global", "local", "attached"]], Doc("Only these scopes.")] = []
    tag: Annotated[list[str], Doc("Only records that have all of these tags.")] = []
    newest: Annotated[bool, Doc("Put the newest first.")] = False
    limit: Annotated[int | None, Between(0), Doc("The most records to list.")] = None
    offset: Annotated[int, Between(0), Doc("How many to pass over first.")] = 0

    @classmethod
    def adapt(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        return value | {
            key: [value[key]] for key in ("status", "kind", "scope", "tag") if isinstance(value.get(key), str)
        }


class ListResult(RecordsResult):
    total: Annotated[int, Doc("How many records pass the filters, listed or not.")]

    def text(self) -> str:
        return super().text() + (
            f"\n\n{len(self.records):,} of {self.total:,}." if len(self.records) < self.total else ""
        )


@operation(effect=Effect.READ, example="holdfast list --kind decision")
def list_(workspace: Workspace, request: ListRecords) -> ListResult:
    lookup = Lookup(workspace)
    listed = passing(lookup, request)
    page = (listed[::-1] if request.newest else listed)[request.offset :][: request.limit]
    shown: list[ShownRecord] = []
    for item in page:
        if isinstance(item, Candidate):
            shown.append(shown_candidate(workspace, item))
        else:
            shown += [described(workspace, lookup.records, record) for record in lookup.records.load([item])]
    return ListResult(shown, len(listed))


def passing(lookup: Lookup, request: ListRecords) -> list[Summary | Candidate]:
    """All that passes the request's filters, oldest first."""
    wanted = set(request.status or ["active"])
    return [*_stored(lookup, request, wanted), *_proposed(lookup, request, wanted)]


def _stored(lookup: Lookup, request: ListRecords, wanted: set[str]) -> Iterator[Summary]:
    now, tags = time.time(), set(map(tag_digest, request.tag))
    for summary in lookup.records.choose((), request.kind, request.scope, anchored=False, expired=True):
        has_expired = summary.status == "active" and summary.expiry is not None and summary.expiry <= now
        if wanted.isdisjoint(("all", "expired" if has_expired else summary.status)):
            continue
        if tags.issubset(summary.tag_digests):
            yield summary


def _proposed(lookup: Lookup, request: ListRecords, wanted: set[str]) -> Iterator[Candidate]:
    candidates = lookup.inbox.rejected() if wanted & {"rejected", "all"} else []
    candidates += lookup.inbox.pending() if wanted & {"candidate", "all"} else []
    for candidate in visible(lookup.workspace, candidates):
        record = candidate.proposal.record
        in_scope = not request.scope or record.scope in request.scope
        if in_scope and (not request.kind or record.kind in request.kind) and _has_tags(record, request):
            yield candidate


def _has_tags(record: Record, request: ListRecords) -> bool:
    return {tag.casefold() for tag in request.tag} <= {tag.casefold() for tag in record.tags}
