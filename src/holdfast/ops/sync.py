"""Share sessions and project candidates through a git remote, or with `--scope global` your global store.

The first time, it shows what would leave this machine, and sends nothing until you agree.
"""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from holdfast.git.command import GitError
from holdfast.git.objects import sizes
from holdfast.model.errors import HoldfastError
from holdfast.model.records import derived_id
from holdfast.model.requests import Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted, one_line
from holdfast.ops.operation import Effect, operation
from holdfast.store.locks import is_read_only, locked
from holdfast.sync.plan import MARKER, MARKER_TEXT, Conflict, Passed, Traffic, check_marker
from holdfast.sync.remotes import (
    REFS,
    Remote,
    SyncScope,
    accept,
    accepted_remote,
    choose_remote,
    is_accepted,
    mixed_scopes,
    sync_folder,
)
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.git.transport import Transport

_ATTEMPTS = 12
_MOST_LINES = 40


class Sync(WriteRequest):
    remote: Annotated[str | None, Doc("A remote's name, URL or path. By default the one last used, else origin.")] = (
        None
    )
    scope: Annotated[SyncScope, Doc("`global` shares your global store, with a remote of its own.")] = "project"
    yes: Annotated[bool, Doc("Agree to share with this remote. It is needed once for each address.")] = False


class SyncResult(Result):
    scope: SyncScope
    remote: Annotated[str, Doc("The remote's address.")]
    ref: str
    accepted: Annotated[bool, Doc("False until a person has agreed to this remote. `sent` is then what would leave.")]
    sent: list[Passed]
    received: list[Passed]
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
    if workspace.actor.is_agent and request.scope == "global":
        hint = "ask a person to run `holdfast sync --scope global`."
        raise HoldfastError("NOT_PERMITTED", "only a person may sync the global store", hint)
    remote = choose_remote(workspace, request.scope, request.remote)
    accepted = is_accepted(workspace, remote)
    if not accepted:
        workspace.warn("SYNC_EXPOSURE", _exposure(remote))
        accepted = request.yes and not workspace.actor.is_agent
    traffic = _traffic(workspace, remote)
    if accepted:
        with _working_folder(workspace, remote) as folder:
            _exchange(traffic, remote, folder)
    else:
        traffic.preview()
    traffic.warn_of_skipped()
    return SyncResult(
        scope=remote.scope,
        remote=remote.address,
        ref=REFS[remote.scope],
        accepted=accepted,
        sent=traffic.sent,
        received=sorted(traffic.received.values(), key=lambda passed: passed.path),
        withheld=traffic.withheld,
        conflicts=traffic.conflicts(),
        dry_run=workspace.dry_run,
    )


def _traffic(workspace: Workspace, remote: Remote) -> Traffic:
    from holdfast.sync.global_store import GlobalTraffic
    from holdfast.sync.project import ProjectTraffic

    if remote.scope == "project":
        return ProjectTraffic(workspace)
    return GlobalTraffic(workspace, sync_folder(workspace, "global") / derived_id(remote.address))


@contextmanager
def _working_folder(workspace: Workspace, remote: Remote) -> Iterator[Path]:
    """A folder for the remote's mirror. Its lock keeps out other syncs, and no other command waits for it."""
    if workspace.dry_run:
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="holdfast-", ignore_cleanup_errors=True) as scratch:
            yield Path(scratch)
        return
    folder = sync_folder(workspace, remote.scope)
    try:
        with locked(folder / "lock"):
            yield folder / derived_id(remote.address)
    except OSError as error:
        if not is_read_only(error):
            raise
        hint = "run `holdfast sync` where that can be written, such as outside the sandbox. Nothing was lost."
        raise HoldfastError("READ_ONLY", f"{error.filename} cannot be written", hint) from None


def _exchange(traffic: Traffic, remote: Remote, folder: Path) -> None:
    from holdfast.git.transport import Transport

    traffic.begin()
    transport = Transport(remote.url, REFS[remote.scope], remote.home, folder)
    _reach(traffic.workspace, remote, transport)
    for attempt in range(_ATTEMPTS):
        try:
            if _attempt(traffic, transport):
                return
        except GitError:
            if attempt:
                raise
            transport.mirror.discard()  # It is damaged in a way that the fetch did not notice.
        time.sleep(random.uniform(0, 0.05 * attempt))
    hint = "run `holdfast sync` again in a moment. Nothing was lost."
    raise HoldfastError("REMOTE_UNAVAILABLE", f"{remote.address} was busy {_ATTEMPTS} times in a row", hint)


def _reach(workspace: Workspace, remote: Remote, transport: "Transport") -> None:
    """Look at the remote, and remember the agreement to it. A mistyped address does not replace one that works."""
    try:
        transport.look()
    except HoldfastError:
        if not workspace.dry_run and not accepted_remote(workspace, remote.scope):
            accept(workspace, remote)
        raise
    _refuse_the_other_scope(workspace, remote, transport.refs)
    if not workspace.dry_run:
        accept(workspace, remote)


def _attempt(traffic: Traffic, transport: "Transport") -> bool:
    """Fetch, take in and push. False when somebody else pushed in between."""
    tip, mirror = transport.fetch(), transport.mirror
    theirs = mirror.files(tip)
    check_marker(mirror, theirs)
    changes = traffic.exchange(mirror, tip, {path: blob for path, blob in theirs.items() if path != MARKER})
    if not changes or traffic.workspace.dry_run:
        return True
    commit = mirror.commit(tip, changes | {MARKER: MARKER_TEXT}, traffic.workspace.author)
    traffic.before_push(mirror, commit)
    return transport.push(commit)


def _refuse_the_other_scope(workspace: Workspace, remote: Remote, refs: dict[str, str]) -> None:
    """Judge a remote by what it holds, since one repository can have many addresses."""
    if any(ref in refs for scope, ref in REFS.items() if scope != remote.scope):
        raise mixed_scopes(remote)
    project = workspace.found_repository
    if remote.scope == "global" and project and project.root != workspace.global_root and sizes(project, refs.values()):
        raise mixed_scopes(remote)


def _exposure(remote: Remote) -> str:
    what = "sessions and candidates" if remote.scope == "project" else "global records and core memory"
    return (
        f"everyone who can read {remote.address} can read the {what} that sync sends, now and later, and its history "
        "keeps them. If that is too many people, name a private repository with --remote."
    )


def _listed(heading: str, files: list[Passed]) -> str:
    if not files:
        return f"{heading}: nothing."
    kinds = [passed.kind for passed in files]
    lines = [f"{heading}: {', '.join(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))}."]
    for passed in files[:_MOST_LINES]:
        remark = "(deleted)" if passed.kind == "deletion" else one_line(passed.title or "", 80)
        lines.append(f"- `{passed.path}` {remark}".rstrip())
    if len(files) > _MOST_LINES:
        lines.append(f"- and {len(files) - _MOST_LINES:,} more, which `--format json` lists")
    return "\n".join(lines)
