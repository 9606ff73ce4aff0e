"""Which documents a search's filters rule out. They apply before ranking, so they never empty the top of the list."""

import json

from holdfast.index.snapshot import SnapshotIndex
from holdfast.model.hits import Filters
from holdfast.model.paths import Globs
from holdfast.model.records import kind_named


def ruled_out(index: SnapshotIndex, filters: Filters) -> set[int]:
    """The places of the documents that fail a filter. `Corpus.withheld` applies the statuses."""
    corpus = index.corpus
    failed: set[int] = set()
    if filters.origin == "record":
        failed.update(range(corpus.records, len(corpus.documents)))
    elif filters.origin == "document":
        failed.update(range(corpus.records))
    if filters.kinds or filters.tags or filters.paths or filters.scopes:
        kinds, tags = set(map(_kind, filters.kinds)), set(map(str.casefold, filters.tags))
        paths = Globs(filters.paths) if filters.paths else None
        failed.update(
            place
            for place, entry in enumerate(index.entries(range(len(corpus.documents))))
            if (kinds and _kind(entry.kind) not in kinds)
            or (tags and not tags <= set(map(str.casefold, json.loads(entry.tags or "[]"))))
            or (filters.scopes and entry.store.partition(":")[0] not in filters.scopes)
            or (paths is not None and not paths.matches(entry.path))
        )
    return failed


def _kind(name: str) -> str:
    """An ADR among the documents is a decision too."""
    return kind_named(name) or name.lower()
