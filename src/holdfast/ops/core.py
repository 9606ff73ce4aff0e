"""Print core memory as an agent gets it: every root file of every store, then what can be read on demand."""

from typing import Annotated, Literal

from holdfast.core_memory.listing import CompiledFile, compiled_files, live_folders
from holdfast.core_memory.loading import chosen_stores, core_files, core_folders, within_budget
from holdfast.formats.core_text import Folder, render_core
from holdfast.model.requests import Request, Result
from holdfast.model.shape import Doc
from holdfast.model.tokens import estimate
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class Core(Request):
    scope: Annotated[Literal["project", "global", "attached"] | None, Doc("Only this store.")] = None
    root: Annotated[str | None, Doc("Compile this Agent Memory folder instead. It is only read.")] = None


class Text(str):
    """Makes `core().text` the field that JSON has under that name, while `text()` works as on every result."""

    def __call__(self) -> str:
        return self.rstrip("\n") or "There is no core memory. Start it with `holdfast core write NAME.md`."


class CoreResult(Result):
    text_: Annotated[str, Doc("The compiled text.")]
    tokens: Annotated[int, Doc("What the text costs with every file in it.")]
    budget: int
    files: list[CompiledFile]
    folders: Annotated[list[Folder], Doc("What can be read on demand.")]

    @property
    def text(self) -> Text:
        return Text(self.text_)


@operation(effect=Effect.READ, example="holdfast core --root ../notes")
def core(workspace: Workspace, request: Core) -> CoreResult:
    stores = chosen_stores(workspace, request.scope, request.root)
    files, tops = core_files(workspace, stores), core_folders(workspace, stores)
    kept, left_out = within_budget(workspace, files, tops)
    folders = live_folders(workspace, stores, files, tops)
    return CoreResult(
        text_=render_core(kept, folders, left_out),
        tokens=estimate(render_core(files, folders)),
        budget=workspace.settings.core.budget,
        files=compiled_files(files, left_out),
        folders=folders,
    )
