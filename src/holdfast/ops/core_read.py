"""Read one file of a store on demand, or list a folder. An agent gets only what it may retrieve."""

import re
from typing import Annotated, Literal

from holdfast.core_memory.loading import chosen_stores
from holdfast.core_memory.reading import CoreReadResult, read_folder, read_page
from holdfast.formats.record_file import read_record
from holdfast.model.errors import HoldfastError
from holdfast.model.paths import cited_path, inside
from holdfast.model.records import is_record_path
from holdfast.model.requests import Positional, Request
from holdfast.model.shape import Doc
from holdfast.model.text import masked_line
from holdfast.ops.operation import Effect, operation
from holdfast.records.own_stores import name_in
from holdfast.standing.assess import WHILE_READING, assess
from holdfast.workspace import Workspace


class CoreRead(Request):
    path: Annotated[
        str,
        Positional("PATH"),
        Doc("A file or folder, as `core` lists it or from the store's root, or a hub's citation."),
    ]
    scope: Annotated[Literal["project", "global", "attached"] | None, Doc("Only this store.")] = None
    root: Annotated[str | None, Doc("Read from this Agent Memory folder instead.")] = None


@operation(effect=Effect.READ, example="holdfast core read notes/deploys.md")
def core_read(workspace: Workspace, request: CoreRead) -> CoreReadResult:
    stores = sorted(chosen_stores(workspace, request.scope, request.root), key=lambda store: store.scope != "project")
    path = cited_path(request.path).replace("\\", "/")
    named = [store for store in stores if name_in(workspace, store, path) != path]
    for store in named or stores:
        name = inside(name_in(workspace, store, path), "path")
        is_hidden = "/." in f"/{name}"
        if not is_hidden and (found := read_folder(workspace, store, name) or read_page(workspace, store, name)):
            record = read_record(found.content, found.path, store.scope).record if is_record_path(name) else None
            return found.replace(**assess(workspace, [record], patience=WHILE_READING)[0].shown()) if record else found
    if re.match(r"[\w./-]+:[^\d:/]", path) and request.scope in (None, "attached") and workspace.hubs():
        from holdfast.core_memory.hub_reading import read_cited

        if found := read_cited(workspace, request.path):
            return found
    shown = masked_line(request.path, 200)
    hint = "`holdfast core` lists what can be read. The repository's own documents are plain files: open one as such."
    raise HoldfastError("NOT_FOUND", f"no store has {shown} to read", hint)
