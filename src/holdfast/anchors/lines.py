"""A file as lines of tokens, read with no parser, so that a passage works in any text and in code that is broken."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from zlib import crc32

from holdfast.anchors.file_types import extension_of, language_of

# Not the slashes of a URL or of a regular expression.
_SLASHES = rb"(?<!\\)(?!(?<=[a-z]:)//\S)(?://[^\n]*|/\*[\s\S]*?(?:\*/|\Z))"
_HASH = rb"#[^\n]*"
_LINE_HASH = rb"(?<![^\n])[ \t]*#[^\n]*"
_SPACED_HASH = rb"(?<!\S)#(?!!)[^\n]*"
_MARKUP = rb"<!--[\s\S]*?(?:-->|\Z)"
_NEVER = rb"(?!)"
_STRING = (
    rb"""\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)"""
    rb"""|"(?:\\.|[^"\\\n]|(?!)){0,999}+"|'(?:\\.|[^'\\\n]|(?!)){0,999}+'"""
)
_CODE_WORD = rb"[\w\x80-\xff]+|\S"
# Where spacing is not free, as in a shell, a word runs to the next space or bracket.
_TEXT_WORD = rb"""[^\s,\[\]{}()"']+|\S"""

# By language or extension: what a comment, a string and a word look like.
_STYLES = {
    "javascript go rust java c csharp kotlin json jsonc swift scala dart groovy gradle proto zig sol": (
        _SLASHES,
        _STRING,
        _CODE_WORD,
    ),
    "php tf hcl": (_SLASHES + rb"|#(?!\[)[^\n]*", _STRING, _CODE_WORD),
    "python ruby toml ex exs r jl graphql gql bzl": (_HASH, _STRING, _CODE_WORD),
    "sql lua hs elm": (rb"--[^\n]*|/\*[\s\S]*?(?:\*/|\Z)", _STRING, _CODE_WORD),
    "css scss less": (rb"/\*[\s\S]*?(?:\*/|\Z)", _STRING, _CODE_WORD),
    "yaml yml sh bash zsh fish ps1 pl mk makefile dockerfile cmake nix conf env": (_SPACED_HASH, _STRING, _TEXT_WORD),
    "cfg ini properties gitignore": (_LINE_HASH, _STRING, _TEXT_WORD),
    "markdown html htm xml svg vue svelte csproj": (_MARKUP, _NEVER, _TEXT_WORD),
}
_STYLE_OF = {name: style for names, style in _STYLES.items() for name in names.split()}
_PLAIN = (_NEVER, _NEVER, _TEXT_WORD)
# Text between backticks is split like code, but nothing in it is a comment.
_BACKTICKS = {"javascript": rb"`(?:\\[\s\S]|[^`\\]|(?!))*+`?", "go": rb"`[^`]*+`?"}
# What a string must hold for its kind of quote to change its meaning.
_EXPANDS = {
    **dict.fromkeys(["sh", "bash", "zsh", "fish", "ps1", "pl", "mk", "makefile", "dockerfile", "env"], b"$"),
    **dict.fromkeys(["php", "groovy", "gradle"], b"$"),
    "ruby": b"#{",
    "sql": b"",
}
_INDENTED = ("python", "yaml", "yml", "bzl", "hs", "elm")
_OPENERS, _CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
_BEFORE_A_WHOLE_EXPRESSION = frozenset(b"= > return yield if elif while assert in import with".split())
_LONG_QUOTES = (b'"""', b"'''")
_INDENT, _DEDENT = b"\x01", b"\x02"

Token = tuple[bytes, int]


class Lines:
    """The lines that have tokens: line `numbers[i]` is `tokens[starts[i]:ends[i]]`.

    Where indentation counts, marks for it stand between one line's end and the next one's start.
    """

    def __init__(self, path: str, source: bytes, *, comments: bool) -> None:
        name = extension_of(path) if extension_of(path) in _STYLE_OF else language_of(path) or ""
        style = _PLAIN if comments else _STYLE_OF.get(name, _PLAIN)
        found = list(_scan(source, style, "" if comments else name))
        marks = _indentation(source, found) if name in _INDENTED and not comments else {}
        if style[1] != _NEVER:
            found = _tidied(found, semicolons=name not in ("javascript", "kotlin", "go"))
        self.tokens: list[bytes] = []
        self.numbers: list[int] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self._arrange(found, marks)

    def _arrange(self, found: list[Token], marks: dict[int, list[bytes]]) -> None:
        for token, number in found:
            if not self.numbers or number != self.numbers[-1]:
                self.tokens += marks.get(number, ())
                self.numbers.append(number)
                self.starts.append(len(self.tokens))
                self.ends.append(0)
            self.tokens.append(token)
            self.ends[-1] = len(self.tokens)

    def within(self, first: int, last: int) -> range:
        """The indexes of the lines with tokens among some line numbers."""
        return range(bisect_left(self.numbers, first), bisect_right(self.numbers, last))

    def between(self, indexes: range) -> list[bytes]:
        """The tokens of some lines."""
        return self.tokens[self.starts[indexes[0]] : self.ends[indexes[-1]]] if indexes else []

    def checksum(self, indexes: range) -> str:
        """A hash of some lines' tokens, in constant time."""
        return f"{self._sums[self.ends[indexes[-1]]] - self._sums[self.starts[indexes[0]]] & 0xFFFFFFFF:08x}"

    @cached_property
    def _sums(self) -> list[int]:
        return list(accumulate(map(crc32, self.tokens), initial=0))


def _scan(source: bytes, style: tuple[bytes, bytes, bytes], name: str, number: int = 1) -> Iterator[Token]:
    """Each token with its line. A string is a token on each of its lines."""
    comment, string, word = style
    pattern = b"(\n)|(%s)|(%s)|(%s)|%s" % (comment, string, _BACKTICKS.get(name, _NEVER), word)
    depth, starts_statement, previous = 0, True, b""
    for match in re.finditer(pattern, source):
        text, kind = match[0], match.lastindex
        if kind is None:
            depth = max(0, depth + (text in _OPENERS) - (text in _CLOSERS))
            yield text, number
        elif kind == 3 and not (name == "python" and starts_statement and text.startswith(_LONG_QUOTES)):
            yield from _string(text, name, number)
        elif kind == 4:
            yield from _scan(text, (_NEVER, string, word), "", number)
        number += text.count(b"\n") if kind else 0
        starts_statement, previous = kind == 1 and not depth and previous != b"\\", text


def _string(text: bytes, name: str, number: int) -> Iterator[Token]:
    """A string in one kind of quote, unless the other kind would mean something else."""
    inner = (text[3:-3] if text.startswith(_LONG_QUOTES) else text[1:-1]).replace(b"\\'", b"'").replace(b'\\"', b'"')
    quote = text[:1] if name in _EXPANDS and _EXPANDS[name] in inner else b'"'
    return ((quote + line, number + offset) for offset, line in enumerate(inner.split(b"\n")))


def _tidied(found: list[Token], *, semicolons: bool) -> list[Token]:
    """Without what a formatter adds as it wraps: last commas, and parentheses around a whole expression."""
    spare: set[int] = set()
    opened: list[int] = []
    for index, (token, number) in enumerate(found):
        if token in _OPENERS:
            opened.append(index)
        elif token in _CLOSERS and opened:
            start = opened.pop()
            if found[index - 1][0] == b",":
                spare.add(index - 1)
            after, line = found[index + 1] if index + 1 < len(found) else (b"", 0)
            is_whole = found[start - 1][0] in _BEFORE_A_WHOLE_EXPRESSION and (line != number or after in (b":", b";"))
            is_parameter = index == start + 2 and [text for text, _ in found[index + 1 : index + 3]] == [b"=", b">"]
            if token == b")" and index > start + 1 and (is_whole or is_parameter):
                spare.update((start, index))
        elif token == b";" and not semicolons:
            spare.add(index)
    return [token for index, token in enumerate(found) if index not in spare]


def _indentation(source: bytes, found: list[Token]) -> dict[int, list[bytes]]:
    """The marks that stand before each line, as Python's own tokenizer would place them."""
    lines = source.split(b"\n")
    marks: dict[int, list[bytes]] = {}
    widths, depth, previous = [0], 0, 0
    for token, number in found:
        if number != previous and not depth:
            line = lines[number - 1]
            width = len(line) - len(line.lstrip())
            while width < widths[-1]:
                widths.pop()
                marks.setdefault(number, []).append(_DEDENT)
            if width > widths[-1]:
                widths.append(width)
                marks.setdefault(number, []).append(_INDENT)
        depth = max(0, depth + (token in _OPENERS) - (token in _CLOSERS))
        previous = number
    return marks
