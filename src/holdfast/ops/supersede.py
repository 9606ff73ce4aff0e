"""Replace a record, keeping both the correction and what it corrected. From an agent it is a proposal.

The kind and title default to the old record's. Of the old file, only the status line changes.
"""

from typing import Annotated

from holdfast.model.requests import Positional
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, operation
from holdfast.records import intake
from holdfast.records.drafting import DraftFields
from holdfast.records.lookup import Lookup
from holdfast.records.results import ShownRecord, WrittenResult, written
from holdfast.review.annotations import with_suggestions
from holdfast.workspace import Workspace


class Supersede(DraftFields):
    id: Annotated[str, Positional(), Doc("The record to replace.")]

    @classmethod
    def from_input(cls, payload: object) -> object:
        return payload[0] if isinstance(payload, list) and len(payload) == 1 else payload


@operation(effect=Effect.WRITE, example='holdfast supersede k7m2 --title "The API listens on 7200" --body "Since 2.0."')
def supersede(workspace: Workspace, request: Supersede) -> WrittenResult:
    duplicates: intake.Duplicates = "refuse" if workspace.actor.is_agent else "allow"
    with workspace.writing("supersede") as change:
        old = Lookup(workspace).record(request.id, "be superseded")
        draft = request.draft(kind=old.kind, title=old.title)
        name = old.path if request.id.lower().endswith(".md") else old.id
        draft = draft.replace(supersedes=[name, *draft.supersedes])
        (new,) = intake.submit(workspace, change, [draft], duplicates=duplicates, where="").records
    if old.anchors and request.anchors is None:
        targets = ", ".join(anchor.target for anchor in old.anchors)
        mend = f"a person can add them with `holdfast edit {new.id} --anchor TARGET`"
        workspace.warn("UNANCHORED", f"{new.id} has no anchors, and {old.id} was anchored to {targets}; {mend}")
    lost = [name for name in ("proof", "applies", "triggers", "guard") if getattr(old, name) and not getattr(new, name)]
    if unsaid := [f"`{name}`" for name in lost if name not in request.given()]:
        mend = f"`holdfast edit {new.id}` can add what still fits"
        workspace.warn("NOT_CARRIED_OVER", f"{new.id} lacks the {', '.join(unsaid)} of {old.id}; {mend}")
    retired = [ShownRecord.of(old.replace(status="superseded"), superseded_by=[new.id])] * (new.status == "active")
    return written(workspace, [*with_suggestions(workspace, [new]), *retired])
