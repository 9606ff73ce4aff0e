"""What each kind of anchor reports: a verdict on its own file, and matches in other files."""

from typing import NamedTuple

from holdfast.model.anchors import State
from holdfast.model.text import counted

SIGNATURE_DIFFERS, BOTH_DIFFER = "its signature differs", "its signature and body differ"
WITHIN_FILE = "w"


class Verdict(NamedTuple):
    """An anchor's state in its own file. If the code is `lost`, finding it in another file overrides this."""

    state: State
    now: str | None = None
    detail: str | None = None
    first_line: int | None = None
    lost: bool = False
    orphaned: bool = False
    """What held the code, its file or its class, is not there either."""


class Match(NamedTuple):
    """A place that the code may have gone to. The lowest rank is the likeliest."""

    rank: int
    now: str
    path: str
    exact: bool = True
    needs_orphan: bool = False
    """The code says so little that it is followed only together with its file or class."""


class Excerpt(NamedTuple):
    """Code for a person to read."""

    first_line: int
    text: bytes


class Reach(NamedTuple):
    """What some code uses."""

    digest: str
    uses: dict[str, tuple[int, str]]
    """Each symbol's distance from the code, and the hash of its tokens."""
    files: dict[str, str]
    """The digests of the files that were read to find them."""
    own: str
    """A hash of the code itself."""

    @property
    def stored(self) -> str:
        """What an anchor stores: the digest, and a mark if no other file was consulted."""
        return self.digest + WITHIN_FILE * (len(self.files) == 1)

    def is_as(self, stored: str | None) -> bool:
        """Whether what is used is what an anchor stored."""
        return stored is not None and stored.removesuffix(WITHIN_FILE) == self.digest


def growth(then: int, now: int) -> str:
    """A phrase that says how a length changed, for the end of a message."""
    return "" if then == now else f", {counted(then, 'line')} then and {now:,} now"
