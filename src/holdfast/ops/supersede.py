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
from holdfast.records.versions import BasedOn, places_now, require_seen
from holdfast.review.annotations import with_suggestions
from holdfast.review.approving import close_report
from holdfast.workspace import Workspace


class Supersede(DraftFields):
    id: Annotated[str, Positional(), Doc("The record to replace.")]
    based_on: BasedOn = None
    report: Annotated[str | None, Doc("A report on the record, which this answers and takes out of the inbox.")] = None
    report_based_on: Annotated[str | None, Doc("The `version` that `show` gave for the report.")] = None

    @classmethod
    def from_input(cls, payload: object) -> object:
        return payload[0] if isinstance(payload, list) and len(payload) == 1 else payload


@operation(effect=Effect.WRITE, example='holdfast supersede k7m2 --title "The API listens on 7200" --body "Since 2.0."')
def supersede(workspace: Workspace, request: Supersede) -> WrittenResult:
    duplicates: intake.Duplicates = "refuse" if workspace.actor.is_agent else "allow"
    with workspace.writing("supersede") as change:
        lookup = Lookup(workspace)
        old = lookup.record(request.id, "be superseded")
        require_seen(lookup, [request.id], [request.based_on] if request.based_on else [], "active")
        if request.report and request.report_based_on:
            require_seen(lookup, [request.report], [request.report_based_on], "candidate")
        draft = request.draft(kind=old.kind, title=old.title)
        name = old.path if request.id.lower().endswith(".md") else old.id
        draft = draft.replace(supersedes=[name, *draft.supersedes])
        (new,) = intake.submit(workspace, change, [draft], duplicates=duplicates, where="").records
        if request.report:
            close_report(lookup, change, request.report, old)
    if old.anchors and request.anchors is None:
        found, gone = places_now(workspace, old)
        targets = ", ".join([*found, *(f"{target} (gone)" for target in gone)])
        mend = f"a person can add them with `holdfast edit {new.id} --anchor TARGET`"
        workspace.warn("UNANCHORED", f"{new.id} has no anchors, and the code of {old.id} is at {targets}; {mend}")
    lost = [name for name in ("proof", "applies", "triggers", "guard") if getattr(old, name) and not getattr(new, name)]
    if unsaid := [f"`{name}`" for name in lost if name not in request.given()]:
        mend = f"`holdfast edit {new.id}` can add what still fits"
        workspace.warn("NOT_CARRIED_OVER", f"{new.id} lacks the {', '.join(unsaid)} of {old.id}; {mend}")
    retired = [ShownRecord.of(old.replace(status="superseded"), superseded_by=[new.id])] * (new.status == "active")
    return written(workspace, [*with_suggestions(workspace, [new]), *retired])
