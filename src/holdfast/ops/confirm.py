"""Mark records as still true of the code as it is now, and renew their fingerprints.

From an agent it is a proposal.
"""

from typing import Annotated

from holdfast.model.records import Record
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, operation
from holdfast.records import intake
from holdfast.records.lookup import Lookup
from holdfast.records.versions import EachBasedOn, require_seen, require_version
from holdfast.standing.assess import assess
from holdfast.standing.checking import renewed_anchors
from holdfast.standing.documents.declared import confirm_document, declared_at, is_document
from holdfast.standing.report import CheckedRecord
from holdfast.workspace import Workspace


class Confirm(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("The records, or the paths of documents with anchors.")]
    anchors: Annotated[list[str], Doc("Where the code is now. These take the place of anchors that are gone.")] = []
    drop_gone: Annotated[bool, Doc("Drop the anchors whose code is gone.")] = False
    reason: Annotated[str, Doc("Why it still holds, for the reviewer of an agent's proposal.")] = ""
    based_on: EachBasedOn = []


class ConfirmResult(Result):
    """The records as they now stand. A proposal changes none until it is approved."""

    records: list[CheckedRecord]
    candidate_ids: Annotated[list[str], Doc("The proposals that an agent's confirmation became.")]
    dry_run: bool

    def text(self) -> str:
        lines = [f"- `{record.id}` {record.title} ({record.states()})" for record in self.records]
        if self.dry_run:
            lines.append("\nThis was a dry run: nothing was written.")
        elif self.candidate_ids:
            lines.append(f"\nProposed as {', '.join(self.candidate_ids)}, for a person to approve: `holdfast review`.")
        return "\n".join(lines)


@operation(effect=Effect.WRITE, example="holdfast confirm k7m2")
def confirm(workspace: Workspace, request: Confirm) -> ConfirmResult:
    refuse_secrets(request.anchors, "anchors")
    records, proposed = [], []
    with workspace.writing("confirm") as change:
        lookup = Lookup(workspace)
        for record in _named(workspace, lookup, request.ids, request.based_on):
            anchors = renewed_anchors(workspace, record, request.anchors, drop_gone=request.drop_gone)
            if anchors == record.anchors:
                workspace.warn("NOTHING_TO_DO", f"{record.id} is fresh already")
            elif is_document(record):
                record = confirm_document(workspace, change, record, anchors)
            elif intake.needs_review(workspace, record.scope):
                proposal = intake.propose_change(
                    workspace, change, "confirm", target=record, reason=request.reason, anchors=anchors
                )
                proposed.append(proposal.id)
            else:
                record = lookup.records.save(change, record.replace(anchors=anchors))
            records.append(record)
    shown = [CheckedRecord.of(record, now) for record, now in zip(records, assess(workspace, records), strict=True)]
    return ConfirmResult(shown, proposed, workspace.dry_run)


def _named(workspace: Workspace, lookup: Lookup, names: list[str], versions: list[str]) -> list[Record]:
    documents = {name: found for name in names if (found := declared_at(workspace, name))}
    others = [name for name in names if name not in documents]
    records = [lookup.record(name, "be confirmed") for name in lookup.distinct(others)] if others or not names else []
    require_seen(lookup, others, versions, "active")
    if len(versions) > len(records):  # A caller may give versions for the records alone.
        for document in documents.values():
            require_version(lookup, document, versions)
    for record in records:
        lookup.records.refuse_attached(record)
    return [*records, *{each.path: each for each in documents.values()}.values()]
