"""Every operation by its command's name. An operation's module is imported only when it is asked for."""

from importlib import import_module
from typing import Any

from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.text import one_line
from holdfast.ops.operation import Operation

# Commands by the heading that help lists them under.
GROUPS = {
    "Working memory": ("wrap", "recall", "threads"),
    "Search": ("query", "context pack", "ingest", "eval"),
    "Records": (
        "add",
        "propose",
        "promote",
        "inbox",
        "list",
        "show",
        "history",
        "approve",
        "reject",
        "edit",
        "supersede",
        "archive",
        "restore",
        "forget",
    ),
    "Review": ("audit", "feedback"),
    "Anchors": ("why", "check", "confirm"),
    "Core memory": ("core", "core read", "core write", "core index", "core check", "attach", "detach"),
    "History": ("log", "undo"),
    "Sharing": ("sync", "import", "export"),
    "Hub": (
        "hub index",
        "hub status",
        "hub remove",
        "hub query",
        "hub token create",
        "hub token list",
        "hub token revoke",
    ),
    "Agent hosts": ("install", "uninstall"),
    "Set-up and upkeep": ("init", "status", "doctor", "config", "describe", "gc", "demo"),
}
ALIASES = {"memory wrap": "wrap", "memory recall": "recall", "memory promote": "promote", "search": "query"}
_PYTHON_WORDS = ("eval", "import", "list")


def command_names() -> list[str]:
    """The name of every operation."""
    return [name for names in GROUPS.values() for name in names]


def lookup(name: str) -> Operation[Any, Any] | None:
    """The operation with a name or an alias, if there is one. Its module and its function are named after it."""
    name = ALIASES.get(name, name)
    if name not in command_names():
        return None
    identifier = name.replace(" ", "_") + "_" * (name in _PYTHON_WORDS)
    found: Operation[Any, Any] = getattr(import_module(f"holdfast.ops.{identifier}"), identifier)
    return found


def unknown_command(name: str, others: tuple[str, ...] = ()) -> HoldfastError:
    """The error for a name that is no command, with the nearest one."""
    hint = did_you_mean(name, [*command_names(), *ALIASES, *others]) + "`holdfast --help --all` lists the commands."
    return HoldfastError("INVALID_INPUT", f'"{one_line(name, 60)}" is not a command', hint)
