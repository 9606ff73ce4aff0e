"""Who may see what. Whatever loads records, candidates, core files or documents applies these rules."""

from collections.abc import Iterable
from typing import Protocol

from holdfast.model.records import APPROVED, Access, Record, expiry


class HasAccess(Protocol):
    """A record, a draft of one, or a record's summary."""

    @property
    def access(self) -> str | None: ...


def is_human_only(item: HasAccess) -> bool:
    """Whether it is kept from every agent."""
    return item.access == "human"


def may_know(item: HasAccess, *, is_agent: bool) -> bool:
    """Whether the reader may learn that it exists."""
    return not (is_agent and is_human_only(item))


def may_read(record: Record, *, is_agent: bool) -> bool:
    """Whether the reader may have its text on request. An agent gets no unreviewed text."""
    return not is_agent or (record.status in APPROVED and not is_human_only(record))


def may_retrieve(record: Record, *, is_agent: bool, now: float) -> bool:
    """Whether it is served as current knowledge. Its status must be the settled one: see `lifecycle.Succession`."""
    ends = expiry(record)
    return record.status == "active" and may_know(record, is_agent=is_agent) and (ends is None or now < ends)


def is_private(record: Record) -> bool:
    """Whether it is personal or human-only, and so is not sent to the team's remote."""
    return record.scope != "project" or is_human_only(record)


def inherited_access(replaced: Iterable[Record]) -> Access:
    """The access of a replacement that states none."""
    return "human" if any(map(is_human_only, replaced)) else "all"
