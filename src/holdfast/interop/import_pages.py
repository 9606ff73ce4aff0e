"""Importing core files and indexes. They pass the same checks as `core write`, and overwrite nothing."""

from holdfast.core_memory.editing import submit_edit
from holdfast.formats.core_edit import CoreEdit, checked_edit
from holdfast.formats.index_block import authored, is_index
from holdfast.hosts.core_delivery import update_imports
from holdfast.interop.import_batch import IncomingPage
from holdfast.interop.import_run import ImportRun
from holdfast.model.errors import HoldfastError
from holdfast.model.text import decode
from holdfast.records.folder_indexes import is_generated
from holdfast.records.own_stores import from_base, own_store
from holdfast.store.places import read_file, safe_path


def stage_pages(run: ImportRun) -> None:
    """Stage each page, or propose it when it is unreviewed or would replace another text."""
    # Indexes first, or the files beside them would have one generated.
    pages = sorted(run.open_items(run.batch.pages), key=lambda page: not is_index(page.name))
    inbox = run.lookup.inbox
    earlier = (*inbox.pending(), *inbox.rejected()) if pages else ()
    asked = {_edit_key(CoreEdit.of(each.proposal)) for each in earlier if each.proposal.action == "core"}
    for page in pages:
        with run.omissions.trying(page.origin):
            edit = checked_edit(CoreEdit(run.scope or page.scope, page.name, page.text))
            if not run.names.claim(edit.scope, edit.path):
                raise HoldfastError("CONFLICT", f"{edit.path} clashes with another file of the source", "rename one.")
            if _edit_key(edit) in asked:
                run.known += 1
            else:
                _stage(run, page, edit)


def _edit_key(edit: CoreEdit) -> tuple[str, str, str]:
    return edit.scope, edit.path, (edit.text or "").strip()


def _stage(run: ImportRun, page: IncomingPage, edit: CoreEdit) -> None:
    workspace, text = run.workspace, edit.text or ""
    if is_index(edit.path) and is_generated(text.encode(), edit.path):
        return
    store = own_store(workspace, edit.scope)
    present = read_file(safe_path(store.base, from_base(store, edit.path)))
    if present is not None and authored(decode(present)).strip() == authored(text).strip():
        run.known += 1
        return
    is_free = present is None or (is_index(edit.path) and is_generated(present, edit.path))
    review = not (is_free and run.may_skip_review(reviewed=page.reviewed))
    reason = f"Imported from {page.name}."
    if proposal := submit_edit(workspace, run.change, edit, update_imports, reason=reason, review=review):
        run.records.append(proposal.replace(details=None))
    else:
        run.files.append(workspace.shown(store.root / edit.path))
