"""Retire records that no longer hold and have no replacement. From an agent it is a proposal."""

from typing import Annotated

from holdfast.model import lifecycle
from holdfast.model.records import Record
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, operation
from holdfast.records import intake
from holdfast.records.lookup import changing
from holdfast.records.results import WrittenResult, written
from holdfast.records.versions import EachBasedOn, require_seen
from holdfast.workspace import Workspace


class Archive(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("The records.")]
    reason: Annotated[str, Doc("Why, for the reviewer of an agent's proposal.")] = ""
    based_on: EachBasedOn = []


@operation(effect=Effect.WRITE, example="holdfast archive k7m2")
def archive(workspace: Workspace, request: Archive) -> WrittenResult:
    records: list[Record] = []
    with changing(workspace, "archive") as (lookup, change):
        names = lookup.distinct(request.ids)
        require_seen(lookup, names, request.based_on, "active")
        for name in names:
            record = lookup.record(name, "be archived")
            archived = lifecycle.moved_to("archived", record)
            if intake.needs_review(workspace, record.scope):
                records.append(
                    intake.propose_change(workspace, change, "archive", target=record, reason=request.reason)
                )
            else:
                records.append(lookup.records.save(change, archived))
    return written(workspace, records)
