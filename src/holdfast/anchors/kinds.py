"""The three kinds of anchor that have code, behind one interface."""

from collections.abc import Iterator
from typing import Protocol

from holdfast.anchors.file import File
from holdfast.anchors.findings import Excerpt, Match, Verdict
from holdfast.anchors.fingerprint import Fingerprint
from holdfast.model.anchors import Target


class Kind(Protocol):
    """What each kind's module has."""

    def judge(self, target: Target, pinned: Fingerprint, file: File) -> Verdict:
        """The state of the anchored code in the file that its target names."""

    def matches(self, target: Target, pinned: Fingerprint, file: File) -> Iterator[Match]:
        """The places in a file that the pinned code may have gone to."""

    def tokens(self, target: Target, file: File) -> list[bytes]:
        """The tokens of the code at a target."""

    def excerpt(self, target: Target, file: File) -> Excerpt | None:
        """The code at a target."""


def kind_of(target: Target) -> Kind:
    """The module that knows a target's kind. Only that one is imported."""
    if target.symbol is not None:
        from holdfast.anchors import symbols

        return symbols
    from holdfast.anchors import passages, whole_files

    return whole_files if target.lines is None else passages
