"""Imported core files and indexes. They take the same way in as `core write`, and overwrite nothing."""

from holdfast.core_memory.editing import submit_edit
from holdfast.formats.core_edit import CoreEdit, checked_edit
from holdfast.formats.index_block import authored, is_index
from holdfast.hosts.core_delivery import update_imports
from holdfast.interop.import_batch import IncomingPage
from holdfast.interop.import_run import Arrival
from holdfast.model.errors import HoldfastError
from holdfast.model.text import decode
from holdfast.records.folder_indexes import is_generated
from holdfast.records.own_stores import from_base, own_store
from holdfast.store.places import read_file, safe_path


def land_pages(arrival: Arrival) -> None:
    """Stage each page, or propose it when it is unreviewed or would replace another text."""
    # Indexes first, or the files beside them would have one generated.
    pages = sorted(arrival.open_items(arrival.cargo.pages), key=lambda page: not is_index(page.name))
    inbox = arrival.lookup.inbox
    earlier = (*inbox.pending(), *inbox.rejected()) if pages else ()
    asked = {_demand(CoreEdit.of(each.proposal)) for each in earlier if each.proposal.action == "core"}
    for page in pages:
        with arrival.omissions.trying(page.origin):
            edit = checked_edit(CoreEdit(arrival.scope or page.scope, page.name, page.text))
            if not arrival.names.claim(edit.scope, edit.path):
                raise HoldfastError("CONFLICT", f"{edit.path} clashes with another file of the source", "rename one.")
            if _demand(edit) in asked:
                arrival.known += 1
            else:
                _land(arrival, page, edit)


def _demand(edit: CoreEdit) -> tuple[str, str, str]:
    return edit.scope, edit.path, (edit.text or "").strip()


def _land(arrival: Arrival, page: IncomingPage, edit: CoreEdit) -> None:
    workspace, text = arrival.workspace, edit.text or ""
    if is_index(edit.path) and is_generated(text.encode(), edit.path):
        return
    store = own_store(workspace, edit.scope)
    present = read_file(safe_path(store.base, from_base(store, edit.path)))
    if present is not None and authored(decode(present)).strip() == authored(text).strip():
        arrival.known += 1
        return
    is_free = present is None or (is_index(edit.path) and is_generated(present, edit.path))
    review = not (is_free and arrival.is_vouched_for(reviewed=page.reviewed))
    reason = f"Imported from {page.name}."
    if proposal := submit_edit(workspace, arrival.change, edit, update_imports, reason=reason, review=review):
        arrival.records.append(proposal.replace(details=None))
    else:
        arrival.files.append(workspace.shown(store.root / edit.path))
