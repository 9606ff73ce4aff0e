"""What `recall` takes from records without the index: a checkpoint to resume from."""

from holdfast.model.checkpoints import read_checkpoint
from holdfast.model.records import Record
from holdfast.model.secrets import masked
from holdfast.model.shape import Shape
from holdfast.records.catalog import StoredRecords
from holdfast.workspace import Workspace


class Resumed(Shape):
    """The working state that a checkpoint holds."""

    record: Record
    goal: str
    summary: str
    constraints: list[str]
    unresolved: list[str]
    decisions: list[str]
    next_actions: list[str]


def matching_checkpoint(workspace: Workspace, goal: str | None) -> Resumed | None:
    """This project's checkpoint that best fits the goal, or with no goal the newest."""
    checkpoints = StoredRecords(workspace).select(kinds=("checkpoint",), scopes=("project", "local"))[::-1]
    if goal and checkpoints:
        from holdfast.search.finding import find_among
        from holdfast.search.requests import Search

        hits = find_among(workspace, checkpoints, Search([goal]))
        best = {hit.id for hit in hits if hit.score_final >= hits[0].score_final}
        checkpoints = [record for record in checkpoints if record.id in best]
    if not checkpoints:
        return None
    record = masked(checkpoints[0])
    state = read_checkpoint(record.prose)
    summary = state.summary or " ".join(state.complete)
    parts = (state.constraints, state.unresolved, state.decisions, state.next_actions)
    return Resumed(record, record.title, summary, *parts)
