"""Running a sync: fetch, merge and push, and retry when somebody else pushed first."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from holdfast.git.command import GitError
from holdfast.git.objects import sizes
from holdfast.git.transport import Transport
from holdfast.model.errors import HoldfastError
from holdfast.model.records import derived_id
from holdfast.store.locks import is_read_only, locked
from holdfast.sync.global_store import GlobalPlan
from holdfast.sync.plan import MARKER, MARKER_TEXT, SyncPlan, check_marker
from holdfast.sync.project import ProjectPlan
from holdfast.sync.remotes import REFS, Remote, accept, accepted_remote, mixed_scopes, sync_folder
from holdfast.workspace import Workspace

_ATTEMPTS = 12


def plan_for(workspace: Workspace, remote: Remote) -> SyncPlan:
    """The empty plan for the remote's scope."""
    if remote.scope == "project":
        return ProjectPlan(workspace)
    return GlobalPlan(workspace, sync_folder(workspace, "global") / derived_id(remote.address))


def exchange(plan: SyncPlan, remote: Remote) -> None:
    """Send and receive what the plan says."""
    with _working_folder(plan.workspace, remote) as folder:
        plan.begin()
        transport = Transport(remote.url, REFS[remote.scope], remote.home, folder)
        _connect(plan.workspace, remote, transport)
        for attempt in range(_ATTEMPTS):
            try:
                if _attempt(plan, transport):
                    return
            except GitError:
                if attempt:
                    raise
                transport.mirror.discard()  # It is damaged in a way that the fetch did not notice.
            time.sleep(random.uniform(0, 0.05 * attempt))
    hint = "run `holdfast sync` again in a moment. Nothing was lost."
    raise HoldfastError("REMOTE_UNAVAILABLE", f"{remote.address} was busy {_ATTEMPTS} times in a row", hint)


@contextmanager
def _working_folder(workspace: Workspace, remote: Remote) -> Iterator[Path]:
    """A folder for the remote's mirror. Its lock keeps out other syncs, and no other command waits for it."""
    if workspace.dry_run:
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


def _connect(workspace: Workspace, remote: Remote, transport: Transport) -> None:
    """List the remote's refs and save the consent to it. An unreachable address does not replace a working one."""
    try:
        transport.look()
    except HoldfastError:
        if not workspace.dry_run and not accepted_remote(workspace, remote.scope):
            accept(workspace, remote)
        raise
    _refuse_the_other_scope(workspace, remote, transport.refs)
    if not workspace.dry_run:
        accept(workspace, remote)


def _attempt(plan: SyncPlan, transport: Transport) -> bool:
    """Fetch, merge and push once. False when somebody else pushed in between."""
    tip, mirror = transport.fetch(), transport.mirror
    theirs = mirror.files(tip)
    check_marker(mirror, theirs)
    changes = plan.exchange(mirror, tip, {path: blob for path, blob in theirs.items() if path != MARKER})
    if not changes or plan.workspace.dry_run:
        return True
    commit = mirror.commit(tip, changes | {MARKER: MARKER_TEXT}, plan.workspace.author)
    plan.before_push(mirror, commit)
    return transport.push(commit)


def _refuse_the_other_scope(workspace: Workspace, remote: Remote, refs: dict[str, str]) -> None:
    """Refuse a remote that holds the other scope's data. Refs decide, as one repository has many addresses."""
    if any(ref in refs for scope, ref in REFS.items() if scope != remote.scope):
        raise mixed_scopes(remote)
    project = workspace.found_repository
    is_apart = remote.scope == "global" and project and project.root != workspace.global_root
    if project and is_apart and sizes(project, refs.values(), b"commit"):
        raise mixed_scopes(remote)
