"""Noticing that a host has compacted a conversation, and so has lost what it was told.

Claude Code and Codex start a session again. The others give notice at an event that can carry no reply, or, for
Gemini's automatic compression, not at all.
"""

import os

from holdfast.hooks.events import Event
from holdfast.store.conversations import Conversation

# What Gemini CLI has its model say after a summary. Inside a tool's output the quotes would be escaped.
_GEMINI_MARK = b':"Got it. Thanks for the additional context!"'
_MOST_BYTES = 4_000_000
_OPENING_OWED = "opening-owed"
_READ_TO = "transcript-read-to"


def note_start(event: Event, conversation: Conversation) -> None:
    """A start is answered at once, and only a resumed conversation still has its context."""
    if event.source != "resume":
        conversation.forget()
    conversation.take(_OPENING_OWED)
    if event.host.name == "gemini":
        conversation.set(_READ_TO, str(_size(event.transcript)))


def note_compaction(event: Event, conversation: Conversation) -> None:
    """Forget what was told. If no start will follow, the next event that can carry it gets the opening."""
    if event.host.name == "gemini" and event.source == "auto" and _size(event.transcript):
        return  # Gemini sends this before every request. The transcript will show whether it meant it.
    conversation.forget()
    if "compact" in event.host.events.values():
        conversation.set(_OPENING_OWED)


def is_opening_owed(event: Event, conversation: Conversation) -> bool:
    """Whether there was a compaction that no start has answered. It is true once for each."""
    if event.host.name == "gemini" and _gemini_compressed(event.transcript, conversation):
        conversation.forget()
        conversation.set(_OPENING_OWED)
    return conversation.take(_OPENING_OWED)


def _gemini_compressed(transcript: str, conversation: Conversation) -> bool:
    size, read_to = _size(transcript), conversation.get(_READ_TO) or ""
    conversation.set(_READ_TO, str(size))
    if not read_to.isdecimal() or size <= int(read_to):
        return False
    with open(transcript, "rb") as file:
        file.seek(max(int(read_to), size - _MOST_BYTES))
        return _GEMINI_MARK in file.read(size - file.tell())


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
