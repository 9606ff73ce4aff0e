"""Reject proposals. An agent that proposes the same again is told the reason."""

from typing import Annotated

from holdfast.formats.payload import check_size
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Record
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE_PRESENT, Effect, operation
from holdfast.records.candidates import review_by
from holdfast.records.lookup import changing
from holdfast.records.results import WrittenResult, shown_candidate, written
from holdfast.records.versions import EachBasedOn, require_seen
from holdfast.workspace import Workspace


class Reject(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("The proposals.")]
    reason: Annotated[str | None, Doc("Why, for whoever proposes it again.")] = None
    based_on: EachBasedOn = []


@operation(effect=Effect.WRITE, actors=PEOPLE_PRESENT, example='holdfast reject k7m2 --reason "The README says so."')
def reject(workspace: Workspace, request: Reject) -> WrittenResult:
    check_size(len(request.reason or ""), "reason", RECORD_BYTES)
    refuse_secrets(request.reason, "reason")
    records: list[Record] = []
    with changing(workspace, "reject") as (lookup, change):
        names = lookup.distinct(request.ids)
        require_seen(lookup, names, request.based_on, "candidate")
        for name in names:
            found = lookup.awaiting(name, "be rejected")
            if isinstance(found, Record):
                records.append(lookup.records.save(change, found.replace(status="rejected")))
            else:
                verdict = review_by(workspace, "rejected", found.proposal.record, request.reason)
                lookup.inbox.review(change, verdict)
                records.append(shown_candidate(workspace, found.replace(verdict=verdict)))
    return written(workspace, records)
