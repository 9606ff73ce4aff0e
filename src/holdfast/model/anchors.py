"""What an anchor points at, and the states that it can be in."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from holdfast.model.shape import Shape

State = Literal["fresh", "moved", "unknown", "changed", "gone"]
FreshnessState = Literal["fresh", "moved", "unknown", "changed", "gone", "unanchored"]

_BEST_TO_WORST: tuple[State, ...] = ("fresh", "moved", "unknown", "changed", "gone")
STALE = ("changed", "gone")


class Target(Shape):
    """A folder (its path ends in `/`), a glob, a file, a symbol in a file, or a passage of a file."""

    path: str
    symbol: str | None = None
    lines: tuple[int, int] | None = None

    def __str__(self) -> str:
        if self.symbol is not None:
            return f"{self.path}::{self.symbol}"
        if self.lines is not None:
            first, last = self.lines
            return f"{self.path}:{first}" if first == last else f"{self.path}:{first}-{last}"
        return self.path

    @property
    def is_whole(self) -> bool:
        """Whether this is more than a part of one file."""
        return self.symbol is None and self.lines is None

    @property
    def is_pattern(self) -> bool:
        """Whether the path may be a glob. `app/[id]/page.tsx` may also be a file, which is tried first."""
        return self.is_whole and any(char in self.path for char in "*?[")

    def covers(self, path: str) -> bool:
        """Whether this target is in the file at `path`, or is a folder or a glob that holds it."""
        if path == self.path or self.path == "./":
            return True
        if self.is_whole and (path + "/").startswith(self.path.rstrip("/") + "/"):
            return True
        if not self.is_pattern:
            return False
        from holdfast.model.paths import Globs

        return Globs([self.path]).matches(path)


def parse_target(text: str) -> Target:
    """A target from its text. Never fails: whether the path is safe, and is there, is for the reader to find."""
    path, colons, symbol = text.strip().partition("::")
    path = path.strip().replace("\\", "/")
    while path.startswith("./"):
        path = path[2:]
    if colons:
        return Target(path, symbol.strip())
    for mark in (":", "#"):
        head, found, tail = path.rpartition(mark)
        if found and (lines := _line_range(tail)):
            return Target(head, lines=lines)
    head, found, heading = path.rpartition("#")
    if found and head.lower().endswith((".md", ".mdx", ".markdown")):
        return Target(head, heading)
    return Target("./" if path in ("", ".") and text.strip() else path)


def _line_range(text: str) -> tuple[int, int] | None:
    """`40-52`, `40`, or a forge's `L40-L52`."""
    first, dash, last = text.replace("L", "").partition("-")
    ends = (first, last if dash else first)
    if all(end.isascii() and end.isdigit() and len(end) < 10 for end in ends):
        return int(ends[0]), int(ends[1])
    return None


class AnchorState(Shape):
    """The state of one anchor. `now` is where its code went, and `first_line` where changed code begins."""

    target: str
    state: State
    now: str | None
    detail: str | None = None
    first_line: int | None = None

    def line(self) -> str:
        """What happened, in a line."""
        verb = {"gone": "is gone", "fresh": "is fresh", "unknown": "is unverified"}.get(self.state, self.state)
        if self.now:
            verb = f"moved to `{self.now}`" + (" and changed" if self.state == "changed" else "")
        return f"`{self.target}` {verb}" + (f" ({self.detail})" if self.detail else "")


class Evidence(AnchorState):
    """For a reviewer: the code as it is now, and its diff from the pinned code where some commit still has that."""

    path: str = ""
    code: str | None = None
    diff: str | None = None


class Freshness(Shape):
    """A record's freshness, which is the state of its worst anchor. `notice` explains any problem."""

    state: FreshnessState
    anchors: list[AnchorState]
    notice: str | None = None

    @property
    def is_stale(self) -> bool:
        """Whether some of the record's code has changed or is gone."""
        return self.state in STALE


def freshness_of(anchors: Iterable[AnchorState], record_id: str | None = None) -> Freshness:
    """A record's freshness, given the states of its anchors."""
    states = list(anchors)
    if not states:
        return Freshness("unanchored", [])
    worst = max(states, key=lambda anchor: _BEST_TO_WORST.index(anchor.state))
    if worst.state == "fresh":
        return Freshness("fresh", states)
    notice = worst.line()
    if worst.state in STALE:
        if others := sum(anchor.state in STALE for anchor in states) - 1:
            notice += f", and {others} more"
        if record_id:
            notice += f"; see `holdfast check {record_id} --diff`"
    return Freshness(worst.state, states, notice)
