"""This clone's local records. They are not indexed, and most clones have none."""

from holdfast.model.records import Record
from holdfast.workspace import Workspace


def local_records(workspace: Workspace) -> list[Record]:
    """The records of scope `local` that the actor may retrieve."""
    if not workspace.control.files("local"):
        return []
    from holdfast.records.catalog import StoredRecords

    return StoredRecords(workspace).select(scopes=("local",))
