"""Share sessions and project candidates through a git remote, or with `--scope global` your global store.

The first time, it shows what would leave this machine, and sends nothing until you agree.
"""

from typing import Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted, one_line
from holdfast.ops.operation import Effect, operation
from holdfast.sync.plan import Conflict, SyncedFile
from holdfast.sync.remotes import REFS, Remote, SyncScope, choose_remote, is_accepted
from holdfast.workspace import Workspace

_MOST_LINES = 40


class Sync(WriteRequest):
    remote: Annotated[str | None, Doc("A remote's name, URL or path. By default the last used, else origin.")] = None
    scope: Annotated[SyncScope, Doc("`global` shares your global store, with a remote of its own.")] = "project"
    yes: Annotated[bool, Doc("Agree to share with this remote. It is needed once for each address.")] = False


class SyncResult(Result):
    scope: SyncScope
    remote: Annotated[str, Doc("The remote's address.")]
    ref: str
    accepted: Annotated[bool, Doc("False until a person has agreed to this remote. `sent` is then what would leave.")]
    sent: list[SyncedFile]
    received: list[SyncedFile]
    withheld: Annotated[int, Doc("Pending candidates that stay here: local, global or for people only.")]
    conflicts: list[Conflict]
    dry_run: bool

    def text(self) -> str:
        done = self.accepted and not self.dry_run
        parts = [f"{'Synced' if done else 'This would sync'} with {self.remote}, on `{self.ref}`."]
        parts.append(_listed("Sent" if done else "To leave this machine", self.sent))
        if self.accepted:
            parts.append(_listed("Received" if done else "To arrive", self.received))
        if self.withheld:
            parts.append(f"Kept here: {counted(self.withheld, 'candidate')} (local, global or for people only).")
        return "\n\n".join(parts)

    def failure(self) -> HoldfastError | None:
        if self.accepted or self.dry_run:
            return None
        hint = "if that is as it should be, a person runs the same command with --yes."
        return HoldfastError("NOT_PERMITTED", "nothing was sent: nobody has agreed to share with this remote", hint)


@operation(effect=Effect.WRITE, example="holdfast sync --remote git@example.com:team/memory.git --yes")
def sync(workspace: Workspace, request: Sync) -> SyncResult:
    from holdfast.sync.exchange import exchange, plan_for

    if workspace.actor.is_agent and request.scope == "global":
        hint = "ask a person to run `holdfast sync --scope global`."
        raise HoldfastError("NOT_PERMITTED", "only a person may sync the global store", hint)
    remote = choose_remote(workspace, request.scope, request.remote)
    accepted = is_accepted(workspace, remote)
    if not accepted:
        workspace.warn("SYNC_EXPOSURE", _exposure(remote))
        accepted = request.yes and not workspace.actor.is_agent
    plan = plan_for(workspace, remote)
    if accepted:
        exchange(plan, remote)
    else:
        plan.preview()
    plan.warn_of_skipped()
    return SyncResult(
        scope=remote.scope,
        remote=remote.address,
        ref=REFS[remote.scope],
        accepted=accepted,
        sent=plan.sent,
        received=sorted(plan.received.values(), key=lambda file: file.path),
        withheld=plan.withheld,
        conflicts=plan.conflicts(),
        dry_run=workspace.dry_run,
    )


def _exposure(remote: Remote) -> str:
    what = "sessions and candidates" if remote.scope == "project" else "global records and core memory"
    return (
        f"everyone who can read {remote.address} can read the {what} that sync sends, now and later, and its history "
        "keeps them. If that is too many people, name a private repository with --remote."
    )


def _listed(heading: str, files: list[SyncedFile]) -> str:
    if not files:
        return f"{heading}: nothing."
    kinds = [file.kind for file in files]
    lines = [f"{heading}: {', '.join(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))}."]
    for file in files[:_MOST_LINES]:
        remark = "(deleted)" if file.kind == "deletion" else one_line(file.title or "", 80)
        lines.append(f"- `{file.path}` {remark}".rstrip())
    if len(files) > _MOST_LINES:
        lines.append(f"- and {len(files) - _MOST_LINES:,} more, which `--format json` lists")
    return "\n".join(lines)
