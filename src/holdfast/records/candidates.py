"""What is in the inbox, as one actor may see it."""

from collections.abc import Iterable

from holdfast.model.access import may_know
from holdfast.model.proposals import Candidate, Decision, Proposal, Review
from holdfast.model.records import Record
from holdfast.store.inbox import Inbox, proposal_path
from holdfast.workspace import Workspace


def inbox_of(workspace: Workspace) -> Inbox:
    """A view of the inbox. To write, make it inside `workspace.writing`."""
    return Inbox(workspace.control, workspace.warn)


def pending_count(workspace: Workspace) -> int:
    """How many proposals await review. It lists two folders and reads no file."""
    return len(inbox_of(workspace).pending_ids())


def pending(workspace: Workspace) -> list[Proposal]:
    """The proposals that await review, oldest first."""
    return [candidate.proposal for candidate in visible(workspace, inbox_of(workspace).pending())]


def visible(workspace: Workspace, candidates: Iterable[Candidate | None]) -> list[Candidate]:
    """The candidates that the actor may know of. One about a record quotes it, and is hidden as soon as that is."""
    is_agent = workspace.actor.is_agent
    found = [each for each in candidates if each and may_know(each.proposal.record, is_agent=is_agent)]
    if not is_agent or not any(each.proposal.subjects for each in found):
        return found
    from holdfast.records.catalog import StoredRecords

    hidden = {summary.id for summary in StoredRecords(workspace).hidden()}
    return [each for each in found if hidden.isdisjoint(each.proposal.subjects)]


def record_of(workspace: Workspace, candidate: Candidate) -> Record:
    """A candidate as a record, with its status and the path of its file in the inbox."""
    path = workspace.shown(workspace.control.path(proposal_path(candidate.proposal.id)))
    return candidate.proposal.record.replace(status=candidate.status, path=path)


def review_by(workspace: Workspace, decision: Decision, record: Record, reason: str | None = None) -> Review:
    """The actor's review of a record, dated now."""
    return Review(record.id, decision, signature(workspace), workspace.now(), record.scope, reason or None)


def signature(workspace: Workspace) -> str:
    """How the actor is named in a record: `agent:NAME`, or the person's address."""
    return str(workspace.actor) if workspace.actor.is_agent else workspace.author


def branch_of(workspace: Workspace) -> str | None:
    """The branch that a proposal made now remembers."""
    return workspace.found_repository.branch() if workspace.found_repository else None
