"""Make archived records active again, or bring back an approved record whose file was lost before a commit."""

from typing import Annotated

from holdfast.model import lifecycle
from holdfast.model.records import Record
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.records.kept import keep_copy
from holdfast.records.lookup import Lookup, changing
from holdfast.records.publishing import mark_replaced
from holdfast.records.results import WrittenResult, written
from holdfast.records.vanished import vanished_files
from holdfast.records.versions import EachBasedOn, require_seen, require_version
from holdfast.store.changes import Change
from holdfast.workspace import Workspace


class Restore(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("The records.")]
    based_on: EachBasedOn = []


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast restore k7m2")
def restore(workspace: Workspace, request: Restore) -> WrittenResult:
    with changing(workspace, "restore") as (lookup, change):
        names = lookup.distinct(request.ids)
        require_seen(lookup, names, request.based_on, "archived")
        result = written(workspace, [_restore(lookup, change, name, request.based_on) for name in names])
    for record in result.records:
        if record.expired:
            workspace.warn("EXPIRED", f"{record.id} is not retrieved until `holdfast edit {record.id} --expires never`")
    return result


def _restore(lookup: Lookup, change: Change, name: str, versions: list[str]) -> Record:
    found = lookup.find(name)
    if not isinstance(found, Record):
        for lost, data in vanished_files(lookup.workspace):
            if lost.id == found.proposal.id:
                require_version(lookup, lost, versions)
                record = lookup.records.create(change, lost, data)
                keep_copy(change, record, data)
                mark_replaced(lookup, change, record)
                return record
    record = lookup.record(name, "be restored")
    if record.status != "archived":
        raise lifecycle.wrong_status(record, "be restored")
    return lookup.records.save(change, lifecycle.moved_to("active", record))
