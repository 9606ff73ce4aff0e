"""After a tool call: the records anchored in the files that it touched, and those that it made stale."""

import os

from holdfast.hooks.events import Event
from holdfast.hooks.touches import mentioned_files, shell_command, touched_files
from holdfast.store.conversations import EDITED, Conversation
from holdfast.workspace import Workspace

_MOST_FILES = 20


def about_files(workspace: Workspace, conversation: Conversation, event: Event) -> str:
    """What the agent should know of the files in a tool call, or attached to a prompt."""
    cwd = os.fspath(workspace.cwd)
    is_prompt = event.moment == "prompt"
    named = mentioned_files(event.prompt, cwd) if is_prompt else touched_files(event.tool, event.tool_input, cwd)
    if first := next((path for path, edited in named.items() if edited or os.path.isfile(path)), None):
        workspace = _workspace_of(os.path.realpath(first), workspace)
    touches = _in_worktree(workspace, named)
    if event.failed and not shell_command(event.tool, event.tool_input):
        # A command that fails may well have made its edits. An editing tool that fails has not.
        touches = dict.fromkeys(touches, False)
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
    return list(_in_worktree(_workspace_of(os.path.realpath(next(iter(new))), workspace), new)) if new else []


def _in_worktree(workspace: Workspace, touches: dict[str, bool]) -> dict[str, bool]:
    """The touched files by path from the root. A read counts only if it names a file; an edit may have deleted it."""
    if workspace.found_repository is None:
        return {}
    root = os.path.join(workspace.found_repository.root, "")
    inside: dict[str, bool] = {}
    for path, edited in touches.items():
        real = os.path.realpath(path)
        if os.path.normcase(real).startswith(os.path.normcase(root)) and (edited or os.path.isfile(real)):
            inside[real[len(root) :].replace(os.sep, "/")] = edited
        if len(inside) == _MOST_FILES:
            break
    return inside


def _workspace_of(path: str, started_in: Workspace) -> Workspace:
    """The worktree of this repository that holds a real path: an agent may work outside the one it started in."""
    ours = started_in.found_repository
    folder = os.path.dirname(path)
    while ours and folder != os.fspath(ours.root) and folder != os.path.dirname(folder):
        if os.path.lexists(os.path.join(folder, ".git")):
            other = Workspace(folder, started_in.actor)
            other.dry_run = started_in.dry_run
            is_ours = other.found_repository and other.found_repository.common_dir == ours.common_dir
            return other if is_ours else started_in
        folder = os.path.dirname(folder)
    return started_in
