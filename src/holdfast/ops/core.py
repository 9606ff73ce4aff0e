"""Print core memory as an agent gets it: every root file of every store, then what can be read on demand."""

from collections.abc import Sequence
from typing import Annotated, Literal

from holdfast.core_memory.listing import Listing
from holdfast.core_memory.loading import chosen_stores, core_files, core_folders, within_budget
from holdfast.formats.core_file import CoreFile
from holdfast.formats.core_text import Folder, render_core, render_file
from holdfast.model.requests import Request, Result
from holdfast.model.shape import Doc, Shape
from holdfast.model.tokens import estimate
from holdfast.ops.operation import Effect, operation
from holdfast.store.places import Store
from holdfast.workspace import Workspace

# The listing shrinks through these lengths a folder until it fits, so records never push core memory past its budget.
_FILES_A_FOLDER = (20, 8, 3, 0)
_LISTING_TOKENS = 2_000


class Core(Request):
    scope: Annotated[Literal["project", "global", "attached"] | None, Doc("Only this store.")] = None
    root: Annotated[str | None, Doc("Compile this Agent Memory folder instead. It is only read.")] = None


class CompiledFile(Shape):
    """A root file. `loaded` is false when it is left out for the budget."""

    path: str
    scope: str
    tokens: int
    loaded: bool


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


def compiled_files(files: Sequence[CoreFile], left_out: Sequence[CoreFile] = ()) -> list[CompiledFile]:
    """The files as results give them."""
    return [
        CompiledFile(file.path, file.scope, estimate(render_file(file)) if file.text else 0, file not in left_out)
        for file in files
    ]


def live_folders(workspace: Workspace, stores: list[Store], files: list[CoreFile], tops: list[Folder]) -> list[Folder]:
    """The folders with as many of their files named as the budget has room for."""
    spare = workspace.settings.core.budget - estimate(render_core(files, tops))
    room = estimate(render_core([], tops)) + min(spare, _LISTING_TOKENS)
    listings = [Listing(workspace, store) for store in stores] if tops and spare > 0 else []
    for most in _FILES_A_FOLDER:
        filled = [listing.folder(name, most) for listing in listings for name in listing.by_folder]
        folders = sorted({folder.path: folder for folder in (*tops, *filled)}.values(), key=_listing_order)
        if estimate(render_core([], folders)) <= room:
            return folders
    return tops


def _listing_order(folder: Folder) -> tuple[bool, bool, str]:
    return folder.scope != "global", folder.scope != "project", folder.path
