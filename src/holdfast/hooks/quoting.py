"""Records as a hook quotes them: once in a conversation, with their freshness, within a size limit."""

from holdfast.anchors.current import OF_THIS_REPOSITORY, code_of, freshness
from holdfast.hooks.framing import cut, inert, inert_line, size
from holdfast.model.anchors import Freshness, freshness_of
from holdfast.model.records import Record
from holdfast.records.usage import note_served
from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

_BODY_BYTES = 1_500


def freshness_now(workspace: Workspace, records: list[Record]) -> list[Freshness]:
    """Each record's freshness, from its anchored files alone. A hook has no time to search for moved code."""
    ours = [each for each in records if each.anchors and each.scope in OF_THIS_REPOSITORY]
    # In one call, so that a file is read, parsed and remembered once.
    states = iter(code_of(workspace).verify_all([a for each in ours for a in each.anchors], 0) if ours else ())
    return [
        freshness_of([next(states) for _ in each.anchors], each.id)
        if each.scope in OF_THIS_REPOSITORY
        else freshness(workspace, each, patience=0)
        for each in records
    ]


def quoted(workspace: Workspace, conversation: Conversation, records: list[Record], room: int) -> list[str]:
    """A list item for each record that fits, unless another hook told it first. The earlier ones get more room."""
    items: dict[str, str] = {}
    for place, (record, found) in enumerate(zip(records, freshness_now(workspace, records), strict=True)):
        item = _item(record, found, room // min(len(records) - place, 4) - 1)
        if size(item) >= room:
            break
        if conversation.tell(record.id):
            items[record.id] = item
            room -= size(item) + 1
            if may_be_stale(found):
                mark_stale_told(conversation, record)
    if items:
        note_served(workspace, via="hook", ids=items)
    return list(items.values())


def may_be_stale(found: Freshness) -> bool:
    """Whether a record's code has changed, or is not where it was."""
    return found.state not in ("fresh", "moved", "unanchored")


def mark_stale_told(conversation: Conversation, record: Record) -> bool:
    """Mark a record as reported stale. False if it already was."""
    return conversation.tell(f"doubt-{record.id}")


def heading(record: Record, found: Freshness) -> str:
    """A record's id, title and freshness, and what is known of its code."""
    labels = ", ".join([record.kind, *([] if record.scope == "project" else [record.scope]), found.state])
    line = f"- [{inert_line(record.id, 70)}] {inert_line(record.title, 160)} ({labels})"
    return f"{line}\n  {inert_line(found.notice, 240)}" if found.notice else line


def _item(record: Record, found: Freshness, room: int) -> str:
    head = heading(record, found)
    # Every line is marked, so that no record can pass for the next one or for the frame.
    body = "".join(f"\n  | {line}".rstrip() for line in inert(record.prose).strip().splitlines())
    room = min(room - size(head), _BODY_BYTES)
    if size(body) > room:
        rest = f"\n  (`holdfast show {inert_line(record.id, 70)}` has the rest)"
        body = cut(body, room - size(rest)) + rest if room > 2 * size(rest) else ""
    return head + body
