"""A shell script's tokens. Spaces between words count, and a line break is a semicolon."""

import re

from holdfast.anchors import directives
from holdfast.anchors.scanners.scanning import Token, directives_in

END, JOINED = b";", b"\x03"

_PARAMETER = rb"\$\{(?:\\.|[^{}\\]|\{(?:[^{}]|\{[^{}]*\}|(?!))*+\}|(?!))*+\}"
_SUM = rb"\(\((?:[^()]|\((?:[^()]|\([^()]*\)|(?!))*+\)|(?!))*+\)\)"
_IN_A_COMMAND = re.compile(
    rb"(?P<space>[ \t]+)|(?P<continued>\\\n)|(?P<newline>\n)|(?P<comment>(?<![^\s;&|(])#.*)"
    rb"|(?P<sum>\$?%s)|(?P<open>[$<>]\(|`)|(?P<quote>\")|(?P<single>'[^']*')"
    rb"""|(?P<here>(?<!<)<<(?!<)(?P<dash>-?)[ \t]*(?P<tag>(?:"[^"\n]*"|'[^'\n]*'|[^\s;&|()<>"'])+))"""
    rb"|(?P<operator>;;&?|;&?|&&|\|[|&]?|&>>?|\d*(?:<<<|[<>]&|>>|>\||[<>])|[&()])"
    rb"""|(?P<word>\$'(?:\\[\s\S]|[^'\\])*'|(?:%s|\\.|\$(?![('"])|[^\s;&|()<>'"`$\\])+|[\s\S])""" % (_SUM, _PARAMETER)
)
_IN_QUOTES = re.compile(
    rb"""(?P<text>(?:%s|\\[\s\S]|\$(?!\()|[^"`$\\]|(?!))*+)"""
    rb"""(?:(?P<sum>\$%s)|(?P<open>\$\(|`)|"|\\?\Z)""" % (_PARAMETER, _SUM)
)
_BEFORE_A_COMMAND = frozenset(b"if then elif else while until do { ! time".split())
COMPOUND_ENDS = (b"}", b")", b"fi", b"done", b"esac", b"]]")
_ARM_ENDS = (b";;", b";&", b";;&")
_DEEPEST = 50


def scan(source: bytes) -> list[Token]:
    """Each token with its line."""
    scanner = _Scanner(source)
    scanner.commands(b"", 0)
    return scanner.found


def starts_command(previous: bytes) -> bool:
    """Whether a word after this token can be a keyword."""
    return previous in _BEFORE_A_COMMAND or previous in (END, *_ARM_ENDS, b"&&", b"||", b"|", b"&", b"(", b")", b"$(")


class _Scanner:
    def __init__(self, source: bytes) -> None:
        self.found: list[Token] = []
        self._source = source
        self._directives = directives.find("shell", source)
        self._place, self._number = 0, 1
        self._documents: list[tuple[bytes, bool]] = []

    def commands(self, closer: bytes, depth: int) -> None:
        """Read up to the end of a substitution, or of the file."""
        opened: list[bytes] = []  # Parentheses, and `case` followed by `in` once its arms begin.
        at_start, in_word = True, False
        while match := _IN_A_COMMAND.match(self._source, self._place):
            kind, text, number = match.lastgroup, match[0], self._advance(match)
            if text == closer and (closer == b"`" or not opened):
                break
            if kind == "comment":
                self.found += directives_in(match, self._directives, number)
            elif kind == "newline" or text == END:
                self.found += [] if at_start else [(END, number)]
                at_start = True
                if kind == "newline":
                    self._here_documents()
            elif kind in ("operator", "here"):
                ends_a_group = text == b")" and opened[-1:] == [b"("] and self.found[-1][0] != b"("
                self._operator(match, opened, number)
                at_start = kind == "operator" and starts_command(text) and not ends_a_group
            elif kind not in ("space", "continued"):
                self.found += [(JOINED, number)] * in_word
                at_start = self._word(match, opened, number, depth, at_start=at_start and not in_word)
            in_word = kind in ("word", "single", "quote", "open", "sum") or (in_word and kind == "continued")
        if closer:
            self._drop(END)
            self.found.append((b")$", self._number))
        elif not at_start:
            self.found.append((END, self.found[-1][1]))

    def _advance(self, match: re.Match[bytes]) -> int:
        """Go past a match, and give the line that it began on."""
        number = self._number
        self._place, self._number = match.end(), number + match[0].count(b"\n")
        return number

    def _drop(self, *optional: bytes) -> None:
        while self.found and self.found[-1][0] in optional:
            self.found.pop()

    def _operator(self, match: re.Match[bytes], opened: list[bytes], number: int) -> None:
        text = match[0]
        if match["here"]:
            self._documents.append((re.sub(rb"""["'\\]""", b"", match["tag"]), bool(match["dash"])))
            text = b"<<" + match["dash"] + match["tag"]
        elif text == b"(":
            if opened[-1:] == [b"in"] and self.found[-1][0] in (b"in", *_ARM_ENDS):
                return
            opened.append(text)
        elif text == b")" or text in _ARM_ENDS:
            self._drop(END)
            if text == b")" and opened[-1:] == [b"("]:
                opened.pop()
        self.found.append((text, number))

    def _word(self, match: re.Match[bytes], opened: list[bytes], number: int, depth: int, *, at_start: bool) -> bool:
        """Add a word or a part of one, and say whether a command may follow it."""
        kind, text = match.lastgroup, match[0]
        if kind == "quote":
            self._quoted(depth)
        elif kind == "open":
            self._substitution(text, depth)
        elif kind == "single":
            self._text(text[1:-1], b"'" if re.search(rb"[$`\\]", text) else b'"', number)
        elif kind == "sum":
            self.found.append((b"".join(text.split()), number))
        else:
            begins_arms = text == b"in" and opened[-1:] == [b"case"]
            if begins_arms:
                opened[-1] = text
            elif at_start and text == b"case":
                opened.append(text)
            elif at_start and text == b"esac" and opened[-1:] == [b"in"]:
                opened.pop()
                self._drop(END, b";;")
            elif text in (b"then", b"do") and not at_start and self._needs_no_semicolon():
                self.found.append((END, number))
                at_start = True
            elif text == b"{" and b"function" in (token for token, _ in self.found[-3:]):
                self._drop(END)
                at_start = True
            self.found.append((text, number))
            return begins_arms or (at_start and text in _BEFORE_A_COMMAND)
        return False

    def _needs_no_semicolon(self) -> bool:
        """Whether a keyword may follow at once: after a compound command, or after `for NAME`."""
        last = [token for token, _ in self.found[-2:]]
        return bool(last) and (last[0] == b"for" or last[-1] in COMPOUND_ENDS or last[-1].endswith(b"))"))

    def _substitution(self, opener: bytes, depth: int) -> None:
        self.found.append((b"$(" if opener == b"`" else opener, self._number))
        if depth < _DEEPEST:
            self.commands(b"`" if opener == b"`" else b")", depth + 1)

    def _quoted(self, depth: int) -> None:
        while match := _IN_QUOTES.match(self._source, self._place):
            self._text(match["text"], b'"', self._advance(match))
            if match["open"]:
                self._substitution(match["open"], depth)
            elif match["sum"]:
                self.found.append((b"".join(match["sum"].split()), self._number))
            else:
                return

    def _text(self, text: bytes, quote: bytes, number: int) -> None:
        self.found += ((quote + line, number + offset) for offset, line in enumerate(text.split(b"\n")))

    def _here_documents(self) -> None:
        for tag, strips_tabs in self._documents:
            line = None
            while line != tag and self._place < len(self._source):
                end = self._source.find(b"\n", self._place) + 1 or len(self._source)
                line = self._source[self._place : end].removesuffix(b"\n").lstrip(b"\t" if strips_tabs else b"")
                self.found.append((b'"' + line, self._number))
                self._place, self._number = end, self._number + 1
            self.found.append((END, self._number - 1))
        self._documents.clear()
