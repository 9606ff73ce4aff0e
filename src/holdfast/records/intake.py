"""Turning drafts into records or candidates, for `add`, `propose`, `supersede`, `promote` and `wrap`."""

from collections.abc import Sequence
from typing import Literal

from holdfast.anchors.current import code_of
from holdfast.model.access import inherited_access
from holdfast.model.errors import HoldfastError
from holdfast.model.promotion import PromotionCandidate
from holdfast.model.proposals import Candidate, Proposal
from holdfast.model.records import Anchor, Record, RecordDraft, Source, new_id, text_digest
from holdfast.model.shape import Shape
from holdfast.model.times import to_the_second
from holdfast.records import gate
from holdfast.records.candidates import branch_of, review_by, signature
from holdfast.records.change_proposals import propose_change as propose_change
from holdfast.records.kept import keep_copy
from holdfast.records.lookup import Lookup
from holdfast.records.publishing import linked, publish, replaced_by
from holdfast.records.results import ShownRecord, shown_candidate
from holdfast.store.changes import Change
from holdfast.workspace import Workspace

Duplicates = Literal["refuse", "skip", "allow"]


class Submitted(Shape):
    """`records` are new, in the order given. `known` is what was there already, for each draft that was skipped."""

    records: list[ShownRecord]
    known: list[ShownRecord]


def submit(
    workspace: Workspace,
    change: Change,
    drafts: Sequence[RecordDraft],
    *,
    scope: str | None = None,
    review: bool = False,
    duplicates: Duplicates = "refuse",
    where: str = "records",
    lenient: bool = False,
) -> Submitted:
    """Stage drafts as records, or as candidates when the actor needs review or `review` asks for it.

    The scope defaults to that of the record replaced, else to `project`. `where` names the list in errors; it is
    empty for a draft that was given alone. With `lenient`, an anchor or a `supersedes` that leads nowhere costs a
    warning and not the batch.
    """
    intake = _Intake(workspace, change, scope, review, duplicates, lenient)
    for number, draft in enumerate(drafts):
        intake.take(draft, f"{where}[{number}]" if where else "")
    intake.lookup.records.update_indexes(change)
    return Submitted(intake.records, intake.known)


def submit_promotions(
    workspace: Workspace,
    change: Change,
    candidates: Sequence[PromotionCandidate],
    *,
    session_id: str | None,
    commit: str | None,
) -> list[str]:
    """Put a wrap's candidates in the inbox, and return their ids. A broken link is dropped with a warning."""
    drafts = [candidate.draft(session_id=session_id, commit=commit) for candidate in candidates]
    new = submit(workspace, change, drafts, review=True, duplicates="skip", where="promotionCandidates", lenient=True)
    return [record.id for record in (*new.records, *new.known) if record.status == "candidate"]


def needs_review(workspace: Workspace, scope: str) -> bool:
    """Whether the actor's changes to a scope wait for a person."""
    return workspace.actor.is_agent and not (scope == "project" and workspace.settings.review == "merge")


def pinned(workspace: Workspace, targets: Sequence[str]) -> list[Anchor]:
    """Anchors with the fingerprints of the code as it is now."""
    if not targets:
        return []
    return code_of(workspace).pin(targets)


class _Intake:
    """Checks and stages the drafts of one batch. Nothing is written unless all pass."""

    def __init__(
        self,
        workspace: Workspace,
        change: Change,
        scope: str | None,
        review: bool,
        duplicates: Duplicates,
        lenient: bool,
    ) -> None:
        self.records: list[ShownRecord] = []
        self.known: list[ShownRecord] = []
        self._workspace = workspace
        self._change = change
        self._scope = scope
        self._review = review
        self._duplicates = duplicates
        self._lenient = lenient
        self.lookup = Lookup(workspace)
        self._repeats = gate.Repeats(self.lookup)
        self._place_of_text: dict[str, str] = {}

    def take(self, given: RecordDraft, where: str) -> None:
        draft = gate.checked_draft(given, where)
        if self._repeats_the_batch(draft, where):
            return
        known = self._known(draft, where)
        if known and not (known.action and known.status == "candidate"):
            self._skip(known, where)
            return
        record = self._drafted(draft, where)
        gate.check_fits(record, where)
        # Review by merge lets an agent settle only what was proposed for the project.
        is_a_persons_call = known is not None and needs_review(self._workspace, known.scope)
        if not self._waits(record.scope) and not is_a_persons_call:
            self._publish(record, known)
        elif known:
            self._skip(known, where)
        else:
            self._propose(record)

    def _skip(self, known: ShownRecord, where: str) -> None:
        self._workspace.warn("DUPLICATE", gate.duplicate(where, known).message)
        self.known.append(known)

    def _without_broken_links(self, draft: RecordDraft, where: str) -> RecordDraft:
        """The draft less the anchors and `supersedes` that would be refused, each with a warning."""
        links = {"anchors": list(draft.anchors), "supersedes": list(draft.supersedes)}
        for name, target in [(name, target) for name, targets in links.items() for target in targets]:
            try:
                pinned(self._workspace, [target]) if name == "anchors" else replaced_by(self.lookup, [target])
            except HoldfastError as error:
                self._workspace.warn(error.code, f"one of {where}.{name} was left out: {error.message}")
                links[name].remove(target)
        return draft.replace(**links)

    def _waits(self, scope: str) -> bool:
        return self._review or needs_review(self._workspace, scope)

    def _repeats_the_batch(self, draft: RecordDraft, where: str) -> bool:
        first = self._place_of_text.setdefault(text_digest(draft.title, draft.body), where)
        if first == where:
            return False
        if self._duplicates == "refuse":
            raise HoldfastError("DUPLICATE", f"{where} is the same as {first}", "send it once.")
        self._workspace.warn("DUPLICATE", f"{where} is the same as {first}")
        return self._duplicates == "skip"

    def _known(self, draft: RecordDraft, where: str) -> ShownRecord | None:
        if self._duplicates == "allow":
            return None
        known = self._repeats.of(draft, retired_too=self._duplicates == "skip")
        if known and self._duplicates == "refuse":
            raise gate.duplicate(where, known)
        return known

    def _drafted(self, draft: RecordDraft, where: str) -> Record:
        workspace = self._workspace
        draft = self._without_broken_links(draft, where) if self._lenient else draft
        replaced = replaced_by(self.lookup, draft.supersedes)
        scope = self._scope or (replaced[0].scope if replaced else "project")
        if not draft.sources and (workspace.actor.is_agent or self._review):
            raise gate.missing_source(where)
        record = Record(id=new_id(), scope=scope, **draft.record_fields()).replace(
            anchors=pinned(workspace, draft.anchors),
            access=draft.access or inherited_access(replaced),
            sources=draft.sources or [Source("conversation", workspace.author)],
            created=to_the_second(workspace.now()),
            proposed_by=signature(workspace),
            approved_by=None if workspace.actor.is_agent or self._review else workspace.author,
        )
        return linked(self.lookup, record, replaced)

    def _propose(self, record: Record) -> None:
        self.lookup.records.files_in(record.scope)
        record = record.replace(status="candidate", approved_by=None, path="")
        proposal = Proposal("replace" if record.supersedes else "add", record, branch_of(self._workspace))
        proposal = proposal.replace(at=self._workspace.now(), place=len(self.records))
        self.lookup.inbox.propose(self._change, proposal)
        self.records.append(shown_candidate(self._workspace, Candidate(proposal), own=True))

    def _publish(self, record: Record, waiting: ShownRecord | None) -> None:
        """Write a record. If the same text was waiting in the inbox, this is its approval."""
        if waiting:
            # Its fingerprints are of the code that the proposer saw.
            seen = {anchor.target: anchor for anchor in waiting.anchors}
            anchors = [seen.get(anchor.target, anchor) for anchor in record.anchors]
            record = record.replace(id=waiting.id, proposed_by=waiting.proposed_by, anchors=anchors)
            self.lookup.inbox.review(self._change, review_by(self._workspace, "approved", record))
        record = publish(self.lookup, self._change, record)
        if waiting and record.scope == "project":
            keep_copy(self._change, record, self.lookup.records.content_of(record))
        self.records.append(ShownRecord(**record.values(), proof=record.proof))
