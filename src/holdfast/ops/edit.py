"""Change a record or a candidate in place. When the truth has changed, `supersede` keeps the history instead.

Only the fields given change; with none, `$EDITOR` opens. `--expires never` removes the expiry.
"""

from typing import TYPE_CHECKING, Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.lifecycle import wrong_status
from holdfast.model.proposals import Candidate
from holdfast.model.records import Anchor, Record, Scope
from holdfast.model.requests import Positional
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.records import gate, intake
from holdfast.records.candidates import record_of, review_by
from holdfast.records.drafting import DraftFields
from holdfast.records.lookup import Lookup, changing, not_here
from holdfast.records.publishing import linked, mark_replaced, move, replaced_by
from holdfast.records.results import WrittenResult, shown_candidate, version_of, written
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change


class Edit(DraftFields):
    id: Annotated[str, Positional(), Doc("The record or candidate.")]
    scope: Annotated[Scope | None, Doc("Move it to this scope.")] = None
    based_on: Annotated[str | None, Doc("The `version` that `show` gave. Refused if it has changed since.")] = None


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast edit k7m2 --tag auth --tag storage")
def edit(workspace: Workspace, request: Edit) -> WrittenResult:
    if not request.given() and not request.scope:
        raise HoldfastError(
            "INVALID_INPUT", "there is nothing to change", "give a field such as --title, or set EDITOR."
        )
    with changing(workspace, "edit") as (lookup, change):
        found, before = editable(lookup, request.id)
        if request.based_on and request.based_on != version_of(before):
            hint = f"`holdfast show {before.id}` prints it as it is now; redo your change on that."
            raise HoldfastError("CONFLICT", f"{before.id} changed since it was read", hint)
        if isinstance(found, Candidate):
            after = _edited(lookup, before.replace(scope=request.scope or before.scope), request)
            return written(workspace, [_revise(lookup, change, found, after)])
        record = lookup.records.save(change, _edited(lookup, before, request))
        mark_replaced(lookup, change, record)
        return written(workspace, [move(lookup, change, record, request.scope or record.scope)])


def editable(lookup: Lookup, name: str) -> tuple[Record | Candidate, Record]:
    """What a name stands for, and that as a record, unless it is past editing."""
    found = lookup.find(name)
    record = found if isinstance(found, Record) else record_of(lookup.workspace, found)
    if isinstance(found, Candidate) and found.status == "active":
        raise not_here(found)
    if record.status in ("superseded", "rejected"):
        raise wrong_status(record, "be edited")
    if isinstance(found, Candidate) and not found.proposal.is_record:
        raise HoldfastError("INVALID_INPUT", f"{record.id} proposes no new record to edit", "approve or reject it.")
    return found, record


def _edited(lookup: Lookup, record: Record, request: Edit) -> Record:
    draft = record.draft().replace(**request.given())
    draft = gate.checked_draft(draft.replace(expires=None) if draft.expires == "never" else draft, "")
    replaced = replaced_by(lookup, [name for name in draft.supersedes if name not in record.supersedes])
    if any(old.id == record.id for old in replaced):
        raise HoldfastError(
            "INVALID_INPUT", f"{record.id} cannot supersede itself", "name the record that it replaces."
        )
    links = [name for name in draft.supersedes if name in record.supersedes]
    links += linked(lookup, record, replaced).supersedes
    edited = record.replace(**draft.values() | {"supersedes": list(dict.fromkeys(links))})
    edited = edited.replace(anchors=_anchors(lookup.workspace, record, draft.anchors))
    gate.check_fits(edited, "")
    return edited


def _anchors(workspace: Workspace, record: Record, targets: list[str]) -> list[Anchor]:
    """An anchor that stays keeps its fingerprint: only `confirm` vouches for changed code."""
    held = {anchor.target: anchor for anchor in record.anchors}
    anchors = [held.get(target) or intake.pinned(workspace, [target])[0] for target in targets]
    return list({anchor.target: held.get(anchor.target, anchor) for anchor in anchors}.values())


def _revise(lookup: Lookup, change: "Change", candidate: Candidate, record: Record) -> Record:
    review = review_by(lookup.workspace, "edited", record).replace(record=record.replace(path=""))
    lookup.inbox.review(change, review)
    return shown_candidate(lookup.workspace, lookup.inbox.candidate(record.id) or candidate)
