"""Write, move or delete a file of core memory, or one that is read on demand. An agent's change awaits review."""

from typing import Annotated, ClassVar, Literal

from holdfast.core_memory.editing import staged_in, submit_edit
from holdfast.core_memory.listing import CompiledFile, compiled_files, live_folders
from holdfast.core_memory.loading import core_files, core_folders, core_stores
from holdfast.formats.core_edit import CoreEdit, checked_edit
from holdfast.formats.core_text import render_core
from holdfast.hosts.core_delivery import update_imports
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Flag, Positional, Result, WriteRequest
from holdfast.model.shape import Doc, Verbatim
from holdfast.model.tokens import estimate
from holdfast.ops.operation import Effect, operation
from holdfast.records.own_stores import OwnScope, name_in, own_store
from holdfast.records.results import ShownRecord
from holdfast.workspace import Workspace

Status = Literal["written", "moved", "deleted", "unchanged", "candidate"]
_DONE: dict[str, Status] = {"write": "written", "move": "moved", "delete": "deleted"}


class CoreWrite(WriteRequest):
    text_input: ClassVar[str | None] = "text"

    path: Annotated[str, Positional("PATH"), Doc("From the store's root. A file in the root is always loaded.")]
    text: Annotated[str | None, Verbatim, Doc("The file's whole new Markdown.")] = None
    move_to: Annotated[str | None, Flag("move-to", "move", "to"), Doc("Move the file to this path.")] = None
    delete: Annotated[bool, Doc("Delete the file.")] = False
    scope: Annotated[OwnScope, Doc("The store.")] = "project"
    reason: Annotated[str | None, Doc("Why, for the reviewer.")] = None
    based_on: Annotated[str | None, Doc("The `version` from `core read`. A file that has changed is refused.")] = None


class CoreWriteResult(Result):
    path: str
    status: Annotated[Status, Doc("`candidate` means that nothing changes until a person approves.")]
    records: Annotated[list[ShownRecord], Doc("The proposal, when there is one.")]
    text_: Annotated[str, Doc("The compiled text after this.")]
    tokens: Annotated[int, Doc("What core memory costs after this.")]
    budget: int
    files: list[CompiledFile]
    dry_run: bool

    def text(self) -> str:
        if self.records:
            done = f"Proposed as `{self.records[0].id}`. {self.path} changes when a person approves: `holdfast review`."
        else:
            done = f"{self.status.capitalize()}: {self.path}"
        lines = [done, f"Core memory takes {self.tokens:,} of {self.budget:,} tokens."]
        return "\n".join(lines + ["This was a dry run: nothing was written."] * self.dry_run)


@operation(effect=Effect.WRITE, example="holdfast core write conventions.md --input conventions.md")
def core_write(workspace: Workspace, request: CoreWrite) -> CoreWriteResult:
    store, edit = own_store(workspace, request.scope), _edit_of(workspace, request)
    with workspace.writing(f"core {edit.verb}") as change:
        proposal = submit_edit(workspace, change, edit, update_imports, reason=request.reason or "")
        if proposal:
            change.entry = change.entry.replace(action="propose")
        changed, files = bool(change.written()), core_files(workspace, staged=staged_in(change, store))
    compiled = render_core(files, live_folders(workspace, core_stores(workspace), files, core_folders(workspace)))
    return CoreWriteResult(
        path=workspace.shown(store.root / (edit.path if proposal else edit.paths[-1])),
        status="candidate" if proposal else _DONE[edit.verb] if changed else "unchanged",
        records=[proposal] if proposal else [],
        text_=compiled,
        tokens=estimate(compiled),
        budget=workspace.settings.core.budget,
        files=compiled_files(files),
        dry_run=workspace.dry_run,
    )


def _edit_of(workspace: Workspace, request: CoreWrite) -> CoreEdit:
    if (request.text is not None) + (request.move_to is not None) + request.delete != 1:
        hint = "give the Markdown with --input FILE, --input - or --text; or else --move-to PATH, or --delete."
        raise HoldfastError("INVALID_INPUT", "core write takes one of a text, a move and a delete", hint)
    store = own_store(workspace, request.scope)
    to = request.move_to and name_in(workspace, store, request.move_to)
    path = name_in(workspace, store, request.path)
    return checked_edit(CoreEdit(request.scope, path, request.text, to, request.based_on))
