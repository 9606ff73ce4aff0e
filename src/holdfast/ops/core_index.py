"""Give every folder of a store a current `MEMORY.md`. Authored text is never changed."""

from typing import Annotated

from holdfast.model.requests import Result, WriteRequest
from holdfast.model.settings import IndexMode
from holdfast.model.shape import Doc
from holdfast.ops.core import Core, core
from holdfast.ops.operation import Effect, operation
from holdfast.records.folder_indexes import update_all
from holdfast.records.own_stores import OwnScope, own_store
from holdfast.workspace import Workspace


class CoreIndex(WriteRequest):
    scope: Annotated[OwnScope, Doc("The store.")] = "project"
    mode: Annotated[IndexMode | None, Doc("In place of the setting `core.index`.")] = None


class CoreIndexResult(Result):
    files: Annotated[list[str], Doc("The indexes that changed.")]
    text_: Annotated[str, Doc("The compiled text.")]
    tokens: int
    budget: int
    dry_run: bool

    def text(self) -> str:
        verb = "Would update" if self.dry_run else "Updated"
        return "\n".join(f"{verb} {path}" for path in self.files) or "Every index is up to date."


@operation(effect=Effect.WRITE, example="holdfast core index --mode generated")
def core_index(workspace: Workspace, request: CoreIndex) -> CoreIndexResult:
    store = own_store(workspace, request.scope)
    with workspace.writing("core index") as change:
        files = update_all(workspace, change, store, request.mode)
    compiled = core(workspace, Core())
    return CoreIndexResult(files, compiled.text_, compiled.tokens, compiled.budget, workspace.dry_run)
