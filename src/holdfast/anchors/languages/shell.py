"""Shell scripts: functions, and the variables that are set outside them."""

import re
from collections.abc import Iterator

from holdfast.anchors.languages.scanned import Run, ScannedOutline, name_of
from holdfast.anchors.outline import Key
from holdfast.anchors.scanners.shell import COMPOUND_ENDS, END, JOINED, starts_command

_NAME = re.compile(rb"[\w:.@/+-]+")
_ASSIGNMENT = re.compile(rb"([A-Za-z_]\w*)\+?=")
_DECLARERS = (b"export", b"readonly", b"declare", b"typeset")
_OPENERS = (b"(", b"$(", b"<(", b">(")


class ShellOutline(ScannedOutline):
    """A function's name is never qualified: wherever it is defined, it is global."""

    def key(self, name: str) -> Key:
        return (name.removesuffix("()"),)

    def definitions(self) -> Iterator[Run]:
        tokens, inside_until = self.tokens, 0
        for start in filter(self._is_command, range(len(tokens))):
            name = start + (tokens[start] == b"function")
            body = name + (3 if tokens[name + 1 : name + 3] == [b"(", b")"] else 1)
            if body > start + 1 and tokens[body : body + 1] in ([b"{"], [b"("]) and _NAME.fullmatch(tokens[name]):
                end = self._end_of_command(body)
                inside_until = max(inside_until, end)
                yield Run((name_of(tokens[name]),), start, body, end)
            elif start >= inside_until and (tokens[start] in _DECLARERS or _ASSIGNMENT.match(tokens[start])):
                end = self._end_of_command(start)
                names = (
                    _ASSIGNMENT.match(tokens[at]) for at in range(start, end) if at == start or tokens[at - 1] != JOINED
                )
                yield from (Run((name_of(found[1]),), start, start, end) for found in names if found)

    def _is_command(self, place: int) -> bool:
        return not place or starts_command(self.tokens[place - 1]) or self.tokens[place - 1].startswith(b"#")

    def _end_of_command(self, start: int) -> int:
        """The index after a command and its redirections."""
        tokens = self.tokens
        opened: list[bytes] = []
        for place in range(start, len(tokens)):
            token = tokens[place]
            is_keyword = place == start or self._is_command(place) or tokens[max(place - 2, 0)] == b"function"
            if not opened and token in (END, b";;", b")", b")$", b"esac"):
                return place
            if token in _OPENERS or (
                token in (b"{", b"case") and is_keyword and tokens[place + 1 : place + 2] != [JOINED]
            ):
                opened.append(token)
            elif opened and _closes(token, opened[-1], is_keyword=is_keyword or tokens[place - 1] in COMPOUND_ENDS):
                opened.pop()
        return len(tokens)


def _closes(token: bytes, opener: bytes, *, is_keyword: bool) -> bool:
    if opener == b"{":
        return token == b"}" and is_keyword
    return token == {b"case": b"esac", b"(": b")"}.get(opener, b")$")


def read(source: bytes, extension: str) -> ShellOutline:
    """The outline of a shell script."""
    return ShellOutline(source, extension)
