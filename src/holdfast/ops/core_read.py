"""Read one file of a store on demand, or list a folder. An agent gets only what it may retrieve."""

from typing import Annotated, Literal

from holdfast.core_memory.listing import Listing
from holdfast.core_memory.loading import chosen_stores, page_of
from holdfast.formats.core_edit import version_of
from holdfast.formats.core_text import render_folder
from holdfast.formats.index_block import INDEX, authored, is_index
from holdfast.model.errors import HoldfastError
from holdfast.model.paths import cited_path, inside
from holdfast.model.records import is_record_path
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.secrets import mask_secrets
from holdfast.model.shape import Doc
from holdfast.model.text import one_line
from holdfast.ops.operation import Effect, operation
from holdfast.records.own_stores import from_base, name_in
from holdfast.store.core_files import holds_markdown, read_text
from holdfast.store.places import Store, safe_path
from holdfast.workspace import Workspace

_MOST_LISTED = 200


class CoreRead(Request):
    path: Annotated[str, Positional("PATH"), Doc("A file or folder, as `core` lists it or from the store's root.")]
    scope: Annotated[Literal["project", "global", "attached"] | None, Doc("Only this store.")] = None
    root: Annotated[str | None, Doc("Read from this Agent Memory folder instead.")] = None


class CoreReadResult(Result):
    path: str
    scope: str
    content: Annotated[str, Doc("The file, with secrets masked. For a folder, its index and its current files.")]
    version: Annotated[str | None, Doc("Give it to `core write` as `basedOn`.")] = None
    notice: Annotated[str | None, Doc("What has become of the code that it is anchored to.")] = None

    def text(self) -> str:
        return "\n\n".join(filter(None, [self.notice and f"> {self.notice}", self.content.rstrip("\n")]))


@operation(effect=Effect.READ, example="holdfast core read notes/deploys.md")
def core_read(workspace: Workspace, request: CoreRead) -> CoreReadResult:
    stores = sorted(chosen_stores(workspace, request.scope, request.root), key=lambda store: store.scope != "project")
    path = cited_path(request.path).replace("\\", "/")
    named = [store for store in stores if name_in(workspace, store, path) != path]
    for store in named or stores:
        name = inside(name_in(workspace, store, path), "path")
        if "/." not in f"/{name}" and (found := _folder(workspace, store, name) or _file(workspace, store, name)):
            return found
    shown = one_line(mask_secrets(request.path), 200)
    hint = "`holdfast core` lists what can be read. The repository's own documents are plain files: open one as such."
    raise HoldfastError("NOT_FOUND", f"no store has {shown} to read", hint)


def _folder(workspace: Workspace, store: Store, name: str) -> CoreReadResult | None:
    folder = safe_path(store.base, from_base(store, name))
    if not holds_markdown(folder):
        return None
    listing, index = Listing(workspace, store), _file(workspace, store, f"{name}/{INDEX}")
    below = [listing.folder(each, 0) for each in listing.by_folder if each.startswith(f"{name}/")]
    lines = [render_folder(each) for each in (listing.folder(name, _MOST_LISTED), *below[:_MOST_LISTED])]
    text = "\n\n".join(filter(None, [index.content.strip() if index else "", "\n".join(lines)]))
    return CoreReadResult(workspace.shown(folder), store.scope, text + "\n")


def _file(workspace: Workspace, store: Store, name: str) -> CoreReadResult | None:
    file = safe_path(store.base, from_base(store, name))
    text = read_text(file) if name.lower().endswith(".md") else None
    if text is None:
        return None
    path, is_agent = workspace.shown(file), workspace.actor.is_agent
    if not page_of(workspace, text, path).served and is_agent:
        return None
    if is_agent and is_record_path(name) and not Listing(workspace, store).has(name):
        return None
    # A generated block may still name a record that has since been kept from agents.
    shown = authored(text) if is_agent and is_index(name) else text
    notice = _notice(workspace, store, text, path) if is_record_path(name) else None
    return CoreReadResult(path, store.scope, mask_secrets(shown), version_of(text.encode()), notice)


def _notice(workspace: Workspace, store: Store, text: str, path: str) -> str | None:
    from holdfast.anchors.current import freshness
    from holdfast.formats.record_file import read_record

    record = read_record(text, path, store.scope).record
    return freshness(workspace, record, scope=store.scope).notice if record and record.anchors else None
