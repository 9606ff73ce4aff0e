"""At a stop: noting in the usage log which records the agent cited in its last message, and which guards it heeded."""

import re
import time

from holdfast.records.usage import usage_log
from holdfast.store.conversations import HELD, Conversation
from holdfast.workspace import Workspace

# An id as Holdfast makes them, or any name that is marked as one.
_NAME = r"[\[`]([\w.-]{4,70})[\]`]|\b([a-z][0-9a-z]{9})\b"
_READ = 20_000
_MOST_NAMES = 100


def note_citations(workspace: Workspace, conversation: Conversation, message: str) -> None:
    """Count each record that was served and is now cited, once in a conversation. The message is not kept."""
    if not message or workspace.dry_run or not workspace.settings.usage.log:
        return
    names = list(dict.fromkeys(marked or bare for marked, bare in re.findall(_NAME, message[-_READ:])))
    log = usage_log(workspace)
    if cited := [each for each in log.ever_served(names[-_MOST_NAMES:]) if conversation.claim(f"cited-{each}")]:
        log.used("cited", cited, at=time.time())


def note_heeded(workspace: Workspace, conversation: Conversation) -> None:
    """Count each guard that refused a command in this turn, if the agent did not try that command again."""
    held = (conversation.get(HELD) or "").split()
    if conversation.take(HELD) and held and workspace.settings.usage.log and not workspace.dry_run:
        usage_log(workspace).used("heeded", held, at=time.time())
