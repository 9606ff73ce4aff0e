"""The files that a plain shell command reads or edits. Nothing is run or expanded, and what is unclear is skipped."""

import os
import re
from collections.abc import Iterator

from holdfast.hooks.patches import patched_files

_LONGEST = 200_000
_READERS = {"cat", "head", "tail", "nl", "bat", "less", "more", "tac", "view", "diff", "type", "get-content", "gc"}
_EDITORS = {"tee", "rm", "mv", "truncate", "set-content", "add-content", "out-file", "remove-item"}
# Their first operand is a script or a pattern, unless an option gives it.
_FILTERS = {"sed", "awk", "perl", "grep", "egrep", "fgrep", "rg", "jq", "yq"}
_PATCHERS = {"apply_patch", "applypatch", "patch", "apply"}
_SHELLS = {"sh", "bash", "zsh", "dash", "pwsh", "powershell"}
_PREFIXES = {"sudo", "env", "command", "time", "nice", "git", "--no-pager", "{", "!", "if", "then", "else", "do"}
_SCRIPT_OPTIONS = {"-e", "-f", "-pe", "-ne", "--expression", "--regexp", "--file"}
_VALUE_OPTIONS = {"-A", "-B", "-C", "-m", "-g", "-t", "--glob", "--type", "--max-count"}

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<redirect>\d?(?:<<<|<<-?|>>|>&|>\||<|>))
      | (?P<end>[;|&()`\n])
      | (?P<word>(?:[^\s;|&()`<>'"\\]++|\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+")++)
      | (?P<unclosed>['"])""",
    re.VERBOSE | re.DOTALL,
)


class _Command:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []


def shell_touches(script: str, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """Paths, relative to where the script starts, each with whether it is edited. They need not exist."""
    folder = ""
    for command in _commands(script[:_LONGEST]):
        program, arguments = _invocation(command.words)
        if program in ("cd", "pushd", "set-location") and arguments:
            folder = os.path.join(folder, arguments[-1])
            continue
        touches = [(path, ">" in sign) for sign, path in command.redirects if sign in ("<", ">", ">>", ">|")]
        if program in _PATCHERS:
            touches += [(path, True) for patch in (*arguments, script) for path in patched_files(patch)]
        elif program in _SHELLS and len(arguments) > 1 and depth < 2:
            touches += shell_touches(arguments[-1], depth + 1)
        else:
            touches += _operand_touches(program, arguments)
        for path, edited in touches:
            if not path.startswith("/dev/"):
                yield os.path.join(folder, path), edited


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


def _invocation(words: list[str]) -> tuple[str, list[str]]:
    for index, word in enumerate(words):
        if word not in _PREFIXES and "=" not in word:
            return os.path.basename(word).lower().removesuffix(".exe"), words[index + 1 :]
    return "", []


def _commands(script: str) -> Iterator[_Command]:
    command, sign, position = _Command(), "", 0
    documents: list[str] = []
    while (token := _TOKEN.search(script, position)) and token.lastgroup != "unclosed":
        position = token.end()
        if token.lastgroup == "redirect":
            sign = token.group().lstrip("0123456789")
        elif token.lastgroup == "word" and (word := _unquoted(token.group())) != "\n":
            if sign in ("<<", "<<-"):
                documents.append(word)
            elif sign:
                command.redirects.append((sign, word))
            else:
                command.words.append(word)
            sign = ""
        elif token.lastgroup == "end":
            yield command
            command, sign = _Command(), ""
            while documents and token.group() == "\n":
                position = _after_document(script, position, documents.pop(0))
    yield command


def _after_document(script: str, start: int, delimiter: str) -> int:
    """A here-document's lines are data, however much they look like commands."""
    end = re.compile(rf"^\t*{re.escape(delimiter)}\r?$", re.MULTILINE).search(script, start)
    return end.end() if end else len(script)


def _unquoted(word: str) -> str:
    if not any(char in word for char in "'\"\\"):
        return word
    # On Windows a backslash separates folders.
    escape = "" if os.name == "nt" else r"|\\(.)"
    quoted = r"""'([^']*)'|"((?:[^"\\]|\\.)*)\"""" + escape
    return re.sub(quoted, lambda part: part.group(part.lastindex or 0), word, flags=re.DOTALL)
