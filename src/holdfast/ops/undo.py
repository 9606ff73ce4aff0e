"""Revert a change, as a new change that can itself be undone. With no id, the latest that is not undone."""

from typing import Annotated

from holdfast.activity.changes import scope_of, shown_path
from holdfast.activity.events import Event
from holdfast.activity.members import narrowed
from holdfast.activity.reverting import revert
from holdfast.activity.targets import Targets
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.workspace import Workspace

_MOST_LINES = 20


class Undo(WriteRequest):
    id: Annotated[
        str | None, Positional(), Doc("An entry of `log`; or a record or session, for the latest change to it.")
    ] = None
    only: Annotated[str | None, Doc("Of a batch, only this record or proposal, with what it replaced.")] = None


class UndoResult(Result):
    id: Annotated[str, Doc("The new change. Undo it to redo.")]
    undone: Annotated[Event, Doc("The entry that was taken back.")]
    paths: Annotated[list[str], Doc("The files of a store that were put back.")]
    dry_run: bool
    deleted: Annotated[list[str], Doc("Those of `paths` that are deleted.")] = []

    def text(self) -> str:
        lines = [f"{'Would undo' if self.dry_run else 'Undid'} `{self.undone.short_id}` {self.undone.what()}"]
        lines += [f"- {path}" for path in self.paths[:_MOST_LINES]]
        lines += [f"- and {len(self.paths) - _MOST_LINES:,} more"] * (len(self.paths) > _MOST_LINES)
        return "\n".join(lines + [f"\n`holdfast undo {self.id}` brings it back."] * (not self.dry_run))


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast undo k7m2")
def undo(workspace: Workspace, request: Undo) -> UndoResult:
    with workspace.writing("undo") as change:
        targets = Targets(workspace)
        target = targets.named(request.id) if request.id else targets.latest()
        event, undoes, edits = narrowed(workspace, targets.changes, target, request.only)
        change.entry = change.entry.replace(undoes=undoes)
        revert(workspace, change, edits)
        if not change.written():
            raise HoldfastError("CONFLICT", f"nothing of {event.short_id} is left to undo", "see `holdfast log`.")
        change.about(*event.ids)
    files = {shown_path(workspace, *file): change.read(*file) for file in change.written() if scope_of(*file)}
    undone = event if workspace.dry_run else event.replace(undone_by=change.entry.id, undoable=False)
    deleted = [path for path, data in files.items() if data is None]
    return UndoResult(change.entry.id, undone, list(files), workspace.dry_run, deleted)
