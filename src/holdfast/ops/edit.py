"""Change a record or a candidate in place. When the truth has changed, `supersede` keeps the history instead.

Only the fields given change; with none, `$EDITOR` opens. `--expires never` removes the expiry, and an
empty `--proof`, `--applies`, `--trigger-command` or `--trigger-error` removes those.
"""

from typing import Annotated

from holdfast.model.access import is_private
from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Candidate
from holdfast.model.records import Record, Scope
from holdfast.model.requests import Positional
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.records.drafting import DraftFields
from holdfast.records.editing import editable, revise_candidate, with_fields
from holdfast.records.lookup import Lookup, changing
from holdfast.records.publishing import mark_replaced, move
from holdfast.records.results import WrittenResult, written
from holdfast.records.versions import BasedOn, require_seen, text_version
from holdfast.sync.remotes import accepted_remote
from holdfast.workspace import Workspace


class Edit(DraftFields):
    id: Annotated[str, Positional(), Doc("The record or candidate.")]
    scope: Annotated[Scope | None, Doc("Move it to this scope.")] = None
    based_on: BasedOn = None


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast edit k7m2 --tag auth --tag storage")
def edit(workspace: Workspace, request: Edit) -> WrittenResult:
    if not request.given() and not request.scope:
        raise HoldfastError(
            "INVALID_INPUT", "there is nothing to change", "give a field such as --title, or set EDITOR."
        )
    with changing(workspace, "edit") as (lookup, change):
        found, before = editable(lookup, request.id)
        # An edit keeps the fingerprints, so it vouches for no code.
        require_seen(lookup, [request.id], [text_version(request.based_on)] if request.based_on else [], before.status)
        fields = request.given(before.triggers)
        if isinstance(found, Candidate):
            after = with_fields(lookup, before.replace(scope=request.scope or before.scope), fields)
            _warn_if_shared(lookup, before, after)
            return written(workspace, [revise_candidate(lookup, change, found, after)])
        record = lookup.records.save(change, with_fields(lookup, before, fields))
        mark_replaced(lookup, change, record)
        _warn_if_shared(lookup, before, record.replace(scope=request.scope or record.scope))
        return written(workspace, [move(lookup, change, record, request.scope or record.scope)])


def _warn_if_shared(lookup: Lookup, before: Record, after: Record) -> None:
    workspace = lookup.workspace
    if is_private(before) or not is_private(after) or before.id not in lookup.inbox.ids:
        return
    if workspace.found_repository and accepted_remote(workspace):
        carrier = "you sync" if before.status == "candidate" else "you sync, commit and push"
        text = f"if `sync` has shared {before.id}, teammates' copies stay open to their agents until {carrier}"
        workspace.warn("ALREADY_SHARED", f"{text}. The text that was sent stays with them")
