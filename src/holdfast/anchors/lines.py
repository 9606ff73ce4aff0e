"""A file as lines of tokens, read with no parser, so that a passage works in any text and in code that is broken."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from zlib import crc32

from holdfast.anchors.fingerprint import VERSION
from holdfast.anchors.scanners import dialects, scanning
from holdfast.anchors.scanners.scanning import Token


class Lines:
    """The lines that have tokens: line `numbers[i]` is `tokens[starts[i]:ends[i]]`.

    Where indentation counts, marks for it stand between one line's end and the next one's start.
    """

    def __init__(self, path: str, source: bytes, *, comments: bool, version: int = VERSION) -> None:
        if comments:
            found, marks = scanning.scan_as_text(source)
        elif version == 1:
            found, marks = scanning.scan_v1(path, source)
        else:
            found, marks = dialects.scan(path, source)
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

    def number_of(self, place: int) -> int:
        """The line of the token at an index."""
        return self.numbers[bisect_right(self.starts, place) - 1]

    def between(self, indexes: range) -> list[bytes]:
        """The tokens of some lines."""
        return self.tokens[self.starts[indexes[0]] : self.ends[indexes[-1]]] if indexes else []

    def checksum(self, indexes: range) -> str:
        """A hash of some lines' tokens, in constant time."""
        return f"{self._sums[self.ends[indexes[-1]]] - self._sums[self.starts[indexes[0]]] & 0xFFFFFFFF:08x}"

    @cached_property
    def _sums(self) -> list[int]:
        return list(accumulate(map(crc32, self.tokens), initial=0))
