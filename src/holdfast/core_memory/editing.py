"""The one way that a file of a store is written, moved or deleted: by a person, an agent, or an approval."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from holdfast.core_memory.loading import ADVICE, Staged, core_files, core_folders
from holdfast.formats.core_edit import CoreEdit, checked_edit, version_of
from holdfast.formats.core_file import Page, is_core_name, read_page
from holdfast.formats.core_text import render_core
from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.index_block import is_index
from holdfast.model.errors import HoldfastError
from holdfast.model.text import decode
from holdfast.model.tokens import estimate
from holdfast.records.folder_indexes import keep_indexes
from holdfast.records.intake import needs_review, propose_change
from holdfast.records.own_stores import from_base, is_agent_writable, is_read_only, own_store, place_of, settings_for
from holdfast.records.results import ShownRecord
from holdfast.store.changes import Change
from holdfast.store.journal import conflict
from holdfast.store.places import Store, read_file, safe_path
from holdfast.workspace import Workspace

AfterEdit = Callable[[Workspace], None]
"""Runs once a change to always-loaded files is written. Hosts use it to update their imports."""

# Front matter by which a file in an agent's own folder could retire a record, or pass for an approved one.
_NEEDS_REVIEW = frozenset(("id", "supersedes", "approved_by"))


def submit_edit(
    workspace: Workspace, change: Change, edit: CoreEdit, then: AfterEdit, *, reason: str = "", review: bool = False
) -> ShownRecord | None:
    """Stage an edit. When it needs review, or `review` asks for that, stage and return its proposal instead."""
    edit = checked_edit(edit)
    store = own_store(workspace, edit.scope)
    waits = review or _needs_review(workspace, store, edit)
    # A sandbox cannot write the global store, but it can propose a change to it.
    files = _Files(store, None if waits and change.pending else change)
    before = files.read(edit.path)
    written = _outcome(workspace, files, edit, before)
    if written == {edit.path: before}:
        workspace.warn("NOTHING_TO_DO", f"{edit.path} has this text already")
        return None
    _check_budget(workspace, store, change, written)
    if waits:
        details = edit.replace(base=version_of(before)).details()
        return propose_change(
            workspace, change, "core", target=edit.path, reason=reason, scope=edit.scope, details=details
        )
    for name, data in written.items():
        change.write(place_of(store), from_base(store, name), data, based_on=files.read(name))
    # An index that was written or deleted on purpose stays as its author left it.
    if folders := {_folder_to_index(name) for name in written if "/" in name or not is_index(name)}:
        keep_indexes(workspace, change, store, folders)
    if any(map(is_core_name, written)):
        change.afterwards(lambda: then(workspace))
    return None


class _Files:
    """A store's files, as a change leaves them so far if there is one."""

    def __init__(self, store: Store, change: Change | None) -> None:
        self.store = store
        self._change = change

    def path(self, name: str) -> Path:
        return safe_path(self.store.base, from_base(self.store, name))

    def read(self, name: str) -> bytes | None:
        if self._change:
            return self._change.read(place_of(self.store), from_base(self.store, name))
        return read_file(self.path(name))


def _needs_review(workspace: Workspace, store: Store, edit: CoreEdit) -> bool:
    if not needs_review(workspace, edit.scope):
        return False
    settings = settings_for(workspace, store)
    if not all(is_agent_writable(settings, name) for name in edit.paths):
        return True
    return bool(_NEEDS_REVIEW & read_front_matter(decode((edit.text or "").encode())).fields.keys())


def _outcome(workspace: Workspace, files: _Files, edit: CoreEdit, before: bytes | None) -> dict[str, bytes | None]:
    """What each path holds after the edit, unless the edit is refused."""
    for name in edit.paths:
        _check_allowed(workspace, files, name)
    if edit.base is not None and edit.base != version_of(before):
        raise conflict(edit.path)
    if edit.text is not None:
        return {edit.path: edit.text.encode()}
    if before is None:
        hint = "give the path from the store's root. `holdfast core` lists the files."
        raise HoldfastError("NOT_FOUND", f"{edit.path} is not in the {edit.scope} store", hint)
    if edit.to is None:
        return {edit.path: None}
    if files.read(edit.to) is not None:
        raise HoldfastError("CONFLICT", f"{edit.to} exists already", "move the file elsewhere, or delete that first.")
    return {edit.to: before, edit.path: None}


def _check_allowed(workspace: Workspace, files: _Files, name: str) -> None:
    path, data = files.path(name), files.read(name)
    page = Page("") if data is None else read_page(decode(data), name, time.time())
    if page.hidden and workspace.actor.is_agent:
        raise HoldfastError("NOT_PERMITTED", f"{name} is not open to agents", "choose another path, or ask a person.")
    if page.read_only or is_read_only(settings_for(workspace, files.store), name):
        cause = "its front matter says" if page.read_only else "the setting core.read_only says"
        raise HoldfastError("READ_ONLY", f"{name} is read-only, as {cause}", "a person can edit the file itself.")
    if page.problem and page.problem[0] == "FORMAT_UNSUPPORTED":
        raise HoldfastError("FORMAT_UNSUPPORTED", f"a later version of Holdfast wrote {name}", "upgrade Holdfast.")
    if data is None and (clash := _clash(files.store, path)):
        raise HoldfastError("CONFLICT", f"{name} clashes with {workspace.shown(clash)}", "choose another path.")


def _clash(store: Store, path: Path) -> Path | None:
    """What stands in the way of a new file, here or on a file system that ignores case."""
    for part in (path, *path.parents[: len(path.relative_to(store.root).parts) - 1]):
        if part.exists() and part.is_dir() == (part == path):
            return part
        siblings = part.parent.iterdir() if part.parent.is_dir() else ()
        if twin := next((s for s in siblings if s.name != part.name and s.name.lower() == part.name.lower()), None):
            return twin
    return None


def _check_budget(workspace: Workspace, store: Store, change: Change, written: Mapping[str, bytes | None]) -> None:
    """Refuse an edit that leaves core memory past its budget and larger than it was."""
    if not any(map(is_core_name, written)):
        return
    earlier = staged_in(change, store)
    now, then = _tokens(workspace, earlier), _tokens(workspace, {**earlier, **_as_staged(store, written)})
    settings = workspace.settings.core
    if then <= settings.budget:
        return
    message = f"this leaves core memory at {then:,} tokens, and its budget is {settings.budget:,}"
    if then > now and settings.over_budget == "refuse":
        raise HoldfastError("CORE_BUDGET_EXCEEDED", message, ADVICE)
    workspace.warn("CORE_BUDGET_EXCEEDED", f"{message}; {ADVICE}")


def staged_in(change: Change, store: Store) -> Staged:
    """The root files of a store that a change alters so far."""
    prefix = from_base(store, "")
    paths = [path for place, path in change.written() if place == place_of(store) and path.startswith(prefix)]
    return _as_staged(store, {path.removeprefix(prefix): change.read(place_of(store), path) for path in paths})


def _as_staged(store: Store, files: Mapping[str, bytes | None]) -> Staged:
    roots = {name: data for name, data in files.items() if is_core_name(name)}
    return {(store.scope, name): None if data is None else decode(data) for name, data in roots.items()}


def _tokens(workspace: Workspace, staged: Staged) -> int:
    return estimate(render_core(core_files(workspace, staged=staged), core_folders(workspace)))


def _folder_to_index(name: str) -> str:
    folder = name.rpartition("/")[0]
    return folder.rpartition("/")[0] if is_index(name) else folder
