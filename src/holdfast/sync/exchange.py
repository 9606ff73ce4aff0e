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
from holdfast.sync.global_store import GlobalTraffic
from holdfast.sync.plan import MARKER, MARKER_TEXT, Traffic, check_marker
from holdfast.sync.project import ProjectTraffic
from holdfast.sync.remotes import (
    REFS,
    Remote,
    accept,
    accepted_remote,
    mixed_scopes,
    sync_folder,
)
from holdfast.workspace import Workspace

_ATTEMPTS = 12


def plan_for(workspace: Workspace, remote: Remote) -> Traffic:
    """The empty plan for the remote's scope."""
    if remote.scope == "project":
        return ProjectTraffic(workspace)
    return GlobalTraffic(workspace, sync_folder(workspace, "global") / derived_id(remote.address))


def exchange(traffic: Traffic, remote: Remote) -> None:
    """Send and receive what the plan says."""
    with _working_folder(traffic.workspace, remote) as folder:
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


def _reach(workspace: Workspace, remote: Remote, transport: Transport) -> None:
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


def _attempt(traffic: Traffic, transport: Transport) -> bool:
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
