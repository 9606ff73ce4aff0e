"""Taking back proposals and reviews, by adding reviews that say so."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Review
from holdfast.records.candidates import inbox_of, review_by
from holdfast.store.inbox import REVIEWS, Inbox, encoded, read_stored
from holdfast.store.journal import Edit
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change


def take_back_reviews(
    workspace: Workspace, change: "Change", proposals: Sequence[Edit], reviews: Sequence[Edit], *, strict: bool
) -> None:
    """Withdraw the proposals and cancel the reviews that a change added.

    A candidate that has had another verdict since is a `CONFLICT`, or just a warning unless `strict`.
    """
    inbox = inbox_of(workspace)
    added: dict[str, list[str]] = {_proposal_in(edit.path): [] for edit in proposals if edit.before is None}
    proposed = set(added)
    for edit in reviews:
        if edit.before is None:
            added.setdefault(_proposal_in(edit.path), []).append(edit.path)
    for name, paths in added.items():
        if later := inbox.verdicts(name) - set(map(_decision_in, paths)):
            message = f"{name} has been {' and '.join(sorted(later))} since"
            if strict:
                raise HoldfastError("CONFLICT", message, f"undo that first: `holdfast log {name}` shows it.")
            workspace.warn("CONFLICT", f"{message}, and stays so")
            continue
        for path in paths:
            _take_back(workspace, change, inbox, path)
        if name in proposed and (candidate := inbox.candidate(name)):
            inbox.review(change, review_by(workspace, "withdrawn", candidate.proposal.record))


def _take_back(workspace: Workspace, change: "Change", inbox: Inbox, path: str) -> None:
    name, token = _proposal_in(path), path.split(".")[-2]
    if _decision_in(path) == "undone":
        # What it cancelled stays cancelled on every machine, so that review is given again.
        twins = (each for each in workspace.control.files(REVIEWS) if each.endswith(f".{token}.json") and each != path)
        inbox.review(change, _read(workspace, next(twins, path + ".cancelled")))
        return
    undoing = Review(name, "undone", workspace.author, workspace.now(), _read(workspace, path).scope)
    target = f"{REVIEWS}/{name}.undone.{token}.json"
    if change.read("control", target) is not None:
        raise HoldfastError("CONFLICT", f"the review of {name} is already undone", "`holdfast inbox` shows what waits.")
    change.write("control", target, encoded(undoing), based_on=None)
    change.about(name)


def _read(workspace: Workspace, path: str) -> Review:
    if review := read_stored(workspace.control, path, Review, workspace.warn):
        return review
    message = f"the review of {_proposal_in(path)} is no longer kept"
    raise HoldfastError("CONFLICT", message, "archive or restore the record instead.")


def _proposal_in(path: str) -> str:
    folder, _, name = path.partition("/")
    return name.rsplit(".", 3 if folder == REVIEWS else 1)[0]


def _decision_in(path: str) -> str:
    return path.split(".")[-3]
