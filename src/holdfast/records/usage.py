"""Opening the usage log, and noting in it which records were served."""

import time
from collections.abc import Iterable

from holdfast.store.usage import UsageLog
from holdfast.workspace import Workspace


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
