"""After a tool call: the records anchored in the files that it touched, and those that it made stale."""

import os
from itertools import islice

from holdfast.hooks.events import Event
from holdfast.hooks.touches import shell_command, touched_files
from holdfast.hooks.worktrees import files_of, in_worktree
from holdfast.store.conversations import EDITED, Conversation
from holdfast.workspace import Workspace

_MOST_FILES = 20


def about_files(workspace: Workspace, conversation: Conversation, event: Event) -> str:
    """What the agent should know of the files in a tool call, or attached to a prompt."""
    workspace, touches = files_of(workspace, event)
    touches = dict(islice(touches.items(), _MOST_FILES))
    if any(touches.values()):
        conversation.claim(EDITED)
    if not touches or not workspace.settings.hooks.on_file:
        return ""
    from holdfast.hooks.anchored import about_anchored
    from holdfast.hooks.documents import about_documents
    from holdfast.hooks.framing import joined
    from holdfast.hooks.line_ranges import lines_read

    read = lines_read(event.tool_input) if len(touches) == 1 else []
    sections = [
        about_anchored(workspace, conversation, touches, read),
        about_documents(workspace, conversation, touches),
    ]
    if edited := [path for path, is_edited in touches.items() if is_edited]:
        from holdfast.hooks.renames import about_renames
        from holdfast.hooks.reverts import about_reverts

        sections.append(about_reverts(workspace, conversation, event, edited))
        sections.append(about_renames(workspace, conversation, event.tool_input, edited))
    return joined(sections)


def new_files(workspace: Workspace, event: Event) -> list[str]:
    """The files that a tool call is about to create, by path from the root."""
    if "delete" in event.tool.lower() or shell_command(event.tool, event.tool_input).startswith("rm "):
        return []
    named = touched_files(event.tool, event.tool_input, os.fspath(workspace.cwd))
    new = {path: True for path, edited in named.items() if edited and not os.path.lexists(path)}
    return list(in_worktree(workspace, new)[1])[:_MOST_FILES]
