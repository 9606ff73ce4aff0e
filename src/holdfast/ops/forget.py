"""Delete records for good: from the store, the inbox, the index and `undo`. It says where the text remains."""

from collections.abc import Iterator
from typing import Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE_PRESENT, Effect, operation
from holdfast.records.lookup import changing
from holdfast.records.results import ShownRecord
from holdfast.review.forgetting import erase, follow_global_store, purge_caches
from holdfast.review.remains import in_files, in_git
from holdfast.store.sessions import session_file, session_files
from holdfast.sync.remotes import accepted_remote, discard_mirrors
from holdfast.workspace import Workspace


class Forget(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("The records or candidates.")]
    yes: Annotated[bool, Doc("Confirm it. Nothing undoes `forget`.")] = False


class ForgetResult(Result):
    records: Annotated[list[ShownRecord], Doc("What was deleted, without its text.")]
    remains: Annotated[list[str], Doc("Where a copy is still held, which Holdfast does not rewrite.")]
    dry_run: bool

    def text(self) -> str:
        lines = [
            f"{'Would forget' if self.dry_run else 'Forgot'} `{record.id}` {record.title}" for record in self.records
        ]
        return "\n".join([*lines, "", *(self.remains or ["No commit in git history here has its file."])])


@operation(effect=Effect.WRITE, actors=PEOPLE_PRESENT, example="holdfast forget k7m2 --yes")
def forget(workspace: Workspace, request: Forget) -> ForgetResult:
    with changing(workspace, "forget") as (lookup, change):
        names = lookup.distinct(request.ids)
        if not request.yes and not workspace.dry_run:
            hint = "add --yes to go on, or use `holdfast archive`, which can be undone."
            raise HoldfastError("INVALID_INPUT", "forget deletes for good, so it needs --yes", hint)
        change.undoable, proposed = False, lookup.inbox.ids
        records, forgotten = erase(lookup, change, names)
    remains = [line for record in records for line in in_git(workspace, record)]
    remains += (line for each in records for line in _elsewhere(workspace, each, was_proposed=each.id in proposed))
    if not workspace.dry_run:
        purge_caches(workspace, forgotten)
        if workspace.found_repository and proposed & forgotten.ids:
            discard_mirrors(workspace, "project")
        if forgotten.global_ids():
            discard_mirrors(workspace, "global")
            follow_global_store(Workspace(workspace.global_root, workspace.actor))  # Its index for use outside a clone.
        remains += in_files(workspace, forgotten)
    return ForgetResult([ShownRecord.of(record.replace(body="")) for record in records], remains, workspace.dry_run)


def _elsewhere(workspace: Workspace, record: Record, *, was_proposed: bool) -> Iterator[str]:
    cited = {session_file(source.reference.removeprefix("session ")) for source in record.sources}
    for path in cited.intersection(session_files(workspace.control)):
        yield f"The wrap that {record.id} came from is kept: {workspace.shown(workspace.control.path(path))}"
    mirror = "still has it, and the next `sync` fetches that history into its mirror here."
    if was_proposed and workspace.found_repository and accepted_remote(workspace):
        yield f"If `sync` has shared {record.id} as a proposal, the git history of the sync remote {mirror}"
    if record.scope == "global":
        if accepted_remote(workspace, "global"):
            yield f"If `sync` has shared {record.id}, the git history of the global store's remote {mirror}"
        yield f"Other clones on this machine drop their copies of {record.id} at their next Holdfast command."
