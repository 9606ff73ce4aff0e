"""Terraform and other HCL: blocks and their arguments, named as Terraform refers to them: `aws_instance.web.ami`."""

import re
from collections.abc import Iterator

from holdfast.anchors.languages.scanned import Run, ScannedOutline, name_of
from holdfast.anchors.outline import Key
from holdfast.anchors.scanners.scanning import CLOSERS, OPENERS

_REFERRED_TO_AS = {"resource": (), "variable": ("var",), "locals": ("local",)}
_NAME = re.compile(rb"[A-Za-z_][\w-]*")
_DEEPEST = 32


class TerraformOutline(ScannedOutline):
    """Blocks of one type and labels, such as several `ingress`, are one symbol."""

    def key(self, name: str) -> Key:
        return _as_referred_to(tuple(part for part in re.split(r'[."\s]+|::', name) if part))

    def definitions(self) -> Iterator[Run]:
        return self._members((), 0, len(self.tokens))

    def _members(self, scope: Key, start: int, stop: int) -> Iterator[Run]:
        tokens = self.tokens
        while start < stop and len(scope) < _DEEPEST:
            end = self._end_of_member(start, stop)
            body = next((place for place in range(start, end) if tokens[place] in (b"=", b"{")), start)
            if body > start and _NAME.fullmatch(tokens[start]):
                parts = (*scope, *map(name_of, tokens[start:body]))
                if name := _as_referred_to(parts):
                    yield Run(name, start, body, end)
                if tokens[body] == b"{":
                    yield from self._members(parts, body + 1, end - 1)
            start = end

    def _end_of_member(self, start: int, stop: int) -> int:
        """The next name that begins a line outside any bracket."""
        tokens, line, depth = self.tokens, self.lines.number_of, 0
        for place in range(start + 1, stop):
            if depth <= 0 and _NAME.fullmatch(tokens[place]) and line(place) != line(place - 1):
                return place
            depth += (tokens[place] in OPENERS) - (tokens[place] in CLOSERS)
        return stop


def _as_referred_to(parts: Key) -> Key:
    return (*_REFERRED_TO_AS.get(parts[0], parts[:1]), *parts[1:]) if parts else ()


def read(source: bytes, extension: str) -> TerraformOutline:
    """The outline of a Terraform file."""
    return TerraformOutline(source, extension)
