"""Whether a proof searches the whole repository, so that any change may overturn its verdict."""

import re

from holdfast.formats.invocations import inner_script, layers, program_name, subcommand
from holdfast.formats.shell import commands

# Given no path, these search the working folder. The number is that of the operands that are not paths.
_SEARCHES = {"git grep": 1, "git ls-files": 0, "rg": 1, "ag": 1, "ack": 1, "fd": 1, "grep": 1, "egrep": 1, "fgrep": 1}
_RECURSIVE = re.compile(r"-[a-zA-Z]*[rR]|--(?:dereference-)?recursive")
_PATTERN_OPTION = re.compile(r"-[a-zA-Z]*[ef]|--regexp|--file")
_VALUE_OPTION = re.compile(
    r"-[a-zA-Z]*[ABCmgtT]|--(?:i?glob|type|type-not|max-count|max-depth|include|exclude(?:-dir)?)"
)
# A pathspec that only excludes, a glob that starts at any depth, a revision, or what only running would tell.
_NO_BOUND = re.compile(r"[:*$]|HEAD\b")
_DEEPEST = 4


def searches_everywhere(script: str, depth: int = 0) -> bool:
    """Whether a script has a search that names no folder or file to keep to."""
    is_piped = False
    for command in commands(script):
        for words in layers(command.words):
            inner = inner_script(words, command.input) if depth < _DEEPEST else ""
            if _is_unbounded(words, is_piped) or (inner and searches_everywhere(inner, depth + 1)):
                return True
        is_piped = command.end == "|" and bool(command.words)
    return False


def _is_unbounded(words: list[str], is_piped: bool) -> bool:
    program, arguments = program_name(words[0]), words[1:]
    if program == "git" and (rest := subcommand(words)):
        program, arguments = f"git {rest[0]}", rest[1:]
    elif is_piped or (program.endswith("grep") and not any(map(_RECURSIVE.match, arguments))):
        return False
    if program not in _SEARCHES:
        return False
    if program.startswith("git") and "--" in arguments:
        paths = arguments[arguments.index("--") + 1 :]
    else:
        operands = [
            word
            for before, word in zip(["", *arguments], arguments, strict=False)
            if not (word.startswith("-") or _PATTERN_OPTION.fullmatch(before) or _VALUE_OPTION.fullmatch(before))
        ]
        paths = operands[0 if any(map(_PATTERN_OPTION.fullmatch, arguments)) else _SEARCHES[program] :]
    included = [path for path in paths if not path.startswith((":!", ":^", ":(exclude"))]
    return not included or any(map(_NO_BOUND.match, included))
