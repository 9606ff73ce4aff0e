"""Run one command: read its words, call its operation, print the result, and choose the exit status."""

import os
import sys
from itertools import pairwise
from typing import Any

from holdfast.cli import commands
from holdfast.cli.arguments import input_values, typed_values
from holdfast.cli.output import Output, use_utf8
from holdfast.cli.prepare import prepare
from holdfast.cli.progress import ProgressBar
from holdfast.model.actor import detect_actor
from holdfast.model.errors import HoldfastError, as_holdfast_error, did_you_mean, io_error
from holdfast.model.requests import Result
from holdfast.model.text import decode
from holdfast.model.validation import parse
from holdfast.model.version import VERSION
from holdfast.ops.operation import Operation
from holdfast.workspace import Workspace

_INTERRUPTED = 130
_BROKEN_PIPE = 141


def dispatch(arguments: list[str]) -> int:
    """The exit status of a command line."""
    use_utf8()
    try:
        status = _reported(_command_first(arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Nobody is reading, or the disk is full. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE if isinstance(error, BrokenPipeError) else Output("text").failed(io_error(error))
    return status


def _reported(words: list[str]) -> int:
    output = Output(_format_in(words))
    try:
        return _run(words, output)
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get("HOLDFAST_DEBUG") and not isinstance(error, (HoldfastError, OSError)):
            raise
        return output.failed(as_holdfast_error(error))


def _run(words: list[str], output: Output) -> int:
    flags = words[: words.index("--")] if "--" in words else words
    if words[:1] in (["--version"], ["-V"]):
        print(f"holdfast {VERSION}")
        return 0
    if not words or words[0] == "help" or "--help" in flags or "-h" in flags:
        from holdfast.cli.help import help_for

        output.print_text(help_for([word for word in flags if word not in ("help", "--help", "-h")]))
        return 0
    output.command = words[0]
    output.command, operation, rest = commands.find(words)
    values = typed_values(output.command, operation, rest)
    output.format = _checked_format(values.pop("--format", "text"), operation)
    terminal = sys.stdin is not None and sys.stdin.isatty()
    with ProgressBar() as progress:
        workspace = Workspace(values.pop("--cwd", "."), detect_actor(os.environ, terminal=terminal), progress=progress)
        output.cwd, output.warnings = str(workspace.cwd), workspace.warnings
        values = {key: _as_unicode(value) for key, value in values.items()}
        if (source := values.pop("--input", None)) is not None:
            beside = os.path.join(workspace.cwd, source)
            found = beside if source != "-" and os.path.exists(beside) else source
            values = input_values(operation, found, workspace.warn) | values
        result = _call(output.command, operation, workspace, values, typed=source is None)
    return output.finished(result)


def _call(
    name: str, operation: Operation[Any, Any], workspace: Workspace, values: dict[str, Any], *, typed: bool
) -> Result:
    hint = f"`holdfast {name} --help` shows how to call it."
    if not typed:
        hint = f"`holdfast describe {name}` shows the payload."
    try:
        request = parse(operation.request, prepare(operation.name, workspace, values), hint=hint)
        result: Result = operation(workspace, request)
    except HoldfastError as error:
        from holdfast.cli.refusals import as_typed, with_global_scope

        worded = as_typed(error, operation) if typed else error
        raise (worded if values.get("scope") == "global" else with_global_scope(worded, operation)) from None
    return result


def _command_first(words: list[str]) -> list[str]:
    """Move common flags that were typed before the command, as git takes them, to after it."""
    before = 0
    while before < len(words) and words[before].partition("=")[0] in ("--cwd", "--format"):
        before += 1 if "=" in words[before] else 2
    rest = words[before:]
    end = rest.index("--") if "--" in rest else len(rest)
    return [*rest[:end], *words[:before], *rest[end:]]


def _format_in(words: list[str]) -> str:
    """The format to report in when the words cannot be understood."""
    pairs = [f"{word}={following}" for word, following in pairwise(words)]
    return "json" if {"--format=json", "--format=both"} & {word.lower() for word in (*words, *pairs)} else "text"


def _checked_format(spelled: str, operation: Operation[Any, Any]) -> str:
    known = ("text", "json", "both", *operation.formats)
    if spelled.lower() in known:
        return spelled.lower()
    if spelled.lower() in ("markdown", "table"):  # RAGit's other names for text.
        return "text"
    hint = did_you_mean(spelled, known) + "leave it out for text."
    raise HoldfastError("INVALID_INPUT", f"--format must be one of {', '.join(known)}", hint)


def _as_unicode(value: Any) -> Any:
    """A typed word as text, also when the terminal sent it in another encoding than UTF-8."""
    if isinstance(value, list):
        return [_as_unicode(item) for item in value]
    if isinstance(value, str) and not value.isascii() and os.name != "nt":
        return decode(os.fsencode(value))
    return value
