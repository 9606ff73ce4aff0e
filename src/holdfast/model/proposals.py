"""Proposals and their reviews. Both are immutable, so two inboxes merge by union."""

from __future__ import annotations

from typing import Annotated, Literal

from holdfast.model.records import Access, Record, Status
from holdfast.model.shape import Shape, Verbatim

Action = Literal["add", "replace", "archive", "confirm", "feedback", "core"]
# `undo` deletes nothing, or `sync` would bring it back: it withdraws a proposal, and marks a review as undone.
Decision = Literal["edited", "approved", "rejected", "forgotten", "withdrawn", "undone"]

EDIT_OF = "editOf"
"""The key in `details` of a replacement that began as an edit of that record, and so is a copy of it."""


class Proposal(Shape):
    """A change that awaits a person.

    For `add` and `replace`, `record` is the candidate, and keeps its id when it is approved. For the other
    actions, `record` describes the proposal (its body is the reason), and `target` is the record or file at stake.
    `at` and `place`, its place in its batch, order the inbox.
    """

    action: Action
    record: Record
    branch: str | None = None
    target: str | None = None
    details: dict[str, Annotated[str, Verbatim]] = {}
    at: str = ""
    place: int = 0

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def subjects(self) -> list[str]:
        """What it would replace or change."""
        return [*self.record.supersedes, self.target] if self.target else self.record.supersedes

    @property
    def is_record(self) -> bool:
        """Whether approving it writes a new record."""
        return self.action in ("add", "replace")


class Review(Shape):
    """One entry in the log of reviews. An edit carries the candidate as the reviewer left it.

    When the edit makes it human-only, teammates are sent `access` in place of that.
    """

    proposal: str
    decision: Decision
    by: str
    at: str
    scope: str
    reason: str | None = None
    record: Record | None = None
    access: Access | None = None


class Candidate(Shape):
    """A proposal with its latest edit applied, and the verdict on it if there is one."""

    proposal: Proposal
    verdict: Review | None = None

    @property
    def status(self) -> Status:
        if self.verdict is None:
            return "candidate"
        return "active" if self.verdict.decision == "approved" else "rejected"


def reviewed(proposal: Proposal, reviews: list[Review]) -> Candidate:
    """The proposal after its reviews.

    Two clones may each have given a verdict before they synced. Approval outranks rejection, because its record
    has been written; otherwise the first counts.
    """
    ordered = sorted(reviews, key=lambda review: (review.at, review.by))
    for edit in (review for review in ordered if review.decision == "edited"):
        if edit.record and proposal.is_record:
            action: Action = "replace" if edit.record.supersedes else "add"
            proposal = proposal.replace(action=action, record=edit.record.replace(id=proposal.id))
        if edit.access == "human":
            proposal = proposal.replace(record=proposal.record.replace(access="human"))
    ranked = ("forgotten", "approved", "rejected")
    verdict = next((review for decision in ranked for review in ordered if review.decision == decision), None)
    return Candidate(proposal, verdict)
