"""Free disk space: drop the index of earlier commits, and the copies that `undo` keeps of old changes.

The messages of commits that no branch, tag or worktree has any more leave the index too.
No session, proposal or record is touched. A commit that is searched again is indexed again.
"""

import time
from typing import Annotated

from holdfast.activity.old_changes import drop_old_changes
from holdfast.model.requests import Result, WriteRequest
from holdfast.model.shape import Between, Doc
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class Gc(WriteRequest):
    keep_days: Annotated[int, Between(0), Doc("How long a change can still be undone.")] = 90


class Freed(Result):
    snapshots: int
    documents: int
    vectors: int
    changes: int
    bytes: int
    dry_run: bool
    commits: Annotated[int, Doc("Indexed commits that no ref or worktree leads to any more.")] = 0

    def text(self) -> str:
        amounts = {"snapshot": self.snapshots, "document version": self.documents, "vector": self.vectors}
        amounts |= {"unreachable commit": self.commits} if self.commits else {}
        removed = ", ".join(counted(count, noun) for noun, count in amounts.items())
        verb = "Would remove" if self.dry_run else "Removed"
        return f"{verb} {removed} and {counted(self.changes, 'old change')}: {self.bytes / 1e6:.1f} MB."


@operation(effect=Effect.WRITE, example="holdfast gc --dry-run")
def gc(workspace: Workspace, request: Gc) -> Freed:
    from holdfast.history.reading import prune_history
    from holdfast.search.maintenance import collect_garbage

    index = collect_garbage(workspace, dry_run=workspace.dry_run)
    sizes = drop_old_changes(workspace, time.time() - request.keep_days * 86400)
    commits, history_bytes = prune_history(workspace)
    freed = index["bytes"] + sum(sizes) + history_bytes
    return Freed(
        index["snapshots"], index["documents"], index["vectors"], len(sizes), freed, workspace.dry_run, commits
    )
