"""Proposals that write no new record: to archive, to confirm, to report as wrong, or to change core memory."""

from collections.abc import Iterable, Mapping

from holdfast.formats.payload import check_size
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import PAYLOAD_BYTES
from holdfast.model.proposals import Action, Candidate, Proposal
from holdfast.model.records import Anchor, Record, new_id, text_digest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import printable
from holdfast.model.times import to_the_second
from holdfast.records import gate
from holdfast.records.candidates import branch_of, inbox_of, signature, visible
from holdfast.records.results import ShownRecord, shown_candidate
from holdfast.store.changes import Change
from holdfast.store.inbox import encoded
from holdfast.workspace import Workspace


def propose_change(
    workspace: Workspace,
    change: Change,
    action: Action,
    *,
    target: Record | str,
    reason: str = "",
    scope: str | None = None,
    anchors: Iterable[Anchor] = (),
    details: Mapping[str, str] | None = None,
) -> ShownRecord:
    """Put a change to a record, or to the core file at a path, in the inbox."""
    details = dict(details or {})
    subject = target if isinstance(target, Record) else Record(target, "fact", target, "", scope=scope or "project")
    if subject.scope == "attached":
        raise HoldfastError("READ_ONLY", f"{subject.id} is in an attached store", "tell the store's owner instead.")
    heading = {"feedback": f"Reported as {details.get('verdict', 'wrong')}", "core": "Change core memory"}
    record = Record(
        id=new_id(),
        kind=subject.kind,
        title=f"{heading.get(action, action.capitalize())}: {printable(mask_secrets(subject.title))}",
        body=reason,
        status="candidate",
        scope=subject.scope,
        anchors=list(anchors),
        access=subject.access,
        created=to_the_second(workspace.now()),
        proposed_by=signature(workspace),
    )
    proposal = Proposal(action, record, branch_of(workspace), subject.id, details, workspace.now())
    check_size(len(encoded(proposal)), "the proposal", PAYLOAD_BYTES)
    refuse_secrets({"reason": reason, **details})
    inbox = inbox_of(workspace)
    same = (each for each in (*inbox.pending(), *inbox.rejected()) if _asks_the_same(each, proposal))
    for earlier in visible(workspace, same):
        raise gate.duplicate("", shown_candidate(workspace, earlier))
    inbox.propose(change, proposal)
    return shown_candidate(workspace, Candidate(proposal), own=True)


def _asks_the_same(earlier: Candidate, proposal: Proposal) -> bool:
    """Whether a proposal repeats a pending one, or repeats a rejected one without a new reason."""

    def demand(each: Proposal) -> tuple[object, ...]:
        prints = [(anchor.target, anchor.fingerprint, anchor.uses) for anchor in each.record.anchors]
        reason = text_digest("", each.record.body) if earlier.verdict else None
        return each.action, each.target, each.record.scope, each.details, prints, reason

    return demand(earlier.proposal) == demand(proposal)
