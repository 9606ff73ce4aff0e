"""The commands: every operation, and the few programs that only the command line has."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from holdfast.model.errors import HoldfastError
from holdfast.ops import catalog
from holdfast.ops.operation import Operation

# Each program, and the group that help lists it in.
PROGRAMS = {
    "review": "Review",
    "ui": "Review",
    "hub serve": "Hub",
    "mcp": "Agent hosts",
    "hook": "Agent hosts",
    "completion": "Set-up and upkeep",
}


def lookup(name: str) -> Operation[Any, Any] | None:
    """The command with a name or an alias, if there is one."""
    if name in PROGRAMS:
        program: Operation[Any, Any] = getattr(import_module("holdfast.cli.programs"), name.replace(" ", "_"))
        return program
    return catalog.lookup(name)


def find(words: list[str]) -> tuple[str, Operation[Any, Any], list[str]]:
    """The command that the first words name: its name as typed, its operation, and the words after it."""
    for length in (3, 2, 1):
        name = " ".join(words[:length])
        if len(words) >= length and (operation := lookup(name)):
            return name, operation, words[length:]
    opening = words[:2] if _longer(words[:2]) else words[:1]
    longer, rest = _longer(opening), words[len(opening) :]
    if longer and (not rest or rest[0].startswith("-")):
        hint = f"run {' or '.join(f'`holdfast {name}`' for name in longer)}."
        ordinal = "second" if len(opening) == 1 else "third"
        raise HoldfastError("INVALID_INPUT", f'"{" ".join(opening)}" needs a {ordinal} word', hint)
    raise catalog.unknown_command(" ".join(words[: len(opening) + bool(longer)]), tuple(PROGRAMS))


def _longer(words: list[str]) -> list[str]:
    """The commands that start with these words, and have more."""
    opening = " ".join(words) + " "
    return [name for name in (*catalog.command_names(), *catalog.ALIASES, *PROGRAMS) if name.startswith(opening)]


def groups() -> Iterator[tuple[str, dict[str, Operation[Any, Any]]]]:
    """Each group's title and its commands. This imports them all."""
    for title, names in catalog.GROUPS.items():
        programs = [name for name, group in PROGRAMS.items() if group == title]
        yield title, {name: operation for name in (*names, *programs) if (operation := lookup(name))}
