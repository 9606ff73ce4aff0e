"""Loading core memory as an agent gets it. Hooks call this, so it runs no git and lists no records."""

import time
from collections.abc import Iterable, Mapping, Sequence

from holdfast.formats.core_file import CoreFile, Page, is_core_name, read_page
from holdfast.formats.core_text import Folder, render_core, render_file
from holdfast.formats.index_block import is_index
from holdfast.model.errors import HoldfastError
from holdfast.model.tokens import estimate
from holdfast.store.core_files import Contents, contents_of, holds_markdown, read_text
from holdfast.store.places import Store
from holdfast.workspace import Workspace, existing_folder

ADVICE = "move detail into a subfolder, which is read on demand, and update MEMORY.md to point to it."

_ORDER = ("global", "project", "attached")

Staged = Mapping[tuple[str, str], str | None]
"""Text that is about to be written, or `None` for a deletion, by scope and name."""


def core_stores(workspace: Workspace) -> list[Store]:
    """The stores in the order that they are loaded: the one that most sessions share comes first."""
    return sorted(workspace.stores(), key=lambda store: _ORDER.index(store.scope))


def chosen_stores(workspace: Workspace, scope: str | None, root: str | None) -> list[Store]:
    """The stores to read: one folder that the caller names, or those of a scope, or all."""
    if root:
        folder = existing_folder(workspace.cwd / root)
        return [Store("attached", folder, label=folder.name)]
    if scope == "project":
        workspace.project_store()  # It says why, when there is none.
    return [store for store in core_stores(workspace) if scope in (None, store.scope)]


def core_files(
    workspace: Workspace, stores: Iterable[Store] | None = None, staged: Staged | None = None
) -> list[CoreFile]:
    """Every root file that an agent may have, in the order of loading, with secrets masked."""
    stores = core_stores(workspace) if stores is None else stores
    return [file for store in stores for file in _files_of(workspace, store, staged or {})]


def core_folders(workspace: Workspace, stores: Iterable[Store] | None = None) -> list[Folder]:
    """The top-level folders of each store. Empty ones are left out: git omits them, so clones would differ."""
    return [
        Folder(workspace.shown(store.root / name), store.scope)
        for store in (core_stores(workspace) if stores is None else stores)
        for name in _root_of(workspace, store).folders
        if any(holds_markdown(root / name) for root in store.roots)
    ]


def within_budget(
    workspace: Workspace, files: Sequence[CoreFile], folders: Sequence[Folder]
) -> tuple[list[CoreFile], list[CoreFile]]:
    """The files to load and those to leave out. Past the budget there is a warning, and `refuse` keeps what fits."""
    settings = workspace.settings.core
    text = render_core(files, folders)
    # No byte costs more than a token, which spares most hooks the estimate.
    if len(text.encode("utf-8", "replace")) <= settings.budget or (tokens := estimate(text)) <= settings.budget:
        return list(files), []
    if not any(warning.code == "CORE_BUDGET_EXCEEDED" for warning in workspace.warnings):  # A write says it first.
        workspace.warn("CORE_BUDGET_EXCEEDED", f"core memory takes {tokens:,} tokens of {settings.budget:,}; {ADVICE}")
    if settings.over_budget == "warn":
        return list(files), []
    room = settings.budget - estimate(render_core([], folders, files))
    kept, left_out = [], []
    for file in files:
        cost = estimate(f"\n\n{render_file(file)}") if file.text else 0
        if cost <= max(room, 0):
            kept.append(file)
            room -= cost
        else:
            left_out.append(file)
    return kept, left_out


def page_of(workspace: Workspace, text: str, path: str) -> Page | None:
    """Parse a file of a store, and warn of any problem. `None` if the file is hidden from the actor."""
    page = read_page(text, path, time.time())
    if page.hidden and workspace.actor.is_agent:
        return None
    if page.problem:
        workspace.warn(*page.problem)
    return page


def _files_of(workspace: Workspace, store: Store, staged: Staged) -> Iterable[CoreFile]:
    own = {name: text for (scope, name), text in staged.items() if scope == store.scope and is_core_name(name)}
    root = _root_of(workspace, store)
    for name in root.links:
        workspace.warn("FILE_SKIPPED", f"{workspace.shown(store.root / name)} is a symbolic link, and is not followed")
    for name in sorted({*root.files, *own}, key=lambda name: (not is_index(name), name)):
        file = store.root / name
        path = workspace.shown(file)
        try:
            source = store.file(f"{store.folder}/{name}") if store.copies else file
            text = own[name] if name in own else read_text(source)
        except HoldfastError as error:
            workspace.warn("FILE_SKIPPED", f"{path} is left out: {error.message}")
            continue
        if text is not None and (page := page_of(workspace, text, path)) and page.served:
            from holdfast.model.secrets import mask_secrets

            body, description = mask_secrets(page.body), mask_secrets(page.description)
            yield CoreFile(store.scope, file, path, body, description, store.label)


def _root_of(workspace: Workspace, store: Store) -> Contents:
    try:
        found = [contents_of(root).values().values() for root in store.roots]
        return Contents(*(sorted({name for names in kind for name in names}) for kind in zip(*found, strict=True)))
    except OSError as error:
        workspace.warn("FILE_SKIPPED", f"{workspace.shown(store.root)} cannot be read: {error.strerror}")
        return Contents([], [], [])
