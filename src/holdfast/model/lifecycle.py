"""The life of a record: candidate, then active or rejected; active, then superseded or archived."""

from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

from holdfast.model.errors import HoldfastError, Reason
from holdfast.model.records import APPROVED, Record, Status

_COMES_FROM: dict[Status, tuple[Status, ...]] = {
    "active": ("candidate", "archived"),
    "rejected": ("candidate",),
    "superseded": ("active",),
    "archived": ("active",),
}
_WAY_OUT: dict[Status, str] = {
    "candidate": "it awaits review: `holdfast approve {id}` or `holdfast reject {id}`.",
    "active": "`holdfast show {id}` prints it as it is now.",
    "superseded": "`holdfast history {id}` names the record that replaced it; work on that one.",
    "archived": "`holdfast restore {id}` makes it active again.",
    "rejected": "a rejection is final; `holdfast add` writes a new record.",
}


def retired_by(record_id: str, status: str, supersedes: Iterable[str]) -> list[str]:
    """The ids that a record retires in its own store: none until it is approved, and for good after that."""
    return [old for old in supersedes if old != record_id] if status in APPROVED else []


def settled_status(status: Status, *, has_successor: bool) -> Status:
    """A record's true status. Its successor's `supersedes` outranks its own status line, which a merge can lose."""
    return "superseded" if has_successor and status in APPROVED else status


class Linked(Protocol):
    """A record, or a summary of one that names what it supersedes."""

    @property
    def id(self) -> str: ...
    @property
    def status(self) -> Status: ...
    @property
    def supersedes(self) -> Iterable[str]: ...


_Linked = TypeVar("_Linked", bound=Linked)


class Succession(Generic[_Linked]):
    """Which records of one store are superseded. `successors` maps an id to the records that replace it."""

    def __init__(self, records: Iterable[_Linked]) -> None:
        self.successors: dict[str, list[_Linked]] = {}
        for record in records:
            for old in retired_by(record.id, record.status, record.supersedes) if record.supersedes else ():
                self.successors.setdefault(old, []).append(record)

    def status(self, record: Linked) -> Status:
        """The record's true status."""
        return settled_status(record.status, has_successor=record.id in self.successors)


def moved_to(status: Status, record: Record) -> Record:
    """The record in its next status, or a CONFLICT when it cannot get there from where it is."""
    if record.status not in _COMES_FROM[status]:
        raise wrong_status(record, f"become {status}")
    return record.replace(status=status)


def wrong_status(record: Record, attempt: str) -> HoldfastError:
    """The error for an action that the record's status does not allow."""
    state = "a candidate" if record.status == "candidate" else record.status
    hint = _WAY_OUT[record.status].format(id=record.id)
    reason = Reason("status", record.id, record.status)
    return HoldfastError("CONFLICT", f"{record.id} is {state}, so it cannot {attempt}", hint, reason)
