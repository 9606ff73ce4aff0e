"""Asking at the terminal before the first sync with a remote."""

import sys
from typing import Any

from holdfast.cli.output import Output
from holdfast.model.validation import parse
from holdfast.ops.sync import Sync, sync
from holdfast.sync.remotes import choose_remote, is_accepted
from holdfast.workspace import Workspace


def agree_to_sync(workspace: Workspace, values: dict[str, Any]) -> dict[str, Any]:
    """Show a person what would leave, and take their yes in place of `--yes`."""
    at_terminal = all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if workspace.actor.is_agent or not at_terminal:
        return values
    request = parse(Sync, values)
    if (
        request.yes
        or request.dry_run
        or is_accepted(workspace, choose_remote(workspace, request.scope, request.remote))
    ):
        return values
    output, preview = Output("text"), sync(Workspace(workspace.cwd, workspace.actor), request.replace(dry_run=True))
    output.warnings = preview.warnings
    output.finished(preview)
    try:
        answer = input("\nShare with this remote, now and from now on? [y/N] ")
    except EOFError:
        answer = ""
    return values | {"yes": answer.strip().lower() in ("y", "yes")}
