"""A fingerprint: enough about some code to know it again, with no copy of it and no commit to look it up in.

The way each field is computed is fixed for each version, and golden tests hold it. A new way needs a new version.
A stored fingerprint is always judged by the rules of its own version.
"""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

VERSION = 2
FOLDER = "v1:folder"

# Weights: how many words code needs before finding the same words elsewhere says that it went there.
TELLING = 4
DISTINCTIVE = 6
HEAVY = 15
MOST_COPIES = 32

_FIELDS = r"[0-9a-f]{12}(?:\.[0-9]{1,9}){4}(?:\.[0-9a-f]{1,24}){5,6}(?:\.[0-9a-f]{4,128})?"
_VERSIONS = {"v1": 1, "v2": 2}
_BUCKETS = 8
_STUB_WORDS = frozenset(
    b"pass return raise throw new self this None null nil nullptr undefined void True False true false 0 0x0 0.0 "
    b'" NotImplemented NotImplementedError Error UnsupportedOperationException NotImplementedException '
    b"todo unimplemented TODO panic end".split()
)
# Words that most files of a language have, so that they would rule none out.
_COMMON_WORDS = frozenset(
    b"return function const static public private protected internal override export default async await class "
    b"interface struct string String boolean number unsigned import except finally continue switch undefined "
    b"isinstance constructor instanceof typeof Override self this None null true false True False else raise".split()
)
_WORD_STARTS = frozenset(b'_$@"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ') | set(range(128, 256))


class Fingerprint(NamedTuple):
    """The fields, in the order in which they are written after the version."""

    code: str
    """A hash of the tokens. It alone decides between fresh and changed."""
    size: int
    lines: int
    weight: int
    """About the number of words in the body, up to HEAVY; none for a stub."""
    loose: int
    """1 for a symbol named by the end of its full name, and for a passage that is all comment."""
    mark: str
    """A hash of one rare word, so that a search parses only the files that have it."""
    head: str
    """A hash of a symbol's signature."""
    likeness: str
    """What survives an edit: a sketch of the words, or for a passage the lines at its edges."""
    text: str
    """A hash of the text as written, which spares spelling it when only its neighbours changed."""
    witness: str
    """A hash of the target and its whole file, which spares parsing the file while it is untouched."""
    twins: str = ""
    """The copies that stood in the same file already, and so are not where it went."""
    copies: str = ""
    """The same for those in other files."""
    version: int = VERSION

    def __str__(self) -> str:
        fields = self._replace(twins=self.twins or "0") if self.copies else self
        return f"v{self.version}:" + ".".join(map(str, fields[:-1])).rstrip(".")

    def had_copy_at(self, target: str) -> bool:
        """Whether a place in another file held this code, or much the same, when the fingerprint was taken."""
        return copy_hash(target) in (self.copies[start : start + 4] for start in range(0, len(self.copies), 4))


def copy_hash(target: str) -> str:
    """A hash of a copy's file and symbol. A passage's lines are left out, because they shift."""
    return short_hash((target if "::" in target else re.sub(r":[\d-]+$", "", target)).encode("utf-8", "replace"))


def parse_fingerprint(text: str) -> Fingerprint | None:
    """The fingerprint, or None when it is of another version or damaged."""
    version, _, rest = text.partition(":")
    if version not in _VERSIONS or not re.fullmatch(_FIELDS, rest):
        return None
    code, size, lines, weight, loose, *hashes = rest.split(".")
    numbers = map(int, (size, lines, weight, loose))
    return Fingerprint._make((code, *numbers, *[*hashes, "", ""][:7], _VERSIONS[version]))


def witness_in(text: str) -> str | None:
    """The hash of the file and target stored in a fingerprint, read without validating the other fields."""
    fields = text.split(".")
    return fields[9] if len(fields) in (10, 11, 12) and text.partition(":")[0] in _VERSIONS else None


def code_hash(tokens: Iterable[bytes]) -> str:
    """The hash that says whether code is the same."""
    from hashlib import blake2b  # It loads OpenSSL, which an unchanged file does not need.

    return blake2b(b"\xff".join(tokens), digest_size=6).hexdigest()


def short_hash(data: bytes, digits: int = 4) -> str:
    """A cheap hash, for hints."""
    return f"{crc32(data):08x}"[:digits]


def words_of(tokens: Iterable[bytes]) -> list[bytes]:
    """The tokens that are names, keywords or literals."""
    return [token for token in tokens if token and token[0] in _WORD_STARTS]


def weight_of(body: Iterable[bytes]) -> int:
    """How distinctive a body is. Long words count most, and `pass`, `return null` and the like count nothing."""
    words = words_of(body)
    return 0 if _STUB_WORDS.issuperset(words) else min(sum(1 + len(word) // 10 for word in words), HEAVY)


def mark_of(tokens: Iterable[bytes], written: Collection[bytes], names: Collection[bytes] = ()) -> str:
    """The hash of the longest uncommon word that is written so in the file and that no rename would change."""
    words = {token for token in tokens if token in written and token not in names and not token[:1].isdigit()}
    return short_hash(max(words, key=lambda word: (word not in _COMMON_WORDS, len(word), word))) if words else "0"


def sketch_of(tokens: Iterable[bytes]) -> str:
    """A MinHash of pairs of words: two sketches agree in about the share of places that their code is alike."""
    least: dict[int, int] = {}
    for pair in set(pairwise(words_of(tokens))):
        # CRC is linear, so it is scrambled before its bits are used apart.
        value = crc32(b" ".join(pair)) * 0x9E3779B1 & 0xFFFFFFFF
        bucket = value >> 29
        least[bucket] = min(least.get(bucket, value), value)
    return "".join(f"{1 + least[bucket] % 15:x}" if bucket in least else "0" for bucket in range(_BUCKETS))


def agreement(one: str, other: str) -> float:
    """The share of places in which two sketches agree. A place that is empty in both says nothing."""
    places = [mine == theirs for mine, theirs in zip(one, other, strict=False) if (mine, theirs) != ("0", "0")]
    return sum(places) / len(places) if places else 0
