"""Which guards may hold a command back."""

from holdfast.model.records import Record
from holdfast.standing.assess import CACHED_OR_CHEAP, assess
from holdfast.workspace import Workspace


def in_force(workspace: Workspace, guards: list[Record]) -> list[Record]:
    """Those of some active guards that are approved and not refuted. Nobody here approves an attached store's."""
    approved = [guard for guard in guards if guard.scope != "attached" and not _awaits_merge(workspace, guard)]
    found = assess(workspace, approved, patience=CACHED_OR_CHEAP)
    return [guard for guard, now in zip(approved, found, strict=True) if now.standing != "refuted"]


def _awaits_merge(workspace: Workspace, record: Record) -> bool:
    """With `review = "merge"` an agent's record is active at once. It guards nothing until it is committed."""
    if record.scope != "project" or record.approved_by or not (record.proposed_by or "").startswith("agent"):
        return False
    return bool(workspace.repository.git("status", "--porcelain", "-uall", "--", f":(literal){record.path}"))
