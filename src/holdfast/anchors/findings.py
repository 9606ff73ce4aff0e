"""What each kind of anchor reports: a verdict on its own file, and matches in other files."""

from typing import NamedTuple

from holdfast.model.anchors import State
from holdfast.model.text import counted


class Verdict(NamedTuple):
    """How an anchor stands in its own file. When the code is `lost`, this holds unless it is found in another."""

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


def growth(then: int, now: int) -> str:
    """How a length changed, to end a sentence with."""
    return "" if then == now else f", {counted(then, 'line')} then and {now:,} now"
