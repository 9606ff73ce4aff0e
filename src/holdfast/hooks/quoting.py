"""Records as a hook quotes them: once in a conversation, with their standing, within a size limit."""

from holdfast.hooks.framing import cut, inert, inert_line, size
from holdfast.model.records import Record
from holdfast.model.standing import WORDS, Assessment
from holdfast.records.usage import note_served
from holdfast.search.packages import package_of
from holdfast.standing.assess import CACHED_OR_CHEAP, assess
from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

_BODY_BYTES = 1_500
_MOST_PLACES = 2


def standing_now(workspace: Workspace, records: list[Record]) -> list[Assessment]:
    """Each record's assessment, from what is cached or cheap. A hook has no time to read history."""
    return assess(workspace, records, patience=CACHED_OR_CHEAP)


def quoted(workspace: Workspace, conversation: Conversation, records: list[Record], room: int) -> list[str]:
    """A list item for each record that fits, unless another hook told it first. The earlier ones get more room."""
    items: dict[str, str] = {}
    assessed = zip(records, standing_now(workspace, records), strict=True)
    for place, (record, now) in enumerate(sorted(assessed, key=lambda pair: pair[1].standing == "refuted")):
        item = _item(workspace, record, now, room // min(len(records) - place, 4) - 1)
        if size(item) >= room:
            break
        if conversation.tell(record.id):
            items[record.id] = item
            room -= size(item) + 1
            if now.needs_review:
                mark_doubt_told(conversation, record, now)
    if items:
        note_served(workspace, via="hook", ids=items)
    return list(items.values())


def mark_doubt_told(conversation: Conversation, record: Record, now: Assessment) -> bool:
    """Mark a record as reported doubted, or refuted. False if it already was."""
    return conversation.tell(f"{'refuted' if now.standing == 'refuted' else 'doubt'}-{record.id}")


def heading(record: Record, now: Assessment, package: str | None = None) -> str:
    """A record's id, title and standing, and the reasons to check it."""
    labels = [
        record.kind,
        None if record.scope == "project" else record.scope,
        package and f"in `{inert_line(package, 80)}`",
        now.standing and WORDS[now.standing],
    ]
    line = f"- [{inert_line(record.id, 70)}] {inert_line(record.title, 160)} ({', '.join(filter(None, labels))})"
    return "\n  ".join([line, *(inert_line(remark, 240) for remark in now.remarks())])


def _provenance(record: Record) -> str:
    """What code it is about, when it was written, and where the claim comes from."""
    places = [f"`{inert_line(place, 120)}`" for place in record.places[:_MOST_PLACES]]
    more = len(record.places) - len(places)
    parts = [
        places and f"about {', '.join(places)}" + f" and {more} more" * bool(more),
        record.created and f"written {inert_line(record.created[:10], 10)}",
        record.sources and f"source: {inert_line(record.sources[0].reference, 80)}",
    ]
    return "; ".join(part for part in parts if isinstance(part, str) and part)


def _item(workspace: Workspace, record: Record, now: Assessment, room: int) -> str:
    head = "\n  ".join(filter(None, [heading(record, now, package_of(workspace, record)), _provenance(record)]))
    # Every line is marked, so that no record can pass for the next one or for the frame.
    body = "".join(f"\n  | {line}".rstrip() for line in inert(record.prose).strip().splitlines())
    room = min(room - size(head), _BODY_BYTES)
    if size(body) > room:
        rest = f"\n  (`holdfast show {inert_line(record.id, 70)}` has the rest)"
        body = cut(body, room - size(rest)) + rest if room > 2 * size(rest) else ""
    return head + body
