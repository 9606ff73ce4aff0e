"""Which documents a search's filters rule out. They apply before ranking, so they never empty the top of the list."""

import json
from collections.abc import Callable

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
        passes, entries = passing(filters), enumerate(index.entries(range(len(corpus.documents))))
        failed.update(place for place, entry in entries if not passes(entry.store, entry.path, entry.kind, entry.tags))
    return failed


def passing(filters: Filters) -> Callable[[str, str, str, str], bool]:
    """Whether a file passes the filters, given its `Entry`'s store, path, kind and tags."""
    kinds, wanted = set(map(_kind, filters.kinds)), set(map(str.casefold, filters.tags))
    paths = Globs(filters.paths) if filters.paths else None

    def passes(store: str, path: str, kind: str, tags: str) -> bool:
        return (
            (not kinds or _kind(kind) in kinds)
            and (not wanted or wanted <= set(map(str.casefold, json.loads(tags or "[]"))))
            and (not filters.scopes or store.partition(":")[0] in filters.scopes)
            and (paths is None or paths.matches(path))
        )

    return passes


def _kind(name: str) -> str:
    """An ADR among the documents is a decision too."""
    return kind_named(name) or name.lower()
