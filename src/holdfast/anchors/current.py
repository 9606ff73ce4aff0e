"""How every operation reaches the code that records are anchored to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from holdfast.model.anchors import AnchorState, Freshness, freshness_of
from holdfast.model.records import Anchor, Record
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.anchors.code import Code

OF_THIS_REPOSITORY = ("project", "local")
ELSEWHERE = "it is about another repository"


def code_of(workspace: Workspace, at: str | None = None) -> "Code":
    """The code of the worktree, or of a resolved commit. There is one of each for a workspace."""
    from holdfast.anchors.code import Code

    return workspace.once(
        (Code, at), lambda: Code(workspace.repository, workspace.cache_dir / "anchors", workspace.cwd, at)
    )


def freshness(
    workspace: Workspace,
    record: Record,
    *,
    scope: str | None = None,
    at: str | None = None,
    patience: float | None = 1.0,
) -> Freshness:
    """A record's freshness. `patience` limits the seconds that the workspace spends searching for moved code."""
    if not record.anchors or workspace.found_repository is None:
        return freshness_of([_elsewhere(anchor.target) for anchor in record.anchors])
    states = code_of(workspace, at).verify_all(record.anchors, patience)
    return _as_one(workspace, record, states, scope in (None, *OF_THIS_REPOSITORY))


def freshness_of_all(
    workspace: Workspace, records: Sequence[Record], at: str | None = None, patience: float | None = None
) -> list[Freshness]:
    """Each record's freshness. A file that several are anchored to is read once."""
    anchors = [anchor for record in records for anchor in record.anchors]
    if not anchors or workspace.found_repository is None:
        return [freshness_of(_elsewhere(anchor.target) for anchor in record.anchors) for record in records]
    states = iter(code_of(workspace, at).verify_all(anchors, patience))
    return [_as_one(workspace, record, [next(states) for _ in record.anchors], True) for record in records]


def _as_one(workspace: Workspace, record: Record, states: list[AnchorState], is_ours: bool) -> Freshness:
    if not is_ours or record.scope not in OF_THIS_REPOSITORY:
        # A record that follows a person from one repository to the next is not stale in those it is not about.
        states = [
            state
            if state.state in ("fresh", "moved") or _was_pinned_here(workspace, anchor)
            else _elsewhere(state.target)
            for anchor, state in zip(record.anchors, states, strict=True)
        ]
    return freshness_of(states, record.id)


def _was_pinned_here(workspace: Workspace, anchor: Anchor) -> bool:
    commit = anchor.commit or ""
    return commit.isalnum() and workspace.repository.find_commit(commit) is not None


def _elsewhere(target: str) -> AnchorState:
    return AnchorState(target, "unknown", None, ELSEWHERE)
