"""Help, from the operations' declarations."""

import textwrap
from typing import Any

from holdfast.cli import commands
from holdfast.cli.options import Option, common_options, input_only, options
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import REQUIRED
from holdfast.ops.catalog import ALIASES
from holdfast.ops.operation import Operation

_WIDTH = 100
_OPENING = """\
Holdfast: memory for coding agents that lives in git.

Usage: holdfast COMMAND [--format text|json|both] [--cwd PATH]

New here? `holdfast demo` plays the whole story in a scratch repository."""
_EVERYDAY = {
    "install": "Connect a coding agent to this repository's memory.",
    "recall": "Resume: the goal, constraints and open loops, with what bears on them.",
    "wrap": "Save where the work stands, for the next session.",
    "query": "Search the documents and records.",
    "why": "Show the records and commits behind a file or a symbol.",
    "add": "Write a record.",
    "review": "Approve proposals and settle stale records. `ui` does it in a browser.",
    "supersede": "Replace a record that is no longer true.",
    "check": "Find the records that the code has left behind.",
    "status": "Show open work, what awaits review, and the state of the index.",
}
_CLOSING = """\
## Which one?
  add writes a record; propose sends it to review first; promote makes records of what a wrap learnt.
  query lists hits; context pack fits them to a token budget; recall adds the state of your work.
  check tests records against the code; audit finds faults in memory; doctor tests the installation.

`holdfast COMMAND --help` shows a command's flags and an example.
`holdfast --help --all` lists every command."""


def help_for(words: list[str]) -> str:
    """Help on the command that the words name, or else on the everyday ones. `--all` lists them all."""
    if not words or words[0].startswith("-"):
        everyday = "## Every day\n" + _columns(list(_EVERYDAY.items()), 10)
        return _overview() if "--all" in words else "\n\n".join([_OPENING, everyday, _CLOSING])
    try:
        name, operation, _ = commands.find(words)
    except HoldfastError:
        if words not in (["memory"], ["context"], ["hub"], ["hub", "token"]):
            raise
        return _overview()
    return _command_help(name, operation)


def usage(name: str, operation: Operation[Any, Any]) -> str:
    """How a command is called, on one line."""
    parts = ["holdfast", name]
    for option in options(operation):
        if option.positional:
            word = option.placeholder + "..." * option.repeats
            parts.append(word if option.field.required else f"[{word}]")
    return " ".join([*parts, "[FLAGS]"])


def spelling(option: Option) -> str:
    """An option as it is typed."""
    if option.positional:
        return option.placeholder + "..." * option.repeats
    return option.flags[0] if option.is_switch else f"{option.flags[0]} {option.placeholder}"


def meaning(option: Option) -> str:
    """What an option does, with its choices and its default."""
    notes = [option.field.doc]
    if option.choices and "|" not in option.placeholder:
        notes.append(f"One of {', '.join(option.choices)}.")
    if option.repeats and not option.positional:
        notes.append("May be repeated.")
    if not option.is_switch and option.field.default not in (REQUIRED, None, [], ""):
        notes.append(f"Default: {option.field.default}.")
    return " ".join(filter(None, notes))


def aliases(name: str) -> list[str]:
    """A command's other spellings."""
    return [alias for alias, target in ALIASES.items() if target == name]


def _overview() -> str:
    sections = [_OPENING]
    for title, group in commands.groups():
        sections.append(f"## {title}\n" + _columns([(name, each.summary) for name, each in group.items()], 16))
    return "\n\n".join(sections)


def _command_help(name: str, operation: Operation[Any, Any]) -> str:
    paragraphs = [textwrap.fill(paragraph, _WIDTH) for paragraph in operation.description.split("\n\n")]
    if others := aliases(name):
        paragraphs.append("Also spelled " + ", ".join(f"`holdfast {alias}`" for alias in others) + ".")
    rows = [(spelling(option), meaning(option)) for option in (*options(operation), *common_options(operation))]
    width = min(max(len(left) for left, _ in rows), 30)
    sections = [f"Usage: {usage(name, operation)}", *paragraphs, "## Arguments\n" + _columns(rows, width)]
    if keys := input_only(operation):
        note = f"Only `--input` takes {', '.join(keys)}. `holdfast describe {name}` shows the JSON."
        sections.append(textwrap.fill(note, _WIDTH))
    return "\n\n".join([*sections, "## Example\n" + textwrap.indent(operation.example, "  ")])


def _columns(rows: list[tuple[str, str]], width: int) -> str:
    indent = " " * (width + 4)
    return "\n".join(
        textwrap.fill(right, _WIDTH, initial_indent=f"  {left:<{width}}  ", subsequent_indent=indent) or f"  {left}"
        for left, right in rows
    )
