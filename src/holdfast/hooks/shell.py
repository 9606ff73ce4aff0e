"""The files that a plain shell command reads or edits. Nothing is run, and what is unclear is skipped."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from holdfast.formats.invocations import inner_script, layers, program_name, subcommand
from holdfast.formats.shell import commands
from holdfast.hooks.expansion import expanded, resolved
from holdfast.hooks.patches import patched_files

_READERS = {"cat", "head", "tail", "nl", "bat", "less", "more", "tac", "view", "diff", "type", "get-content", "gc"}
_EDITORS = {"tee", "rm", "mv", "truncate", "set-content", "add-content", "out-file", "remove-item"}
# Their first operand is a script or a pattern, unless an option gives it.
_SEARCHERS = {"grep", "egrep", "fgrep", "rg"}
_FILTERS = {"sed", "awk", "perl", "jq", "yq", *_SEARCHERS}
_PATCHERS = {"apply_patch", "applypatch", "patch", "apply"}
_SCRIPT_OPTIONS = {"-e", "-f", "-pe", "-ne", "--expression", "--regexp", "--file"}
_VALUE_OPTIONS = {"-A", "-B", "-C", "-m", "-g", "-t", "--glob", "--type", "--max-count"}


def shell_touches(script: str, folder: str, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """The paths that a script started in a folder names, each with whether it is edited. They need not exist."""
    outer: list[str] = []
    for command in commands(script):
        words, within = _invocation(command.words)
        program, arguments = program_name(words[0]), words[1:]
        if program in ("cd", "pushd", "set-location") and arguments:
            folder = resolved(arguments[-1], folder)
        elif depth < 2 and (inner := inner_script(words, command.input)):
            yield from shell_touches(inner, resolved(within, folder), depth + 1)
        elif program in _PATCHERS:
            paths = (path for patch in (*arguments, script) for path in patched_files(patch))
            yield from ((os.path.join(resolved(within, folder), path), True) for path in paths)
        else:
            place = resolved(within, folder)
            for word, edited in _operand_touches(program, arguments):
                # A search of many files does not count as reading them.
                found = [resolved(word, place)] if program in _SEARCHERS else expanded(word, place)
                yield from ((path, edited) for path in found)
        for sign, word in command.redirects:
            if sign in ("<", ">", ">>", ">|"):
                yield resolved(word, folder), ">" in sign
        if command.end == "(":
            outer.append(folder)
        elif command.end == ")" and outer:
            folder = outer.pop()


def visited_folders(script: str, folder: str) -> list[str]:
    """The folder that a script starts in, and those that it changes to."""
    folders = [folder]
    for command in commands(script):
        if command.words[1:] and command.words[0] in ("cd", "pushd"):
            folders.append(resolved(command.words[-1], folders[-1]))
    return folders


def _operand_touches(program: str, arguments: list[str]) -> list[tuple[str, bool]]:
    if program in _FILTERS:
        in_place = program in ("sed", "perl", "yq") and any(re.match(r"-[npEr0]*i|--in-?place", a) for a in arguments)
        return [(path, in_place) for path in _filtered_files(arguments)]
    operands = [word for word in arguments if not word.startswith("-")]
    if program == "cp":
        return [(path, True) for path in operands[-1:]]
    if program in _READERS or program in _EDITORS:
        return [(path, program in _EDITORS) for path in operands]
    return []


def _filtered_files(arguments: list[str]) -> list[str]:
    operands = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if word and not word.startswith("-") and before not in _SCRIPT_OPTIONS and before not in _VALUE_OPTIONS
    ]
    return operands if _SCRIPT_OPTIONS.intersection(arguments) else operands[1:]


def _invocation(words: list[str]) -> tuple[list[str], str]:
    """The command behind any wrappers and `git`, and the folder that `git -C` or `env -C` runs it in."""
    within, inner = "", [""]
    for layer in layers(words):
        within = os.path.join(within, _chosen_folder(inner[: -len(layer)]))
        inner, program = layer, program_name(layer[0])
        if program == "git" and (rest := subcommand(layer)):
            return rest, os.path.join(within, _chosen_folder(layer[: -len(rest)]))
        if program in _FILTERS or program == "docker":  # A container has files of its own.
            break
    return inner, within


def _chosen_folder(words: list[str]) -> str:
    return os.path.join("", *(word for option, word in pairwise(words) if option in ("-C", "--chdir", "--directory")))
