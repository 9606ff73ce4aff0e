"""Reading one record from its file. An index or a cache may name a record, but a hook shows only what is there now."""

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Record
from holdfast.store.places import Store, read_file
from holdfast.workspace import Workspace


def record_at(store: Store, path: str, scope: str | None = None) -> Record | None:
    """The record in a file, by path from the store's base. Its scope is the store's, unless one is given."""
    from holdfast.formats.record_file import read_record

    try:
        data = read_file(store.file(path), 2 * RECORD_BYTES)
    except (HoldfastError, OSError):
        return None
    return None if data is None else read_record(data, path, scope or store.scope).record


def reread(workspace: Workspace, record: Record) -> Record | None:
    """A record of which only the id, scope and path are known."""
    found = (record_at(store, record.path) for store in workspace.stores() if store.scope == record.scope)
    return next((each for each in found if each and each.id == record.id), None)
