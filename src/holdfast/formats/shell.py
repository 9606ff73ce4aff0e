"""A shell script as its simple commands. Quoted text, comments and here-documents are data, however they look."""

import os
import re
from itertools import dropwhile, pairwise

_LONGEST = 200_000
_DEEPEST = 20
_TOKEN = re.compile(r"[ \t\r]+|\\\r?\n|#[^\n]*|(?P<redirect>\d?(?:<<<|<<-?|>>|>&|>\||<|>)(?!\())|(?P<end>[;|&()\n])")
_PLAIN = re.compile(r"""[^ \t\r\n;|&()`<>'"\\$]+""")
_QUOTED = re.compile(r'[^"`\\$]+')


class Command:
    """A simple command, with its words unquoted. `end` is the operator after it. A substitution's output is `$()`.

    `input` is the text on its stdin, where the script spells that out.
    """

    def __init__(self, end: str = "") -> None:
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []
        self.input = ""
        self.end = end


def commands(script: str) -> list[Command]:
    """The commands in the order in which they run, as far as the first quote that is never closed."""
    parser = _Parser(script[:_LONGEST])
    try:  # noqa: SIM105
        parser.read_until("", 0)
    except _UnclearError:
        pass
    for source, command in pairwise(parser.found):
        if source.end == "|" and not command.input:
            command.input = _output(source)
    return parser.found


def _output(command: Command) -> str:
    """What a command prints, if it only repeats its words or its input."""
    program, *words = command.words or [""]
    if program in ("echo", "printf"):
        return " ".join(dropwhile(lambda word: word.startswith(("-", "%")), words)).replace("\\n", "\n")
    return command.input if program == "tee" or command.words in (["cat"], ["cat", "-"]) else ""


class _UnclearError(Exception):
    """What follows cannot be told from data."""


class _Parser:
    def __init__(self, script: str) -> None:
        self.found: list[Command] = []
        self._script, self._at = script, 0

    def read_until(self, closer: str, depth: int) -> None:
        """Read the commands of the script, or of a substitution that ends with `closer`."""
        if depth > _DEEPEST:
            raise _UnclearError
        script, command, sign, open_groups = self._script, Command(), "", 0
        documents: list[tuple[Command, str]] = []
        while self._at < len(script):
            if script[self._at] == closer and not (open_groups and closer == ")"):
                self._at += 1
                break
            if (token := _TOKEN.match(script, self._at)) is None:
                word = self._word(closer, depth)
                if sign in ("<<", "<<-"):
                    documents.append((command, word))
                elif sign == "<<<":
                    command.input = word
                elif sign:
                    command.redirects.append((sign, word))
                else:
                    command.words.append(word)
                sign = ""
                continue
            self._at = token.end()
            if token.lastgroup == "redirect":
                sign = token.group().lstrip("0123456789")
            elif token.lastgroup == "end":
                command.end = token.group()
                if command.end == "(" or (command.end == ")" and not open_groups):
                    command.words = []  # The name of a function, or a pattern in a `case`.
                open_groups = max(open_groups + (command.end == "(") - (command.end == ")"), 0)
                self.found.append(command)
                command, sign = Command(), ""
                while documents and token.group() == "\n":
                    self._read_document(*documents.pop(0))
        self.found.append(command)

    def _word(self, closer: str, depth: int) -> str:
        script, parts, in_quotes = self._script, [], False
        while self._at < len(script):
            char, pair = script[self._at], script[self._at : self._at + 2]
            if plain := (_QUOTED if in_quotes else _PLAIN).match(script, self._at):
                parts.append(self._take(len(plain.group())))
            elif char == closer and not in_quotes:
                break
            elif char == '"':
                self._at, in_quotes = self._at + 1, not in_quotes
            elif pair == "$(" or char == "`" or (pair in ("<(", ">(") and not parts):
                parts.append(self._substitution(depth))
            elif char == "'" or (pair == "$'" and not in_quotes):
                parts.append(self._enclosed(r"'([^']*)'" if char == "'" else r"\$'((?:[^'\\]|\\.)*)'"))
            elif char == "(" and parts and parts[-1].endswith("="):
                parts.append(self._enclosed(r"\(([^)]*)\)"))  # An array.
            elif char == "\\":
                parts.append(self._escape(pair, in_quotes))
            elif char == "$":
                parts.append(self._take(1))
            else:
                break
        if in_quotes:
            raise _UnclearError
        return "".join(parts)

    def _substitution(self, depth: int) -> str:
        closer = "`" if self._take(1) == "`" else ")"
        self._at += closer == ")"
        self.found.append(Command("("))
        self.read_until(closer, depth + 1)
        self.found[-1].end = ")"
        return "$()"

    def _escape(self, pair: str, in_quotes: bool) -> str:
        if pair == "\\\n":
            return self._take(2)[:0]
        if pair[1:] not in '"`\\$' and (in_quotes or os.name == "nt"):  # On Windows it separates folders.
            return self._take(1)
        return self._take(2)[1:]

    def _enclosed(self, pattern: str) -> str:
        if (found := re.compile(pattern, re.DOTALL).match(self._script, self._at)) is None:
            raise _UnclearError
        self._at = found.end()
        return found.group(1)

    def _take(self, count: int) -> str:
        self._at += count
        return self._script[self._at - count : self._at]

    def _read_document(self, command: Command, delimiter: str) -> None:
        end = re.compile(rf"^\t*{re.escape(delimiter)}\r?$", re.MULTILINE).search(self._script, self._at)
        command.input = self._script[self._at : end.start() if end else None]
        self._at = end.end() if end else len(self._script)
