"""What a project's sync may carry. Whatever is local, global or for people only stays on this machine."""

from functools import cached_property

from holdfast.model.access import is_human_only, is_private
from holdfast.model.proposals import Proposal, Review
from holdfast.model.records import text_digest
from holdfast.model.sessions import Session
from holdfast.records.candidates import inbox_of
from holdfast.store.entries import Entry
from holdfast.store.record_summaries import Summaries
from holdfast.store.records import LOCAL, LocalRecordFiles, RecordFiles
from holdfast.workspace import Workspace


class Privacy:
    """What is private in this clone. It is the same for every actor, so that an agent's sync sends no more."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._inbox = workspace, inbox_of(workspace)

    def keeps(self, proposal_id: str) -> bool:
        """Whether a proposal's text stays here, going by its latest edit."""
        candidate = self._inbox.candidate(proposal_id)
        if candidate is None:
            return True
        record = candidate.proposal.record
        marks = (record.id, text_digest(record.title, record.body), *candidate.proposal.subjects)
        return not self._personal.isdisjoint(marks) or not is_for_the_team(candidate.proposal)

    def as_shared(self, entry: Entry) -> Entry | None:
        """An entry as the team may have it, if at all."""
        if isinstance(entry, Session):
            # They went to the inbox when it was wrapped, and travel from there if they may.
            return entry.replace(promotion_candidates=[])
        if isinstance(entry, Review) and entry.decision != "edited":
            # Teammates must still learn that a candidate which they were sent is settled.
            reason = None if self.keeps(entry.proposal) else entry.reason
            return entry.replace(scope="project", reason=reason, record=None)
        candidate = self._inbox.candidate(entry.id if isinstance(entry, Proposal) else entry.proposal)
        if candidate and isinstance(entry, Review) and is_human_only(candidate.proposal.record):
            # Teammates who were sent it must keep it from their agents too. The edited text stays here.
            narrows = is_human_only(entry.record or entry)
            return entry.replace(scope="project", reason=None, record=None, access="human") if narrows else None
        if candidate is None or self.keeps(candidate.proposal.id):
            return None
        if is_for_the_team(entry):
            return entry
        # It was private until a reviewer edited it, so only the edited text may go.
        return candidate.proposal if isinstance(entry, Proposal) else None

    def is_touched_by(self, entry: Entry) -> bool:
        """Whether an entry from a remote would change, or pass judgement on, something private."""
        if not isinstance(entry, Review):
            return isinstance(entry, Proposal) and not self._personal.isdisjoint(entry.subjects)
        candidate = self._inbox.candidate(entry.proposal)
        if candidate is None or is_for_the_team(candidate.proposal):
            return False
        return entry.record is not None or candidate.proposal.record.scope != "project"

    @cached_property
    def _personal(self) -> set[str]:
        """The id and the text's digest of every local and global record."""
        workspace = self._workspace
        stores = (
            RecordFiles(workspace.global_store(), workspace.shown(workspace.global_root)),
            LocalRecordFiles(workspace.control, workspace.shown(workspace.control.home / LOCAL)),
        )
        summaries = [each for files in stores for each in Summaries(files, workspace.cache_dir, save=False).all]
        return {mark for summary in summaries for mark in (summary.id, summary.digest) if mark}


def is_for_the_team(entry: Entry) -> bool:
    """Whether an entry, by what it says itself, is of project scope and open to agents."""
    if isinstance(entry, Session):
        return True
    is_personal = isinstance(entry, Review) and entry.scope != "project"
    return not is_personal and not (entry.record and is_private(entry.record))
