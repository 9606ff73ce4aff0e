"""How every operation reaches the code that records are anchored to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from holdfast.model.anchors import AnchorState, Freshness, freshness_of
from holdfast.model.records import Record
from holdfast.ops.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.anchors.code import Code

_OF_THIS_REPOSITORY = ("project", "local")
_OPEN: "WeakKeyDictionary[Workspace, dict[str | None, Code]]" = WeakKeyDictionary()


def code_of(workspace: Workspace, at: str | None = None) -> "Code":
    """The code of the worktree, or of a resolved commit. There is one of each for a workspace."""
    from holdfast.anchors.code import Code

    opened = _OPEN.setdefault(workspace, {})
    if at not in opened:
        opened[at] = Code(workspace.repository, workspace.cache_dir / "anchors", workspace.cwd, at)
    return opened[at]


def freshness(
    workspace: Workspace,
    record: Record,
    *,
    scope: str | None = None,
    at: str | None = None,
    patience: float | None = 1.0,
) -> Freshness:
    """How a record stands. `patience` is the seconds that the workspace may spend looking for code that moved."""
    if not record.anchors or workspace.found_repository is None:
        return _as_one(record, [_elsewhere(anchor.target) for anchor in record.anchors], scope)
    return _as_one(record, code_of(workspace, at).verify_all(record.anchors, patience), scope)


def freshness_of_all(workspace: Workspace, records: Sequence[Record], at: str | None = None) -> list[Freshness]:
    """How each record stands, however long that takes. A file that several are anchored to is read once."""
    states = iter(code_of(workspace, at).verify_all(anchor for record in records for anchor in record.anchors))
    return [_as_one(record, [next(states) for _ in record.anchors], None) for record in records]


def _as_one(record: Record, states: list[AnchorState], scope: str | None) -> Freshness:
    if record.scope not in _OF_THIS_REPOSITORY or (scope and scope not in _OF_THIS_REPOSITORY):
        # A record that follows a person from one repository to the next is not stale in those it is not about.
        states = [_elsewhere(state.target) if state.state == "gone" else state for state in states]
    return freshness_of(states, record.id)


def _elsewhere(target: str) -> AnchorState:
    return AnchorState(target, "unknown", None, "it is not in this repository")
