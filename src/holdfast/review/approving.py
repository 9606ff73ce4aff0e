"""Approving a proposal: publishing its record, or carrying out the change that it asks for."""

from holdfast.anchors.current import freshness_of_all
from holdfast.core_memory.proposals import apply_proposal
from holdfast.hosts.core_delivery import update_imports
from holdfast.model import lifecycle
from holdfast.model.access import inherited_access
from holdfast.model.errors import HoldfastError, Reason
from holdfast.model.proposals import Proposal
from holdfast.model.records import Record, Scope
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.text import decode
from holdfast.records import gate, kept
from holdfast.records.candidates import review_by
from holdfast.records.lookup import Lookup
from holdfast.records.publishing import linked, mark_replaced, move, publish, replaced_by
from holdfast.records.results import ShownRecord
from holdfast.store.changes import Change
from holdfast.workspace import Workspace


def approve_one(lookup: Lookup, change: Change, name: str, chosen: Scope | None, *, here: bool) -> Record:
    """Approve a proposal, into the chosen scope if any. `here` allows one that was made on another branch."""
    workspace = lookup.workspace
    found = lookup.awaiting(name, "be approved")
    if isinstance(found, Record):
        refuse_secrets(decode(lookup.records.content_of(found)), found.path)
        record = lookup.records.save(change, found.replace(status="active", approved_by=workspace.author))
        mark_replaced(lookup, change, record)
        return move(lookup, change, record, chosen or record.scope)
    proposal = found.proposal
    scope = chosen if chosen and proposal.is_record else proposal.record.scope
    if scope == "project" and not here:
        _check_branch(workspace, proposal)
    record = _admit(lookup, change, proposal, scope) if proposal.is_record else _carry_out(lookup, change, proposal)
    lookup.inbox.review(change, review_by(workspace, "approved", proposal.record))
    return record


def close_report(lookup: Lookup, change: Change, name: str, corrected: Record) -> None:
    """Accept a report on a record that is being superseded. One that has had its verdict meanwhile keeps that."""
    workspace = lookup.workspace
    if workspace.actor.is_agent or not workspace.actor.present:
        hint = "leave the report out. A person's own script may set HOLDFAST_ACTOR=human."
        raise HoldfastError("NOT_PERMITTED", "only a person may close a report", hint)
    found = lookup.find(name)
    if isinstance(found, Record) or (found.proposal.action, found.proposal.target) != ("feedback", corrected.id):
        raise HoldfastError("INVALID_INPUT", f"{name} is no report on {corrected.id}", "`holdfast inbox` lists them.")
    if found.status == "candidate":
        lookup.inbox.review(change, review_by(workspace, "approved", found.proposal.record))


def warn_of_stale(workspace: Workspace, records: list[Record]) -> None:
    """Warn of each approved record whose anchored code has changed since it was proposed."""
    anchored = [record for record in records if record.anchors and record.status == "active"]
    if not anchored or workspace.found_repository is None:
        return
    for record, found in zip(anchored, freshness_of_all(workspace, anchored), strict=True):
        if found.is_stale:
            workspace.warn("STALE", f"{record.id} was proposed for other code than this: {found.notice}")


def _check_branch(workspace: Workspace, proposal: Proposal) -> None:
    branch = workspace.repository.branch()
    if proposal.branch and proposal.branch != branch:
        message = f"{proposal.id} was proposed on {proposal.branch}, and this is {branch or 'a detached HEAD'}"
        hint = f"switch to {proposal.branch}, or add --here if it holds on this branch too."
        raise HoldfastError("CONFLICT", message, hint, Reason("other branch", proposal.id, proposal.branch))


def _admit(lookup: Lookup, change: Change, proposal: Proposal, scope: str) -> Record:
    workspace, record = lookup.workspace, proposal.record
    if arrived := lookup.records.with_id(record.id):
        return arrived[0]
    if scope not in ("project", "global", "local"):
        raise HoldfastError("INVALID_INPUT", f"{record.id} names no scope", "choose one with --scope.")
    # It may have come from another clone, so the gate is not taken on trust.
    draft = gate.checked_draft(record.draft(), record.id)
    record = record.replace(title=draft.title, body=draft.body, scope=scope, status="active")
    refuse_secrets(record, record.id)
    replaced = replaced_by(lookup, record.supersedes)
    record = _as_private_as(workspace, linked(lookup, record.replace(approved_by=workspace.author), replaced), replaced)
    gate.check_fits(record, record.id)
    record = publish(lookup, change, record)
    if scope == "project":
        kept.keep_copy(change, record, lookup.records.content_of(record))
    return record


def _as_private_as(workspace: Workspace, record: Record, replaced: list[Record]) -> Record:
    """An agent's replacement for a record that has since been kept from agents must not bring its text back."""
    by_agent = (record.proposed_by or "").partition(":")[0] == "agent"
    if not by_agent or inherited_access(replaced) in ("all", record.access):
        return record
    text = (
        f"{record.id} is for people only, like what it replaces; `holdfast edit {record.id} --access all` changes that"
    )
    workspace.warn("PEOPLE_ONLY", text)
    return record.replace(access=inherited_access(replaced))


def _carry_out(lookup: Lookup, change: Change, proposal: Proposal) -> Record:
    if proposal.action == "core":
        apply_proposal(lookup.workspace, change, proposal, update_imports)
        done = proposal.record.replace(status="active", path=proposal.target or "")
        return ShownRecord.of(done, action="core", target=proposal.target)
    target = lookup.record(proposal.target or "", "be changed")
    if target.status != "active":
        lookup.workspace.warn("NOTHING_TO_DO", f"{target.id} is {target.status} already")
        return target
    if proposal.action == "confirm":
        return lookup.records.save(change, target.replace(anchors=proposal.record.anchors))
    return lookup.records.save(change, lifecycle.moved_to("archived", target))
