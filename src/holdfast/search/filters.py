"""Which documents a search's filters rule out. They apply before ranking, so they never empty the top of the list."""

import json

from holdfast.index.snapshot import Entry, SnapshotIndex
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
        test, stored = _Test(filters), index.entries(range(len(corpus.documents)))
        failed.update(place for place, entry in enumerate(stored) if not test.passes(entry))
    return failed


class _Test:
    def __init__(self, filters: Filters) -> None:
        self._kinds = {_kind(kind) for kind in filters.kinds}
        self._tags = {tag.casefold() for tag in filters.tags}
        self._paths = Globs(filters.paths) if filters.paths else None
        self._scopes = filters.scopes

    def passes(self, entry: Entry) -> bool:
        if self._kinds and _kind(entry.kind) not in self._kinds:
            return False
        if self._tags and not self._tags <= {tag.casefold() for tag in json.loads(entry.tags or "[]")}:
            return False
        if self._scopes and entry.store.partition(":")[0] not in self._scopes:
            return False
        return self._paths is None or self._paths.matches(entry.path)


def _kind(name: str) -> str:
    """An ADR among the documents is a decision too."""
    return kind_named(name) or name.lower()
