"""Every operation by its command's name. An operation's module is imported only when it is asked for."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.text import one_line
from holdfast.ops.operation import Operation

# Packages of `holdfast.ops`, in the order that help lists them. Each has a TITLE and its COMMANDS.
_GROUPS = ("working", "search", "records", "review", "freshness", "core", "history", "exchange", "hosts", "upkeep")
ALIASES = {"memory wrap": "wrap", "memory recall": "recall", "memory promote": "promote", "search": "query"}


def groups() -> Iterator[tuple[str, list[str]]]:
    """Each group's title, and the names of its commands."""
    for group in _GROUPS:
        package = import_module(f"holdfast.ops.{group}")
        yield package.TITLE, list(package.COMMANDS)


def command_names() -> list[str]:
    """The name of every operation."""
    return [name for _, names in groups() for name in names]


def lookup(name: str) -> Operation[Any, Any] | None:
    """The operation with a name or an alias, if there is one."""
    name = ALIASES.get(name, name)
    for group in _GROUPS:
        if target := import_module(f"holdfast.ops.{group}").COMMANDS.get(name):
            module, _, function = target.partition(":")
            found: Operation[Any, Any] = getattr(import_module(f"holdfast.ops.{group}.{module}"), function)
            return found
    return None


def unknown_command(name: str, others: tuple[str, ...] = ()) -> HoldfastError:
    """The error for a name that is no command, with the nearest one."""
    hint = did_you_mean(name, [*command_names(), *ALIASES, *others]) + "`holdfast --help` lists the commands."
    return HoldfastError("INVALID_INPUT", f'"{one_line(name, 60)}" is not a command', hint)
