"""One import under way: what was asked for, and what has become of each item so far."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from holdfast.interop.import_batch import Cargo, IncomingPage, IncomingRecord, Skipped
from holdfast.interop.taken_paths import Names
from holdfast.interop.user_paths import is_in_memory
from holdfast.model.text import counted
from holdfast.records.lookup import Lookup
from holdfast.records.results import ShownRecord

if TYPE_CHECKING:
    from holdfast.store.changes import Change

_Item = TypeVar("_Item", IncomingRecord, IncomingPage)


class Arrival:
    """Everything is staged in one change, so an import is all there or not at all, and one `undo` takes it back."""

    def __init__(
        self, lookup: Lookup, change: "Change", cargo: Cargo, scope: str | None, review: bool, approve: bool
    ) -> None:
        self.workspace = lookup.workspace
        self.lookup = lookup
        self.change = change
        self.cargo = cargo
        self.omissions = cargo.omissions
        self.scope = scope
        self.records: list[ShownRecord] = []
        self.files: list[str] = []
        self.sessions: list[str] = []
        self.known = 0
        self.names = Names()
        self._review = review
        self._approve = approve
        self._withheld = set(cargo.for_people) if self.workspace.actor.is_agent else set()

    def is_vouched_for(self, *, reviewed: bool) -> bool:
        """Whether something may skip the inbox. An agent could have written any source, approvals and all."""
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
        """What stayed behind. A file's name gives its title away, so an agent gets only a count of what is withheld."""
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
        return self.cargo.root is not None and is_in_memory(self.workspace, self.cargo.root / origin)
