"""The files of an event within a worktree: an agent may work outside the one that it started in."""

import os
from pathlib import Path

from holdfast.git.repository import discover
from holdfast.hooks.events import Event
from holdfast.hooks.touches import mentioned_files, shell_command, touched_files
from holdfast.workspace import Workspace


def files_of(workspace: Workspace, event: Event) -> tuple[Workspace, dict[str, bool]]:
    """As `in_worktree`, for the files that a tool call touched or a prompt attached."""
    cwd = os.fspath(workspace.cwd)
    if event.moment == "prompt":
        return in_worktree(workspace, mentioned_files(event.prompt, cwd))
    named = touched_files(event.tool, event.tool_input, cwd)
    # A command that fails may well have made its edits. An editing tool that fails has not.
    edited_nothing = event.failed and not shell_command(event.tool, event.tool_input)
    return in_worktree(workspace, dict.fromkeys(named, False) if edited_nothing else named)


def in_worktree(workspace: Workspace, touches: dict[str, bool]) -> tuple[Workspace, dict[str, bool]]:
    """The worktree of this clone that holds the first file, edits first, and the files in it by path from its root.

    A read counts only if it names a file. An edit may have deleted it.
    """
    ours = workspace.found_repository
    if ours is None:
        return workspace, {}
    files = {Path(os.path.realpath(path)): edited for path, edited in touches.items() if edited or os.path.isfile(path)}
    holders = (discover(path.parent) for path in sorted(files, key=lambda path: not files[path]))
    root = next((each.root for each in holders if each and each.common_dir == ours.common_dir), ours.root)
    if root != ours.root:
        started_in, workspace = workspace, Workspace(root, workspace.actor)
        workspace.dry_run = started_in.dry_run
    inside = (path for path in files if path.is_relative_to(root) and not path.is_relative_to(ours.common_dir))
    return workspace, {path.relative_to(root).as_posix(): files[path] for path in inside}
