"""The Python API: one method for each operation, with the command's name in snake case."""

import os
import sys
from typing import Any

from holdfast.model.actor import detect_actor, parse_actor
from holdfast.ops.core.methods import CoreMethods
from holdfast.ops.exchange.methods import ExchangeMethods
from holdfast.ops.freshness.methods import FreshnessMethods
from holdfast.ops.history.methods import HistoryMethods
from holdfast.ops.hosts.methods import HostsMethods
from holdfast.ops.records.methods import RecordsMethods
from holdfast.ops.review.methods import ReviewMethods
from holdfast.ops.search.methods import SearchMethods
from holdfast.ops.upkeep.methods import UpkeepMethods
from holdfast.ops.working.methods import WorkingMethods
from holdfast.ops.workspace import Workspace, existing_folder


class Holdfast(
    WorkingMethods,
    SearchMethods,
    RecordsMethods,
    ReviewMethods,
    FreshnessMethods,
    CoreMethods,
    HistoryMethods,
    ExchangeMethods,
    HostsMethods,
    UpkeepMethods,
):
    """An open workspace. It keeps the model warm, and each call sees the files as they are then."""

    def __init__(self, path: str | os.PathLike[str] = ".", *, actor: str | None = None) -> None:
        self._folder = existing_folder(path)
        terminal = sys.stdin is not None and not sys.stdin.closed and sys.stdin.isatty()
        self._actor = parse_actor(actor) if actor else detect_actor(os.environ, terminal=terminal)
        self._warm: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"Holdfast({str(self._folder)!r}, actor={str(self._actor)!r})"

    def __enter__(self) -> "Holdfast":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the model and the index. A later call loads them again."""
        self._warm.clear()

    def _workspace(self) -> Workspace:
        return Workspace(self._folder, self._actor, warm=self._warm)
