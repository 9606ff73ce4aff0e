"""For a person: the records that some text names, and what keeps a record from every agent."""

import time

from holdfast.model.access import is_human_only, may_retrieve
from holdfast.model.anchors import parse_target
from holdfast.model.records import Record
from holdfast.model.text import folded
from holdfast.records.candidates import inbox_of, record_of, visible
from holdfast.records.catalog import StoredRecords
from holdfast.workspace import Workspace

_BY_STATUS = {
    "candidate": "It is waiting for review.",
    "rejected": "It was rejected.",
    "archived": "It is archived.",
    "superseded": "It is superseded.",
}


def every_record(workspace: Workspace) -> list[Record]:
    """The records of any status, then the proposed and the rejected ones."""
    inbox = inbox_of(workspace)
    candidates = visible(workspace, [*inbox.pending(), *inbox.rejected()])
    proposed = [record_of(workspace, each) for each in candidates if each.proposal.is_record]
    return [*StoredRecords(workspace).select((), expired=True), *proposed]


def is_named(record: Record, text: str) -> bool:
    """Whether a text is the record's id, title, alias or file."""
    return folded(text) in map(folded, filter(None, (record.id, record.title, record.path, *record.aliases)))


def is_about(record: Record, target: str) -> bool:
    """Whether one of the record's places is, holds or lies within a path."""
    path = parse_target(target).path
    within = path.rstrip("/") + "/"
    return any(place.covers(path) or place.path.startswith(within) for place in map(parse_target, record.places))


def why_withheld(record: Record) -> str | None:
    """What keeps a record from agents at every moment, if anything does."""
    if may_retrieve(record, is_agent=True, now=time.time()):
        return None
    if is_human_only(record):
        return "It is for people only."
    return _BY_STATUS.get(record.status) or f"It expired on {(record.expires or '')[:10]}."
