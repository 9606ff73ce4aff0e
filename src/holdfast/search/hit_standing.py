"""What the index cannot know of a record that a search found: its standing, and its package."""

from holdfast.index.contents import store_name
from holdfast.index.snapshot import Entry
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Hit
from holdfast.model.limits import MIB, RECORD_BYTES
from holdfast.model.records import Anchor, Record
from holdfast.model.secrets import masked
from holdfast.model.text import decode
from holdfast.search.packages import package_of
from holdfast.store.places import read_file
from holdfast.workspace import Workspace


def with_standing(workspace: Workspace, hit: Hit, record: Record | None, at: str | None = None) -> Hit:
    """A record's hit, checked against the code in the worktree or at a commit."""
    if record is None:
        return hit.replace(freshness="unanchored")
    from holdfast.standing.assess import WHILE_READING, assess

    [now] = assess(workspace, [record], at=at, patience=WHILE_READING)
    # The index has masked the rest of a hit. This comes from files and commits.
    return hit.replace(**masked(now.shown()), package=package_of(workspace, record))


def record_behind(workspace: Workspace, entry: Entry, at: str | None) -> Record | None:
    """The whole record, whose text a change is weighed against. None if it is about no place and can have no proof."""
    data = _file(workspace, entry, at) or b""
    anchors = [Anchor(**anchor) for anchor in entry.pinned()]
    if not entry.anchors and b"proof" not in data:
        return None
    from holdfast.formats.record_file import read_record

    scope = entry.store.partition(":")[0]
    record = read_record(data, entry.path, scope).record if data else None
    record = record or Record(entry.record or "", "fact", entry.title, "", scope=scope, path=entry.path)
    return record.replace(anchors=anchors)  # The index leaves out an anchor whose target holds a secret.


def document_behind(workspace: Workspace, entry: Entry, at: str | None) -> Record | None:
    """A document of the project's that declares anchors, as a record."""
    if entry.store != "project" or not entry.pinned():
        return None
    from holdfast.formats.document_places import declared_record
    from holdfast.formats.front_matter import read_front_matter

    return declared_record(read_front_matter(decode(_file(workspace, entry, at, 2 * MIB) or b"")), entry.path)


def _file(workspace: Workspace, entry: Entry, at: str | None, limit: int = 2 * RECORD_BYTES) -> bytes | None:
    if at:
        from holdfast.anchors.current import code_of

        file = code_of(workspace, at).tree.readable(entry.path)
        return file.source if file else None
    store = next((store for store in workspace.stores() if store_name(store) == entry.store), None)
    try:
        return read_file(store.file(entry.path), limit) if store else None
    except (HoldfastError, OSError):
        return None
