"""Putting a record into a store, and retiring what it replaces."""

from collections.abc import Iterable

from holdfast.formats.record_rewrite import rewrite_fields
from holdfast.model import lifecycle
from holdfast.model.records import APPROVED, Record
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.text import decode
from holdfast.records.kept import drop_copy
from holdfast.records.lookup import Lookup
from holdfast.store.changes import Change


def replaced_by(lookup: Lookup, names: Iterable[str]) -> list[Record]:
    """The records that `supersedes` names. Each must be active, so a second replacement of one is refused."""
    found = {(old := lookup.record(name, "be superseded")).path: old for name in names}
    for old in found.values():
        lookup.records.refuse_attached(old)
        lifecycle.moved_to("superseded", old)
    return list(found.values())


def linked(lookup: Lookup, record: Record, replaced: list[Record]) -> Record:
    """The record with its links to what it replaces. A link counts only within one store."""
    for old in replaced:
        if old.scope != record.scope:
            text = f"{old.id} stays active: it is {old.scope}, and a {record.scope} record cannot replace it"
            lookup.workspace.warn("OTHER_SCOPE", text)
    return record.replace(supersedes=[old.id for old in replaced if old.scope == record.scope])


def publish(lookup: Lookup, change: Change, record: Record) -> Record:
    """Write a new record, then mark what it replaces."""
    # In this order: its `supersedes` retires the others even if nothing more is written.
    record = lookup.records.create(change, record)
    mark_replaced(lookup, change, record)
    return record


def mark_replaced(lookup: Lookup, change: Change, record: Record) -> None:
    """Set the status line of each record that this one replaces, so that it stays retired without this one."""
    if record.supersedes and record.status in APPROVED:
        for old in lookup.records.predecessors(record):
            if old.id != record.id and old.status in APPROVED:
                lookup.records.save(change, old.replace(status="superseded"))


def move(lookup: Lookup, change: Change, record: Record, scope: str) -> Record:
    """Move a record to another scope. What it supersedes is marked first, as links count only within a store."""
    if scope == record.scope:
        return record
    # The whole file goes, with whatever was typed into it, and the global store commits it.
    refuse_secrets(decode(lookup.records.content_of(record)), record.path)
    mark_replaced(lookup, change, record)
    lookup.records.save(change, record.replace(supersedes=[]))
    # A file with no id, kind or title of its own would take others from its new place.
    own = {"id": record.id, "kind": record.kind, "title": record.title}
    data = rewrite_fields(lookup.records.content_of(record), {**own})
    moved = lookup.records.create(change, record.replace(scope=scope, supersedes=[]), data)
    lookup.records.delete(change, record)
    drop_copy(change, record.id)
    return moved
