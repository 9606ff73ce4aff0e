"""At a stop: one reminder to wrap, when work changed and nothing was wrapped."""

import os

from holdfast.git.command import names
from holdfast.git.history import touched_at
from holdfast.model.times import timestamp
from holdfast.store.conversations import EDITED, Conversation
from holdfast.store.working import Working
from holdfast.working.resume import seat_of
from holdfast.workspace import Workspace

_REMINDED = "reminded"
_TEXT = (
    "Holdfast: files changed in this conversation, and nothing was wrapped. If there is work that a later session "
    "should resume, save its goal, state and next actions with the `wrap` tool or `holdfast wrap`. Otherwise just "
    "stop. This reminder is not repeated."
)


def reminder(workspace: Workspace, conversation: Conversation) -> str:
    """The reminder, if it is due."""
    if workspace.found_repository is None or conversation.get(_REMINDED) is not None:
        return ""
    began, head = conversation.beginning()
    due = not _wrapped_since(workspace, began) and _work_changed(workspace, conversation, began, head)
    return _TEXT if due and conversation.say_once(_REMINDED) else ""


def _wrapped_since(workspace: Workspace, began: float) -> bool:
    threads = Working(workspace.control, workspace.warn).threads
    recent = [thread for thread in threads if thread.recorded_at >= timestamp(began)]
    return bool(recent) and seat_of(workspace) in {seat for thread in recent for seat in thread.seats}


def _work_changed(workspace: Workspace, conversation: Conversation, began: float, head: str | None) -> bool:
    repository = workspace.repository
    if conversation.get(EDITED) is not None or (head is not None and head != (repository.head() or "")):
        return True
    # A script may have changed files too. Those that were dirty before the conversation do not count.
    memory = f":(exclude,literal){workspace.settings.memory.dir}"
    changed = names(repository.git("status", "--porcelain", "-z", "--no-renames", "--", ".", memory))
    return any(touched_at(os.path.join(repository.root, entry[3:])) >= began for entry in changed)
