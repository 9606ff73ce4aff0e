"""Records as a hook quotes them: once in a conversation, with their freshness, within a share of the room."""

from holdfast.hooks.framing import cut, inert, inert_line, size
from holdfast.model.anchors import Freshness
from holdfast.ops.freshness.code import freshness
from holdfast.ops.review.served import note_served
from holdfast.ops.search.glance import Glimpse
from holdfast.ops.workspace import Workspace
from holdfast.store.conversations import Conversation

_BODY_BYTES = 1_500


def freshness_now(workspace: Workspace, glimpse: Glimpse) -> Freshness:
    """How a record stands, as far as its own files tell. A hook has no time to look for code that left them."""
    return freshness(workspace, glimpse.record, scope=glimpse.scope, patience=0)


def quoted(workspace: Workspace, conversation: Conversation, glimpses: list[Glimpse], room: int) -> list[str]:
    """A list item for each record that fits, unless another hook told it first. The earlier ones get more room."""
    items: dict[str, str] = {}
    for place, glimpse in enumerate(glimpses):
        found = freshness_now(workspace, glimpse)
        item = _item(glimpse, found, room // min(len(glimpses) - place, 4) - 1)
        if size(item) >= room:
            break
        if conversation.tell(glimpse.record.id):
            items[glimpse.record.id] = item
            room -= size(item) + 1
            if is_in_doubt(found):
                tell_doubt(conversation, glimpse)
    if items:
        note_served(workspace, via="hook", ids=items)
    return list(items.values())


def is_in_doubt(found: Freshness) -> bool:
    """Whether a record's code has changed, or is not where it was."""
    return found.state not in ("fresh", "moved", "unanchored")


def tell_doubt(conversation: Conversation, glimpse: Glimpse) -> bool:
    """Claim the telling that a record is in doubt."""
    return conversation.tell(f"doubt-{glimpse.record.id}")


def heading(glimpse: Glimpse, found: Freshness) -> str:
    """A record's id, title and freshness, and what is known of its code."""
    record = glimpse.record
    labels = ", ".join([record.kind, *([] if glimpse.scope == "project" else [glimpse.scope]), found.state])
    line = f"- [{inert_line(record.id, 70)}] {inert_line(record.title, 160)} ({labels})"
    return f"{line}\n  {inert_line(found.notice, 240)}" if found.notice else line


def _item(glimpse: Glimpse, found: Freshness, room: int) -> str:
    head = heading(glimpse, found)
    # Every line is marked, so that no record can pass for the next one or for the frame.
    body = "".join(f"\n  | {line}".rstrip() for line in inert(glimpse.record.body).strip().splitlines())
    room = min(room - size(head), _BODY_BYTES)
    if size(body) > room:
        rest = f"\n  (`holdfast show {inert_line(glimpse.record.id, 70)}` has the rest)"
        body = cut(body, room - size(rest)) + rest if room > 2 * size(rest) else ""
    return head + body
