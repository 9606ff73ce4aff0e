"""One version of one file, with what is derived from it on demand."""

import re
from functools import cached_property
from typing import TYPE_CHECKING
from zlib import adler32, crc32

from holdfast.anchors.file_types import language_of
from holdfast.anchors.fingerprint import VERSION
from holdfast.anchors.languages import read_outline
from holdfast.model.text import decode, is_legacy, unix_lines

if TYPE_CHECKING:
    from holdfast.anchors.lines import Lines
    from holdfast.anchors.outline import Outline

# `conflict-marker-size` can make the markers longer, and `diff3` adds the base.
_CONFLICT = (
    rb"(?m)^<{7,}(?: .*)?\n(?P<ours>(?:(?!<{7}|\|{7}|={7,}$).*\n)*)"
    rb"(?:\|{7}.*\n(?:(?!<{7}|={7,}$).*\n)*)?={7,}\n(?P<theirs>(?:(?!<{7}|>{7}).*\n)*)>{7}.*"
)
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))


class File:
    """`source` is UTF-8 with `\\n` line ends however the file was saved, or else the bytes of a binary file.

    Its outline and tokens follow the rules of one `version` of fingerprints.
    """

    def __init__(self, path: str, data: bytes, version: int = VERSION) -> None:
        self.path = path
        self.version = version
        self.is_binary = b"\0" in data[:8000] and "\0" in decode(data[:8000])
        is_plain = data.isascii() and b"\r" not in data and b"\0" not in data
        self.source = data if is_plain or self.is_binary else _pinned_text(data).encode("utf-8", "replace")
        self._checksum = crc32(self.source)
        self._lines: dict[bool, Lines] = {}
        self._versions: dict[int, File] = {}

    def by_rules_of(self, version: int) -> "File":
        """This file as another version of fingerprints reads it."""
        if version != self.version and version not in self._versions:
            self._versions[version] = File(self.path, self.source, version)
        return self._versions.get(version, self)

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
        return None if self.is_binary else read_outline(self.path, self.source, self.version)

    @cached_property
    def language(self) -> str | None:
        """The language that the file is read as, if there is a reader for it."""
        return language_of(self.path, self.source, self.version)

    @cached_property
    def conflicts(self) -> list[tuple[int, int]]:
        """The lines of each conflict's first and last marker."""
        hunks = re.finditer(_CONFLICT, self.source) if not self.is_binary and b"<<<<<<<" in self.source else ()
        count = self.source.count
        return [(count(b"\n", 0, hunk.start()) + 1, count(b"\n", 0, hunk.end()) + 1) for hunk in hunks]

    def side(self, name: str) -> "File":
        """The file with all of each conflict blanked out but one side, `ours` or `theirs`."""

        def kept(hunk: re.Match[bytes]) -> bytes:
            above = self.source.count(b"\n", hunk.start(), hunk.start(name))
            return b"\n" * above + hunk[name] + b"\n" * self.source.count(b"\n", hunk.end(name), hunk.end())

        return File(self.path, re.sub(_CONFLICT, kept, self.source), self.version)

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
            self._lines[comments] = Lines(self.path, self.source, comments=comments, version=self.version)
        return self._lines[comments]


def _pinned_text(data: bytes) -> str:
    """The text that fingerprints are made of. How they read a file that is not Unicode is part of their format."""
    if not is_legacy(data):
        return decode(data)
    text = data.decode("utf-8", "replace")
    mostly_utf8 = sum(not char.isascii() for char in text) > 2 * text.count("\ufffd")
    return unix_lines(text if mostly_utf8 else data.decode("cp1252", "replace"))
