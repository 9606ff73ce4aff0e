"""The state of one import: its options, and what has become of each item so far."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from holdfast.formats.index_block import is_index
from holdfast.interop.import_batch import ImportBatch, IncomingPage, IncomingRecord, Skipped
from holdfast.interop.user_paths import is_in_memory
from holdfast.model.text import counted
from holdfast.records.lookup import Lookup
from holdfast.records.results import ShownRecord
from holdfast.store.changes import Change

_Item = TypeVar("_Item", IncomingRecord, IncomingPage)


class ImportRun:
    """One import. It is staged as one change, so it is written whole or not at all, and one `undo` reverts it."""

    def __init__(
        self, lookup: Lookup, change: Change, batch: ImportBatch, scope: str | None, review: bool, approve: bool
    ) -> None:
        self.workspace = lookup.workspace
        self.lookup = lookup
        self.change = change
        self.batch = batch
        self.omissions = batch.omissions
        self.scope = scope
        self.records: list[ShownRecord] = []
        self.files: list[str] = []
        self.sessions: list[str] = []
        self.known = 0
        self.names = TakenPaths()
        self._review = review
        self._approve = approve
        self._withheld = set(batch.for_people) if self.workspace.actor.is_agent else set()

    def may_skip_review(self, *, reviewed: bool) -> bool:
        """Whether an item may skip the inbox. Never for an agent, which could have forged the source's approvals."""
        return not self.workspace.actor.is_agent and (self._approve or (reviewed and not self._review))

    def withholds(self, origin: str, access: str = "all") -> bool:
        """Whether an item is for people only, and the actor is an agent."""
        if access == "human" and self.workspace.actor.is_agent:
            self._withheld.add(origin)
        return origin in self._withheld

    def open_items(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """The items that the actor may handle."""
        for item in items:
            if not self.withholds(item.origin, item.record.access if isinstance(item, IncomingRecord) else "all"):
                yield item

    def skipped(self) -> list[Skipped]:
        """The skipped items. An agent gets only a count of the human-only ones, as a file name reveals a title."""
        is_agent = self.workspace.actor.is_agent
        items = [
            each
            for each in self.omissions.listed(without=self._withheld)
            if not (self._is_ours(each.origin) and (is_agent or each.code == "NOT_CARRIED"))
        ]
        withheld = sum(not self._is_ours(origin) for origin in self._withheld)
        reason = "they are for people only, and a person can import them"
        return items + [Skipped(counted(withheld, "item"), "NOT_PERMITTED", reason)] * bool(withheld)

    def _is_ours(self, origin: str) -> bool:
        """Whether a file of the source is in a store already, as when RAGit shares `docs/memory`."""
        return self.batch.root is not None and is_in_memory(self.workspace, self.batch.root / origin)


class TakenPaths:
    """The paths reserved in each store, ignoring case. None is reserved twice, or as both a file and a folder."""

    def __init__(self) -> None:
        self._files: set[tuple[str, str]] = set()
        self._folders: set[tuple[str, str]] = set()

    def claim(self, scope: str, name: str) -> bool:
        """Take a path for a file, if it is free."""
        name = name.lower()
        folders = {(scope, name[:at]) for at, char in enumerate(name) if char == "/"}
        # Every folder is about to get an index.
        is_blocked = folders & self._files or any(is_index(folder) for _, folder in folders)
        if is_blocked or (scope, name) in self._files or (scope, name) in self._folders:
            return False
        self._files.add((scope, name))
        self._folders |= folders
        return True
