"""Steps that talk to the person before an operation runs, such as opening an editor."""

from importlib import import_module
from typing import Any

from holdfast.workspace import Workspace

# An operation's name, and the `module:function` of this package that completes its values.
PREPARE: dict[str, str] = {
    "add": "editor:add_record",
    "propose": "editor:propose_record",
    "supersede": "editor:supersede_record",
    "edit": "editor:edit_record",
    "sync": "sharing:agree_to_sync",
}


def prepare(name: str, workspace: Workspace, values: dict[str, Any]) -> dict[str, Any]:
    """The request's values, by JSON key, once the person has supplied what was missing."""
    if name not in PREPARE:
        return values
    module, _, function = PREPARE[name].partition(":")
    completed: dict[str, Any] = getattr(import_module(f"holdfast.cli.{module}"), function)(workspace, values)
    return completed
