"""Find the record or candidate that an id, a prefix or a path names."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from holdfast.model.errors import HoldfastError
from holdfast.model.lifecycle import wrong_status
from holdfast.model.proposals import Candidate
from holdfast.model.records import SHORTEST_PREFIX, Record
from holdfast.records.candidates import inbox_of, record_of, visible
from holdfast.records.catalog import StoredRecords, only_one
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change


class Lookup:
    """The stores and the inbox together: a prefix must be unique across both."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.records = StoredRecords(workspace)
        self.inbox = inbox_of(workspace)

    def find(self, name: str) -> Record | Candidate:
        """What an id, a unique prefix or a path names. Once a candidate is a record, that is the record."""
        stored = self.records.matching(name)
        stored_ids = {record.id for record in stored}
        if name.lower() in stored_ids:
            return only_one(name, stored, self.records)
        proposed = {each.proposal.id: each for each in self._proposed(name) if each.proposal.id not in stored_ids}
        if name.lower() in proposed:
            return proposed[name.lower()]
        found = only_one(name, [*stored, *(each.proposal.record for each in proposed.values())], self.records)
        return proposed.get(found.id, found)

    def record(self, name: str, attempt: str) -> Record:
        """A record in a store. `attempt` ends the sentence "so it cannot ...", for when it is something else."""
        found = self.find(name)
        if isinstance(found, Record):
            return found
        if found.status == "active":
            raise not_here(found)
        raise wrong_status(record_of(self.workspace, found), attempt)

    def awaiting(self, name: str, attempt: str) -> Record | Candidate:
        """What awaits a verdict: a proposal, or a file in a store that is marked as a candidate."""
        found = self.find(name)
        if isinstance(found, Record) and found.id in self.inbox.ids and not self.inbox.verdicts(found.id):
            # A teammate approved it, and git brought the record before `sync` brought the verdict.
            found = self.inbox.candidate(found.id) or found
        if found.status == "candidate":
            return found
        record = found if isinstance(found, Record) else record_of(self.workspace, found)
        raise wrong_status(record, attempt)

    def distinct(self, names: Iterable[str]) -> list[str]:
        """The names, less any that names the same thing as an earlier one."""
        first_names: dict[str, str] = {}
        for name in names:
            found = self.find(name)
            first_names.setdefault(found.path if isinstance(found, Record) else found.proposal.id, name)
        if not first_names:
            raise HoldfastError("INVALID_INPUT", "no id was given", "name one or more records by their ids.")
        return list(first_names.values())

    def _proposed(self, name: str) -> list[Candidate]:
        name = name.lower()
        prefixed = (each for each in self.inbox.ids if each.startswith(name) and len(name) >= SHORTEST_PREFIX)
        return visible(self.workspace, map(self.inbox.candidate, [name] if name in self.inbox.ids else prefixed))


@contextmanager
def changing(workspace: Workspace, action: str) -> Iterator[tuple[Lookup, "Change"]]:
    """One change to records that are looked up under its lock, so that only one of two competing writers succeeds."""
    with workspace.writing(action) as change:
        lookup = Lookup(workspace)
        yield lookup, change
        lookup.records.update_indexes(change)


def not_here(candidate: Candidate) -> HoldfastError:
    """The error for an approved candidate that has no record in any store."""
    name = candidate.proposal.id
    if not candidate.proposal.is_record:
        return HoldfastError("NOT_FOUND", f"{name} was a proposal, and is done", f"see {candidate.proposal.target}.")
    hint = f"it may be on another branch. If its file was lost before a commit, run `holdfast restore {name}`."
    return HoldfastError("NOT_FOUND", f"{name} was approved, but its record is not in this worktree", hint)
