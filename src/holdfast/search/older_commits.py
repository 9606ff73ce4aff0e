"""What an older commit holds that has been made human-only since."""

from collections.abc import Iterator
from contextlib import suppress

from holdfast.formats.access import read_access
from holdfast.formats.front_matter import read_front_matter
from holdfast.git.code import changed_paths
from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError
from holdfast.records.catalog import StoredRecords
from holdfast.store.core_files import read_text
from holdfast.store.places import safe_path
from holdfast.workspace import Workspace


def human_only_now(workspace: Workspace, index: SqliteSnapshot, sources: Sources) -> Iterator[int]:
    """Their places in the snapshot. A record is followed by its id, and any other file by its path."""
    for summary in StoredRecords(workspace).hidden():
        yield from index.versions_of("project", summary.id)
    changed = changed_paths(workspace.repository, sources.commit or "HEAD", None)
    files = range(index.corpus.records, len(index.corpus.documents) if changed else 0)
    for place, entry in zip(files, index.entries(files), strict=True):
        with suppress(HoldfastError):  # A link or an oversized file is read nowhere, so it restricts nothing.
            text = entry.path in changed and read_text(safe_path(workspace.repository.root, entry.path))
            if text and read_access(read_front_matter(text))[0] == "human":
                yield place
