"""Opening the usage log, noting in it which records were served, and summing it up."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import Annotated

from holdfast.model.shape import Doc, Shape
from holdfast.store.usage import UsageLog
from holdfast.workspace import Workspace


class UseCounts(Shape):
    """How many of the active records the usage log on this machine shows in each way."""

    served: int
    cited: Annotated[int, Doc("Named by their id in an agent's last message.")]
    useful: Annotated[int, Doc("Marked with `feedback --useful`.")]
    heeded: Annotated[int, Doc("Guards after which an agent did not try the command again.")]

    def line(self) -> str:
        guards = f", {self.heeded:,} changed a command" * bool(self.heeded)
        return f"{self.served:,} served, {self.cited:,} cited, {self.useful:,} useful{guards}"


def use_counts(workspace: Workspace, ids: Iterable[str]) -> UseCounts | None:
    """The counts among these records, unless the log is off."""
    if not workspace.settings.usage.log:
        return None
    usage, known = usage_log(workspace).read().values(), set(ids)
    return UseCounts(**{name: len(known & usage[name].keys()) for name in UseCounts.defaults})


def usage_log(workspace: Workspace) -> UsageLog:
    """This clone's log. It lies beside the control plane and not in it, so nothing can sync it."""
    return UsageLog(workspace.cache_dir.parent)


def note_served(
    workspace: Workspace, *, via: str, ids: Iterable[str | None], query: str | None = None, found: bool = True
) -> None:
    """Note the records in one answer, and whether the search for `query` found anything. Never fails."""
    if workspace.settings.usage.log and not workspace.dry_run:
        served = dict.fromkeys(filter(None, ids))
        usage_log(workspace).served(served, via=via, at=time.time(), query=query, found=found)
