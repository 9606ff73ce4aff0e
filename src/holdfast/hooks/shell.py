"""The files that a plain shell command reads or edits. Nothing is run, and what is unclear is skipped."""

import os
import re
from collections.abc import Iterator

from holdfast.hooks.expansion import expanded, resolved
from holdfast.hooks.patches import patched_files

_LONGEST = 200_000
_READERS = {"cat", "head", "tail", "nl", "bat", "less", "more", "tac", "view", "diff", "type", "get-content", "gc"}
_EDITORS = {"tee", "rm", "mv", "truncate", "set-content", "add-content", "out-file", "remove-item"}
# Their first operand is a script or a pattern, unless an option gives it.
_SEARCHERS = {"grep", "egrep", "fgrep", "rg"}
_FILTERS = {"sed", "awk", "perl", "jq", "yq", *_SEARCHERS}
_PATCHERS = {"apply_patch", "applypatch", "patch", "apply"}
_SHELLS = {"sh", "bash", "zsh", "dash", "pwsh", "powershell"}
_WRAPPERS = {"sudo", "env", "command", "time", "timeout", "nice", "git", "--no-pager"}
_PREFIXES = {"{", "!", "if", "then", "else", "do", *_WRAPPERS}
_SCRIPT_OPTIONS = {"-e", "-f", "-pe", "-ne", "--expression", "--regexp", "--file"}
_VALUE_OPTIONS = {"-A", "-B", "-C", "-m", "-g", "-t", "--glob", "--type", "--max-count"}

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<redirect>\d?(?:<<<|<<-?|>>|>&|>\||<|>))
      | (?P<end>[;|&()`\n])
      | (?P<word>(?:[^\s;|&()`<>'"\\]++|\\.|'[^']*+'|"(?:[^"\\]++|\\.|(?!))*+"|(?!))++)
      | (?P<unclosed>['"])""",
    re.VERBOSE | re.DOTALL,
)


class _Command:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []
        self.end = ""


def shell_touches(script: str, folder: str, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """The paths that a script started in a folder names, each with whether it is edited. They need not exist."""
    outer: list[str] = []
    for command in _commands(script[:_LONGEST]):
        program, arguments, within = _invocation(command.words)
        if program in ("cd", "pushd", "set-location") and arguments:
            folder = resolved(arguments[-1], folder)
        elif program in _SHELLS and len(arguments) > 1 and depth < 2:
            yield from shell_touches(arguments[-1], folder, depth + 1)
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


def _invocation(words: list[str]) -> tuple[str, list[str], str]:
    """The program, its arguments, and the folder that `git -C` or `env -C` runs it in."""
    within = ""
    for index, (before, word) in enumerate(zip(["", *words], words, strict=False)):
        if before == "-C":
            within = word
        elif word not in _PREFIXES and word != "-C" and "=" not in word and before != "timeout":
            return os.path.basename(word).lower().removesuffix(".exe"), words[index + 1 :], within
    return "", [], within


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
            command.end = token.group()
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
