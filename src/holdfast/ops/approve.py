"""Accept proposals: a candidate becomes a record under the same id, and any other proposal is carried out."""

from typing import Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.records import Scope
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE_PRESENT, Effect, operation
from holdfast.records import kept
from holdfast.records.lookup import changing
from holdfast.records.results import WrittenResult, written
from holdfast.records.versions import EachBasedOn, require_seen
from holdfast.review.approving import approve_one, warn_of_stale
from holdfast.workspace import Workspace


class Approve(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("The proposals, all approved or none.")]
    scope: Annotated[Scope | None, Doc("Where the records go, if not where they were proposed for.")] = None
    here: Annotated[bool, Doc("Approve on this branch what was proposed on another.")] = False
    based_on: EachBasedOn = []
    each_scope: Annotated[list[Scope], Doc("In place of one scope for all: one for each id, in their order.")] = []


@operation(effect=Effect.WRITE, actors=PEOPLE_PRESENT, example="holdfast approve k7m2 --scope local")
def approve(workspace: Workspace, request: Approve) -> WrittenResult:
    if request.each_scope and (request.scope or len(request.each_scope) != len(request.ids)):
        hint = "give --scope once for all, or --each-scope once for each id."
        raise HoldfastError("INVALID_INPUT", "the scopes do not pair off with the ids", hint)
    scopes = dict(zip(request.ids, request.each_scope, strict=False))
    with changing(workspace, "approve") as (lookup, change):
        kept.drop_committed_copies(workspace, change)
        names = lookup.distinct(request.ids)
        require_seen(lookup, names, request.based_on, "candidate")
        records = [
            approve_one(lookup, change, name, scopes.get(name, request.scope), here=request.here) for name in names
        ]
    warn_of_stale(workspace, records)
    return written(workspace, records)
