"""Staging the reverse of a change.

Files of a store get their earlier content back. Sessions, proposals and reviews are shared between machines by union,
so none is ever deleted: a new file says that it no longer counts.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from holdfast.activity.changes import shown_path
from holdfast.activity.verdicts import take_back_reviews
from holdfast.core_memory.editing import staged_in
from holdfast.formats.core_edit import version_of
from holdfast.formats.index_block import authored, is_index
from holdfast.hosts.core_delivery import update_imports
from holdfast.model.errors import HoldfastError
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.text import decode
from holdfast.records.folder_indexes import is_generated, keep_indexes
from holdfast.records.kept import KEPT
from holdfast.records.own_stores import from_base, own_store
from holdfast.store.core_files import markdown_in
from holdfast.store.inbox import INBOX, REVIEWS
from holdfast.store.journal import Edit, as_bytes
from holdfast.store.places import Store
from holdfast.store.records import LOCAL
from holdfast.store.sessions import SESSIONS
from holdfast.working.undoing import undo_wraps
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change


def revert(workspace: Workspace, change: "Change", edits: Sequence[Edit]) -> None:
    """Stage the reverse of the edits, or raise `CONFLICT` if a file or a candidate has moved on."""
    sessions = _within(edits, SESSIONS)
    undo_wraps(workspace, change, [edit.path.rpartition("/")[2].removesuffix(".json") for edit in reversed(sessions)])
    # A wrap is worth taking back even when a person has reviewed one of its candidates since.
    take_back_reviews(workspace, change, _within(edits, INBOX), _within(edits, REVIEWS), strict=not sessions)
    files = [edit for edit in edits if edit.place != "control"] + _within(edits, LOCAL)
    # Indexes that were only kept up along the way are brought up to date, since other changes may rely on them now.
    upkeep = [] if all(is_index(edit.path) for edit in files) else list(filter(_is_upkeep, files))
    for edit in reversed([edit for edit in files if not (is_index(edit.path) and edit in upkeep)]):
        _restore(workspace, change, edit)
    for place in dict.fromkeys(edit.place for edit in files if edit.place != "control"):
        store = own_store(workspace, place)
        _mend_indexes(workspace, change, store, files, upkeep)
        if any(not is_index(name) for _, name in staged_in(change, store)):
            change.afterwards(lambda: update_imports(workspace))
    for edit in _within(edits, KEPT):
        if change.read("control", edit.path) == as_bytes(edit.after) and _is_about(change, edit):
            change.write("control", edit.path, as_bytes(edit.before), based_on=as_bytes(edit.after))


def _within(edits: Sequence[Edit], folder: str) -> list[Edit]:
    return [edit for edit in edits if edit.place == "control" and edit.path.startswith(f"{folder}/")]


def _is_about(change: "Change", copy: Edit) -> bool:
    """Whether a kept copy belongs to a record that is being reverted, and was not just tidied away in passing."""
    ending = f"-{copy.path.rpartition('/')[2].removesuffix('.json')}.md"
    return copy.after is not None or any(path.endswith(ending) for _, path in change.written())


def _is_upkeep(edit: Edit) -> bool:
    if not is_index(edit.path):
        return False
    before, after = as_bytes(edit.before), as_bytes(edit.after)
    if before is None or after is None:
        return is_generated(before or after, edit.path)
    return authored(decode(before)) == authored(decode(after))


def _restore(workspace: Workspace, change: "Change", edit: Edit) -> None:
    present, before = change.read(edit.place, edit.path), as_bytes(edit.before)
    shown = shown_path(workspace, edit.place, edit.path)
    if version_of(present) != version_of(as_bytes(edit.after)):
        state = "is not there" if present is None else "has changed since"
        hint = f"undo the later changes first (`holdfast log --path {shown}`), on the branch that has them; or edit it."
        raise HoldfastError("CONFLICT", f"{shown} {state}, so nothing was undone", hint)
    refuse_secrets(decode(before or b""), shown)
    change.write(edit.place, edit.path, before, based_on=present)


def _mend_indexes(workspace: Workspace, change: "Change", store: Store, files: list[Edit], upkeep: list[Edit]) -> None:
    prefix = from_base(store, "")
    own = [edit for edit in files if edit.place == store.scope and edit.path.startswith(prefix)]
    moved = [edit for edit in own if None in (edit.before, edit.after) or edit in upkeep]
    names = [edit.path.removeprefix(prefix) for edit in moved if edit.path.lower().endswith(".md")]
    if all(map(is_index, names)) and not upkeep:
        return
    keep_indexes(workspace, change, store, {name.rpartition("/")[0] for name in names})
    made = [edit for edit in upkeep if edit.place == store.scope and edit.before is None]
    for edit in sorted(made, key=lambda edit: -edit.path.count("/")):
        present = change.read(edit.place, edit.path)
        if is_generated(present, edit.path) and _stands_alone(change, store, edit):
            change.write(edit.place, edit.path, None, based_on=present)


def _stands_alone(change: "Change", store: Store, index: Edit) -> bool:
    folder = index.path[: index.path.rfind("/") + 1]
    paths = (folder + name for name in markdown_in(store.base / folder))
    return not any(path != index.path and change.read(index.place, path) is not None for path in paths)
