"""A scanner that is told what a comment, a string and a word look like, and the styles that `v1` gave it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from holdfast.anchors.directives import Directive
from holdfast.anchors.file_types import extension_of, language_of

# Not the slashes of a URL or of a regular expression.
SLASHES = rb"(?<!\\)(?!(?<=[a-z]:)//\S)(?://[^\n]*|/\*[\s\S]*?(?:\*/|\Z))"
_HASH = rb"#[^\n]*"
_LINE_HASH = rb"(?<![^\n])[ \t]*#[^\n]*"
SPACED_HASH = rb"(?<!\S)#(?!!)[^\n]*"
_MARKUP = rb"<!--[\s\S]*?(?:-->|\Z)"
NEVER = rb"(?!)"
STRING = (
    rb"""\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)"""
    rb"""|"(?:\\.|[^"\\\n]|(?!)){0,999}+"|'(?:\\.|[^'\\\n]|(?!)){0,999}+'"""
)
CODE_WORD = rb"[\w\x80-\xff]+|\S"
# Where spacing is not free, as in a shell, a word runs to the next space or bracket.
TEXT_WORD = rb"""[^\s,\[\]{}()"']+|\S"""

# By language or extension: what a comment, a string and a word look like.
_STYLES = {
    "javascript go rust java c csharp kotlin json jsonc swift scala dart groovy gradle proto zig sol": (
        SLASHES,
        STRING,
        CODE_WORD,
    ),
    "php tf hcl": (SLASHES + rb"|#(?!\[)[^\n]*", STRING, CODE_WORD),
    "python ruby toml ex exs r jl graphql gql bzl": (_HASH, STRING, CODE_WORD),
    "sql lua hs elm": (rb"--[^\n]*|/\*[\s\S]*?(?:\*/|\Z)", STRING, CODE_WORD),
    "css scss less": (rb"/\*[\s\S]*?(?:\*/|\Z)", STRING, CODE_WORD),
    "yaml yml sh bash zsh fish ps1 pl mk makefile dockerfile cmake nix conf env": (SPACED_HASH, STRING, TEXT_WORD),
    "cfg ini properties gitignore": (_LINE_HASH, STRING, TEXT_WORD),
    "markdown html htm xml svg vue svelte csproj": (_MARKUP, NEVER, TEXT_WORD),
}
STYLE_OF = {name: style for names, style in _STYLES.items() for name in names.split()}
PLAIN = (NEVER, NEVER, TEXT_WORD)
# Text between backticks is split like code, but nothing in it is a comment.
_BACKTICKS = {"javascript": rb"`(?:\\[\s\S]|[^`\\]|(?!))*+`?", "go": rb"`[^`]*+`?"}
# What a string must hold for its kind of quote to change its meaning.
_EXPANDS = {
    **dict.fromkeys(["sh", "bash", "zsh", "fish", "ps1", "pl", "mk", "makefile", "dockerfile", "env"], b"$"),
    **dict.fromkeys(["php", "groovy", "gradle"], b"$"),
    "ruby": b"#{",
    "sql": b"",
}
INDENTED = ("python", "yaml", "yml", "bzl", "hs", "elm")
OPENERS, CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
_BEFORE_A_WHOLE_EXPRESSION = frozenset(b"= > return yield if elif while assert in import with".split())
_LONG_QUOTES = (b'"""', b"'''")
INDENT, DEDENT = b"\x01", b"\x02"

_BEFORE_A_TUPLE = frozenset(b"return yield in not and or if else is".split())

Token = tuple[bytes, int]
Style = tuple[bytes, bytes, bytes]
Scanned = tuple[list[Token], dict[int, list[bytes]]]
"""The tokens, and the marks of indentation that stand before some lines."""


def scan_as_text(source: bytes) -> Scanned:
    """Words, those of comments too."""
    return list(scan(source, PLAIN, "")), {}


def scan_v1(path: str, source: bytes) -> Scanned:
    """The tokens that `v1` fingerprints were taken from."""
    name = extension_of(path) if extension_of(path) in STYLE_OF else language_of(path, version=1) or ""
    style = STYLE_OF.get(name, PLAIN)
    found = list(scan(source, style, name))
    marks = indentation(source, found) if name in INDENTED else {}
    return (found if style[1] == NEVER else tidied(found, name)), marks


def scan(
    source: bytes, style: Style, name: str, number: int = 1, directives: Sequence[Directive] = ()
) -> Iterator[Token]:
    """Each token with its line. A string is a token on each of its lines, and so is a directive in a comment."""
    comment, string, word = style
    pattern = b"(?P<end>\n)|(?P<comment>%s)|(?P<string>%s)|(?P<backticks>%s)|%s" % (
        comment,
        string,
        _BACKTICKS.get(name, NEVER),
        word,
    )
    depth, starts_statement, previous = 0, True, b""
    for match in re.finditer(pattern, source):
        text, kind = match[0], match.lastgroup
        if kind is None:
            depth = max(0, depth + (text in OPENERS) - (text in CLOSERS))
            yield text, number
        elif kind == "comment" and directives:
            yield from directives_in(match, directives, number)
        elif kind == "string" and text.startswith(b"<<"):
            yield from _here_document(text, style, name, number)
        elif kind == "string" and not (name == "python" and starts_statement and text.startswith(_LONG_QUOTES)):
            yield from _string(text, name, number)
        elif kind == "backticks":
            yield from scan(text, (NEVER, string, word), "", number)
        number += text.count(b"\n")
        starts_statement, previous = kind == "end" and not depth and previous != b"\\", text


def directives_in(comment: re.Match[bytes], directives: Sequence[Directive], number: int) -> Iterator[Token]:
    """The tokens of the directives that begin in a comment, which is on line `number`."""
    first = bisect_left(directives, comment.start(), key=lambda found: found.start)
    for found in directives[first : bisect_left(directives, comment.end(), key=lambda found: found.start)]:
        start = number + comment.string.count(b"\n", comment.start(), found.start)
        yield from ((line, start + offset) for offset, line in enumerate(found.lines))


def _here_document(text: bytes, style: Style, name: str, number: int) -> Iterator[Token]:
    """Its opening line is code. The others are text, apart from the margin that they share."""
    opening, *lines, closing = text.split(b"\n")
    yield from scan(opening, style, name, number)
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    margin *= name == "php" or opening[2:3] in b"-~"
    yield from ((b'"' + line[margin:], number + offset) for offset, line in enumerate(lines, 1))
    yield b'"' + closing.strip(), number + len(lines) + 1


def _string(text: bytes, name: str, number: int) -> Iterator[Token]:
    """A string in one kind of quote, unless the other kind would mean something else."""
    inner = (text[3:-3] if text.startswith(_LONG_QUOTES) else text[1:-1]).replace(b"\\'", b"'").replace(b'\\"', b'"')
    quote = text[:1] if name in _EXPANDS and _EXPANDS[name] in inner else b'"'
    return ((quote + line, number + offset) for offset, line in enumerate(inner.split(b"\n")))


def tidied(found: list[Token], name: str, version: int = 1) -> list[Token]:
    """Without what a formatter adds as it wraps: last commas, and parentheses around a whole expression."""
    tuples = version > 1 and name in ("python", "rust")
    # Outside Python, the parentheses of a condition are syntax, and must not depend on where its line ends.
    before_whole = _BEFORE_A_WHOLE_EXPRESSION - ({b"if", b"while"} if version > 1 and name != "python" else set())
    spare: set[int] = set()
    opened: list[int] = []
    for index, (token, number) in enumerate(found):
        if token in OPENERS:
            opened.append(index)
        elif token in CLOSERS and opened:
            start = opened.pop()
            if found[index - 1][0] == b"," and not (tuples and _is_tuple_of_one(found, start, index)):
                spare.add(index - 1)
            after, line = found[index + 1] if index + 1 < len(found) else (b"", 0)
            is_whole = found[start - 1][0] in before_whole and (line != number or after in (b":", b";"))
            is_parameter = index == start + 2 and [text for text, _ in found[index + 1 : index + 3]] == [b"=", b">"]
            if token == b")" and index > start + 1 and (is_whole or is_parameter):
                spare.update((start, index))
        elif token == b";" and name in ("javascript", "kotlin", "go"):
            spare.add(index)
    return [token for index, token in enumerate(found) if index not in spare]


def _is_tuple_of_one(found: list[Token], start: int, end: int) -> bool:
    """Whether a bracket's last comma is what makes it a tuple: `(a,)`, but not `f(a,)` or `(a, b,)`."""
    before = found[start - 1][0] if start and found[start - 1][1] == found[start][1] else b"="
    is_call = before in CLOSERS or ((before[-1:].isalnum() or before.endswith(b"_")) and before not in _BEFORE_A_TUPLE)
    if found[start][0] != b"(" or is_call:
        return False
    depth = 0
    for token, _ in found[start + 1 : end - 1]:
        depth += (token in OPENERS) - (token in CLOSERS)
        if token == b"," and not depth:
            return False
    return True


def indentation(source: bytes, found: list[Token]) -> dict[int, list[bytes]]:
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
                marks.setdefault(number, []).append(DEDENT)
            if width > widths[-1]:
                widths.append(width)
                marks.setdefault(number, []).append(INDENT)
        depth = max(0, depth + (token in OPENERS) - (token in CLOSERS))
        previous = number
    return marks
