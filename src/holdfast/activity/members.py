"""The records and proposals of one change, so that one of a batch can be listed, and undone alone.

Such an undo is logged as undoing `CHANGE/ID`, which leaves the change itself standing.
"""

from collections.abc import Sequence
from typing import NamedTuple

from holdfast.activity.changes import Changes, scope_of
from holdfast.activity.events import Event
from holdfast.activity.targets import Target
from holdfast.activity.timeline import listed
from holdfast.formats.index_block import is_index
from holdfast.formats.record_file import read_record
from holdfast.model.errors import HoldfastError
from holdfast.model.text import masked_line
from holdfast.records.candidates import inbox_of
from holdfast.store.inbox import REVIEWS
from holdfast.store.journal import Edit, as_bytes
from holdfast.workspace import Workspace


class Member(NamedTuple):
    """One record or proposal of a change."""

    id: str
    title: str
    is_undone: bool


class Members:
    """Which edits of a change are about which of its ids."""

    def __init__(self, workspace: Workspace, changes: Changes, target: Target) -> None:
        self._changes, self._target = changes, target
        self._ids = set(target.event.ids)
        self._titles: dict[str, str] = {}
        self._links: list[set[str]] = []
        self._owners = [self._owner(edit) for edit in target.edits]
        inbox = inbox_of(workspace)
        for name in self._ids & inbox.ids:
            if candidate := inbox.candidate(name):
                self._titles.setdefault(name, candidate.proposal.record.title)
                self._links.append({name, *candidate.proposal.subjects} & self._ids)

    @classmethod
    def of(cls, workspace: Workspace, changes: Changes, event: Event) -> "Members":
        """The members of an event of the log."""
        redone = changes.undoings(event.id) if not event.undone_by else []
        entry = redone[-1] if redone else changes.by_id.get(event.id)
        saved = changes.saved(entry) if entry else None
        return cls(workspace, changes, Target(event, entry.id if entry else event.id, saved.edits if saved else []))

    @property
    def can_split(self) -> bool:
        """Whether every file that the change wrote belongs to one of its members."""
        event, edits = self._target.event, zip(self._target.edits, self._owners, strict=True)
        files = (owner for edit, owner in edits if scope_of(edit.place, edit.path) and not is_index(edit.path))
        return event.source == "change" and event.action != "wrap" and self._ids.issuperset(files)

    def all(self) -> list[Member]:
        """The members, in the change's order."""
        undone = self._undone()
        return [Member(name, self._title(name), name in undone) for name in self._target.event.ids]

    def only(self, name: str) -> Target:
        """The part of the change that is about one member, with what that replaced or acted on."""
        event = self._target.event
        matches = [each for each in event.ids if each.startswith(name.lower())]
        if len(matches) != 1:
            message = f"{masked_line(name, 80)} is not one record of {event.short_id}"
            raise HoldfastError("NOT_FOUND", message, f"`holdfast log {event.id} --format json` lists its ids.")
        if not self.can_split:
            raise HoldfastError("CONFLICT", f"{event.short_id} cannot be undone in part", "undo all of it.")
        group = self._group(matches[0])
        if group & self._undone():
            raise HoldfastError("CONFLICT", f"that part of {event.short_id} is already undone", "see `holdfast log`.")
        edits = [edit for edit, owner in zip(self._target.edits, self._owners, strict=True) if owner in group]
        if any(edit.place != "control" for edit in edits):
            edits += (edit for edit in self._target.edits if is_index(edit.path))
        return Target(self._about(group), f"{self._target.undoes}/{min(group)}", edits)

    def remaining(self) -> Target:
        """The change, less the members that were undone alone."""
        undone = self._undone()
        if undone == self._ids:
            return self._target._replace(edits=[])
        edits = [edit for edit, owner in zip(self._target.edits, self._owners, strict=True) if owner not in undone]
        return self._target._replace(event=self._about(self._ids - undone), edits=edits)

    def _about(self, names: set[str]) -> Event:
        ids = [name for name in self._target.event.ids if name in names]
        return self._target.event.replace(
            ids=ids, summary=listed([f"{self._title(name)} [{name}]" for name in ids], "; ")
        )

    def _title(self, name: str) -> str:
        return masked_line(self._titles.get(name, name), 140)

    def _undone(self) -> set[str]:
        return {each for name in _undone_alone(self._changes, self._target) for each in self._group(name)}

    def _group(self, name: str) -> set[str]:
        group = {name}
        while joined := [link for link in self._links if link & group and link - group]:
            group = group.union(*joined)
        return group

    def _owner(self, edit: Edit) -> str:
        if not scope_of(edit.place, edit.path):
            return edit.path.rpartition("/")[2].rsplit(".", 3 if edit.path.startswith(f"{REVIEWS}/") else 1)[0]
        data = b"" if is_index(edit.path) else as_bytes(edit.after or edit.before)
        if not data or not (record := read_record(data, edit.path).record):
            return ""
        self._titles[record.id] = record.title
        self._links.append({record.id, *record.supersedes} & self._ids)
        return record.id


def narrowed(workspace: Workspace, changes: Changes, target: Target, only: str | None) -> Target:
    """What `undo` takes back: one member of the target, or all that is left of it."""
    if only:
        return Members(workspace, changes, target).only(only)
    return Members(workspace, changes, target).remaining() if _undone_alone(changes, target) else target


def _undone_alone(changes: Changes, target: Target) -> Sequence[str]:
    return [name for name in target.event.ids if changes.undone_by(f"{target.undoes}/{name}")]
