"""One version of one file, with what is derived from it on demand."""

from functools import cached_property
from typing import TYPE_CHECKING
from zlib import adler32, crc32

from holdfast.anchors.languages import read_outline
from holdfast.model.text import decode, is_legacy, unix_lines

if TYPE_CHECKING:
    from holdfast.anchors.lines import Lines
    from holdfast.anchors.outline import Outline

_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))


class File:
    """`source` is UTF-8 with `\\n` line ends however the file was saved, or else the bytes of a binary file."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.is_binary = b"\0" in data[:8000] and "\0" in decode(data[:8000])
        is_plain = data.isascii() and b"\r" not in data and b"\0" not in data
        self.source = data if is_plain or self.is_binary else _pinned_text(data).encode("utf-8", "replace")
        self._checksum = crc32(self.source)
        self._lines: dict[bool, Lines] = {}

    @cached_property
    def digest(self) -> str:
        """Names this content in the cache. Two checksums, because importing hashlib is a tenth of a hook's time."""
        return f"{self._checksum:08x}{adler32(self.source):08x}{len(self.source):x}"

    def witness(self, target: str) -> str:
        """A hash of this content with a target, so that editing a target by hand voids it."""
        return f"{crc32(target.encode('utf-8', 'replace'), self._checksum):08x}"

    @cached_property
    def outline(self) -> "Outline | None":
        """The file's symbols, if its language has a reader and it can be read."""
        return None if self.is_binary else read_outline(self.path, self.source)

    @cached_property
    def words(self) -> frozenset[bytes]:
        """Every run of letters, digits and underscores."""
        return frozenset(() if self.is_binary else self.source.translate(_SPACED).split())

    def words_marked(self, mark: str) -> list[bytes]:
        """The words that a fingerprint's mark may stand for."""
        return self._words_by_mark.get(int(mark, 16), [])

    @cached_property
    def _words_by_mark(self) -> dict[int, list[bytes]]:
        found: dict[int, list[bytes]] = {}
        for word in self.words:
            found.setdefault(crc32(word) >> 16, []).append(word)
        return found

    @cached_property
    def line_count(self) -> int:
        """The number of lines."""
        return self.source.count(b"\n") + (not self.source.endswith(b"\n"))

    def lines(self, *, comments: bool = False) -> "Lines":
        """The tokens by line, as passages read them."""
        from holdfast.anchors.lines import Lines

        if comments not in self._lines:
            self._lines[comments] = Lines(self.path, self.source, comments=comments)
        return self._lines[comments]


def _pinned_text(data: bytes) -> str:
    """The text that fingerprints are made of. How they read a file that is not Unicode is part of their format."""
    if not is_legacy(data):
        return decode(data)
    text = data.decode("utf-8", "replace")
    mostly_utf8 = sum(not char.isascii() for char in text) > 2 * text.count("\ufffd")
    return unix_lines(text if mostly_utf8 else data.decode("cp1252", "replace"))
