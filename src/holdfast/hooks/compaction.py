"""Noticing that a host has compacted a conversation, and so has lost what it was told.

Some hosts send a new start event. Others send an event that can carry no reply, or only mark their transcript.
"""

import os

from holdfast.hooks.events import Event
from holdfast.store.conversations import Conversation

_MOST_BYTES = 4_000_000
_OPENING_OWED = "opening-owed"
_READ_TO = "transcript-read-to"


def note_start(event: Event, conversation: Conversation) -> None:
    """At a start event, forget what was told, unless the conversation is resumed with its context."""
    if event.source != "resume":
        conversation.forget()
    conversation.take(_OPENING_OWED)
    if event.host.compaction_mark:
        conversation.set(_READ_TO, str(_size(event.transcript)))


def note_compaction(event: Event, conversation: Conversation) -> None:
    """Forget what was told. If no start will follow, the next event that can carry it gets the opening."""
    if event.host.compaction_mark and event.source == "auto" and _size(event.transcript):
        return  # Such a host sends this before every request. Its transcript will show whether it compacted.
    conversation.forget()
    if "compact" in event.host.events.values():
        conversation.set(_OPENING_OWED)


def note_subagent_stop(event: Event, subagent: Conversation, parent: Conversation) -> None:
    """Where a subagent's tool calls come under its parent's name, the parent never saw what they were told."""
    began = subagent.beginning()[0]
    if began and event.subagent and "parent_agent_id" not in event.payload:
        parent.forget(since=began)


def needs_opening(event: Event, conversation: Conversation) -> bool:
    """Whether the opening must be sent again. True once for each compaction that no start event followed."""
    if event.host.compaction_mark and _transcript_shows_compaction(event, conversation):
        conversation.forget()
        conversation.set(_OPENING_OWED)
    return conversation.take(_OPENING_OWED)


def _transcript_shows_compaction(event: Event, conversation: Conversation) -> bool:
    size, read_to = _size(event.transcript), conversation.get(_READ_TO) or ""
    conversation.set(_READ_TO, str(size))
    if not read_to.isdecimal() or size <= int(read_to):
        return False
    with open(event.transcript, "rb") as file:
        file.seek(max(int(read_to), size - _MOST_BYTES))
        return event.host.compaction_mark in file.read(size - file.tell())


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
