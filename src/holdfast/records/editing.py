"""Changing a record or a candidate in place."""

from typing import Any

from holdfast.model.errors import HoldfastError
from holdfast.model.lifecycle import wrong_status
from holdfast.model.proofs import proof_in
from holdfast.model.proposals import Candidate
from holdfast.model.records import Anchor, Record
from holdfast.records import gate, intake
from holdfast.records.candidates import record_of, review_by
from holdfast.records.lookup import Lookup, not_here
from holdfast.records.publishing import linked, replaced_by
from holdfast.records.results import shown_candidate
from holdfast.store.changes import Change
from holdfast.workspace import Workspace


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


def with_fields(lookup: Lookup, record: Record, fields: dict[str, Any]) -> Record:
    """The record with these fields changed, checked as a new record would be."""
    draft = record.draft().replace(**fields)
    if "proof" not in fields and proof_in(draft.body) is None:
        draft = draft.replace(proof=record.proof)
    if "guard" not in fields and not (draft.triggers and draft.triggers.commands):
        draft = draft.replace(guard=None)
    draft = gate.checked_draft(draft.replace(expires=None) if draft.expires == "never" else draft, "")
    replaced = replaced_by(lookup, [name for name in draft.supersedes if name not in record.supersedes])
    if any(old.id == record.id for old in replaced):
        raise HoldfastError(
            "INVALID_INPUT", f"{record.id} cannot supersede itself", "name the record that it replaces."
        )
    links = [name for name in draft.supersedes if name in record.supersedes]
    links += linked(lookup, record, replaced).supersedes
    edited = record.replace(**draft.record_fields() | {"supersedes": list(dict.fromkeys(links))})
    edited = edited.replace(anchors=_anchors(lookup.workspace, record, draft.anchors))
    gate.check_fits(edited, "")
    return edited


def _anchors(workspace: Workspace, record: Record, targets: list[str]) -> list[Anchor]:
    """An anchor that stays keeps its fingerprint: only `confirm` vouches for changed code."""
    held = {anchor.target: anchor for anchor in record.anchors}
    anchors = [held.get(target) or intake.pinned(workspace, [target])[0] for target in targets]
    return list({anchor.target: held.get(anchor.target, anchor) for anchor in anchors}.values())


def revise_candidate(lookup: Lookup, change: Change, candidate: Candidate, record: Record) -> Record:
    """Store a reviewer's edit of a candidate, which goes on waiting."""
    review = review_by(lookup.workspace, "edited", record).replace(record=record.replace(path=""))
    lookup.inbox.review(change, review)
    change.replaces(f"{candidate.proposal.record.title}\n{candidate.proposal.record.body}".encode("utf-8", "replace"))
    return shown_candidate(lookup.workspace, lookup.inbox.candidate(record.id) or candidate)
