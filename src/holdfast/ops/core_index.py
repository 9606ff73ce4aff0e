"""Give every folder of a store a current `MEMORY.md`. Authored text is never changed."""

from typing import TYPE_CHECKING, Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Result, WriteRequest
from holdfast.model.settings.core import IndexMode
from holdfast.model.shape import Doc
from holdfast.ops.core import Core, core
from holdfast.ops.operation import Effect, operation
from holdfast.records.folder_indexes import Indexes, with_parents
from holdfast.records.own_stores import OwnScope, own_store
from holdfast.store.core_files import markdown_in
from holdfast.store.places import Store
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change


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


def update_all(workspace: Workspace, change: "Change", store: Store, mode: IndexMode | None) -> list[str]:
    """Stage each index that is missing or out of date. One that cannot be updated costs a warning."""
    indexes, updated = Indexes(workspace, change, store, mode), []
    for folder in with_parents(name.rpartition("/")[0] for name in markdown_in(store.root)):
        try:
            if indexes.update(folder):
                updated.append(indexes.shown(folder))
        except HoldfastError as error:
            if error.code == "READ_ONLY":
                raise
            workspace.warn("FILE_SKIPPED", f"{indexes.shown(folder)} is left as it is: {error.message}")
    return sorted(updated)
