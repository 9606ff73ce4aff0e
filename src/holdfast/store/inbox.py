"""The inbox and the log of reviews, in the control plane.

`inbox/ID.json` is a proposal and `reviews/ID.DECISION.TOKEN.json` is what someone said of it. No file is ever
rewritten, so two clones merge by union, and the names alone tell what is still waiting.
"""

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, get_args

from holdfast.formats.payload import check_format, dump_json, load_json
from holdfast.model.errors import HoldfastError, Warn
from holdfast.model.ids import random_id
from holdfast.model.proposals import Candidate, Decision, Proposal, Review, reviewed
from holdfast.model.records import FORMAT, is_id
from holdfast.model.shape import Shape
from holdfast.store.control import Control

if TYPE_CHECKING:
    from holdfast.store.changes import Change

INBOX = "inbox"
REVIEWS = "reviews"

_Stored = TypeVar("_Stored", bound=Shape)


def proposal_path(proposal_id: str) -> str:
    """A proposal's file in the control plane."""
    return f"{INBOX}/{proposal_id}.json"


def encoded(value: Shape) -> bytes:
    """A value as a file of the control plane."""
    return dump_json({"format": FORMAT} | value.to_json())


def read_stored(control: Control, path: str, shape: type[_Stored], warn: Warn) -> _Stored | None:
    """The value in a file of the control plane. One that is damaged, or from a later version, costs a warning."""
    from holdfast.model.validation import parse

    try:
        if (data := control.read(path)) is None:
            return None
        return parse(shape, check_format(load_json(data, "it"), "it", FORMAT))
    except (HoldfastError, OSError) as error:
        reason = error.message if isinstance(error, HoldfastError) else error.strerror
        warn("FILE_SKIPPED", f"{control.path(path)}: {reason}")
        return None


class Inbox:
    """The proposals and their reviews. Writes made through this object show in its later reads."""

    def __init__(self, control: Control, warn: Warn) -> None:
        self._control = control
        self._warn = warn
        self._candidates: dict[str, Candidate | None] = {}

    @cached_property
    def ids(self) -> set[str]:
        """Every proposal, reviewed or not."""
        names = (path.removeprefix(f"{INBOX}/") for path in self._control.files(INBOX) if path.endswith(".json"))
        return {name[:-5] for name in names if is_id(name[:-5])}

    @cached_property
    def _review_files(self) -> dict[str, dict[str, Decision]]:
        """The review files of each proposal, with the decision that their names state."""
        decisions: dict[str, Decision] = {name: name for name in get_args(Decision)}
        found: dict[str, dict[str, Decision]] = {}
        for path in self._control.files(REVIEWS):
            parts = path.removeprefix(f"{REVIEWS}/").rsplit(".", 3)
            if len(parts) == 4 and parts[1] in decisions and parts[3] == "json":
                found.setdefault(parts[0], {})[path] = decisions[parts[1]]
        return found

    def _standing(self, proposal_id: str) -> dict[str, Decision]:
        """The reviews that are not undone. `ID.undone.TOKEN.json` cancels the one with the same token."""
        files = self._review_files.get(proposal_id, {})
        undone = {path.split(".")[-2] for path, decision in files.items() if decision == "undone"}
        return {path: decision for path, decision in files.items() if path.split(".")[-2] not in undone}

    def verdicts(self, proposal_id: str) -> set[Decision]:
        """What has been decided about an id. A forgotten record has a verdict too, though it has no proposal."""
        return {decision for decision in self._standing(proposal_id).values() if decision != "edited"}

    def pending_ids(self) -> list[str]:
        """The proposals that await a verdict. No file is read."""
        return sorted(proposal_id for proposal_id in self.ids if not self.verdicts(proposal_id))

    def pending(self) -> list[Candidate]:
        """What awaits a verdict, oldest first."""
        return self._all(self.pending_ids())

    def rejected(self) -> list[Candidate]:
        """What was turned down, oldest first."""
        return self._all([proposal_id for proposal_id in self.ids if self.verdicts(proposal_id) == {"rejected"}])

    def candidate(self, proposal_id: str) -> Candidate | None:
        """A proposal after its reviews, unless it is unreadable, withdrawn or forgotten."""
        if proposal_id not in self._candidates:
            self._candidates[proposal_id] = self._read(proposal_id)
        return self._candidates[proposal_id]

    def as_proposed(self, proposal_id: str) -> Proposal | None:
        """A proposal before any edit, unless it is unreadable."""
        return read_stored(self._control, proposal_path(proposal_id), Proposal, self._warn)

    def propose(self, change: "Change", proposal: Proposal) -> None:
        """Add a proposal."""
        change.write("control", proposal_path(proposal.id), encoded(proposal), based_on=None)
        change.about(proposal.id)

    def review(self, change: "Change", review: Review) -> None:
        """Add a review."""
        # Numbered, so that two edits within one millisecond still have an order.
        earlier = self._review_files.setdefault(review.proposal, {})
        path = f"{REVIEWS}/{review.proposal}.{review.decision}.{len(earlier):03d}{random_id(6)}.json"
        change.write("control", path, encoded(review), based_on=None)
        change.about(review.proposal)
        earlier[path] = review.decision
        if candidate := self._candidates.get(review.proposal):
            self._candidates[review.proposal] = reviewed(candidate.proposal, [review])

    def erase(self, change: "Change", farewell: Review) -> None:
        """Delete all that is held about an id, and leave a review with no text so that no `sync` brings it back."""
        for path in (proposal_path(farewell.proposal), *self._review_files.pop(farewell.proposal, {})):
            if (data := change.read("control", path)) is not None:
                change.write("control", path, None, based_on=data)
        self.review(change, farewell)
        self._candidates[farewell.proposal] = None

    def _all(self, ids: list[str]) -> list[Candidate]:
        found = filter(None, map(self.candidate, ids))
        return sorted(found, key=lambda each: (each.proposal.at, each.proposal.place, each.proposal.id))

    def _read(self, proposal_id: str) -> Candidate | None:
        verdicts = self.verdicts(proposal_id)
        if "forgotten" in verdicts or verdicts == {"withdrawn"}:
            return None
        proposal = self.as_proposed(proposal_id)
        if proposal is None:
            return None
        # A file's name is what was checked, and what a verdict refers to.
        proposal = proposal.replace(record=proposal.record.replace(id=proposal_id))
        reviews = [
            read_stored(self._control, path, Review, self._warn) or Review(proposal_id, decision, "", "", "")
            for path, decision in self._standing(proposal_id).items()
        ]
        return reviewed(proposal, reviews)
