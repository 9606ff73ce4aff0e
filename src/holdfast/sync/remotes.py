"""Which remote a sync uses, and whether a person has agreed to it."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from holdfast.git import remotes
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.shape import Shape
from holdfast.model.text import one_line
from holdfast.store.sync_state import Consent, read_consent, save_consent
from holdfast.workspace import Workspace

SyncScope = Literal["project", "global"]
REFS: dict[SyncScope, str] = {"project": "refs/holdfast/memory", "global": "refs/heads/holdfast-global"}
_PROJECTS_OWN = ("origin", "upstream")


class Remote(Shape):
    """A sync remote. `name` is a git remote's name or an address. `home` is the repository whose config applies."""

    scope: SyncScope
    name: str
    url: str
    home: Path

    @property
    def address(self) -> str:
        """The URL as it may be shown and kept."""
        return remotes.without_credentials(self.url)


def sync_folder(workspace: Workspace, scope: SyncScope) -> Path:
    """Where a scope keeps its consent and its mirrors."""
    if scope == "project":
        return workspace.repository.common_dir / "holdfast" / "sync"
    return workspace.global_root / ".git" / "holdfast" / "global-sync"


def discard_mirrors(workspace: Workspace, scope: SyncScope) -> None:
    """Delete a scope's copies of its remotes' history. The next sync fetches what it needs."""
    from holdfast.git.mirror import Mirror
    from holdfast.store.locks import locked

    folder = sync_folder(workspace, scope)
    if mirrors := [Mirror(git_dir.parent.parent, git_dir.parent.name) for git_dir in folder.glob("*/*/.git")]:
        with suppress(HoldfastError, OSError), locked(folder / "lock"):  # A sync that is running fetches it anyway.
            for mirror in mirrors:
                mirror.discard()


def accepted_remote(workspace: Workspace, scope: SyncScope = "project") -> str | None:
    """The address that was last synced with, if sync has been set up."""
    accepted = read_consent(sync_folder(workspace, scope)).accepted
    return accepted[-1] if accepted else None


def is_accepted(workspace: Workspace, remote: Remote) -> bool:
    """Whether a person has agreed to this address. Pointing a remote elsewhere asks again."""
    return remote.address in read_consent(sync_folder(workspace, remote.scope)).accepted


def accept(workspace: Workspace, remote: Remote) -> None:
    """Save the consent, and make this the remote that a plain `sync` uses."""
    folder = sync_folder(workspace, remote.scope)
    before = read_consent(folder)
    others = [url for url in before.accepted if url != remote.address]
    after = Consent([*others, remote.address], remotes.without_credentials(remote.name))
    if after != before:
        save_consent(folder, after)


def choose_remote(workspace: Workspace, scope: SyncScope, given: str | None) -> Remote:
    """The remote that was named, else the one last used, else the obvious one."""
    home = workspace.repository.root if scope == "project" else workspace.global_root
    name = given or read_consent(sync_folder(workspace, scope)).usual or _obvious(scope, remotes.remote_names(home))
    project = [workspace.found_repository.root] if workspace.found_repository else []
    known = {each: root for root in (*project, home) for each in remotes.remote_names(root)}
    if name in known and (url := remotes.remote_url(known[name], name)):
        # The global store is synced from any folder, where a project's name for its remote would mean nothing.
        remote = Remote(scope, name if known[name] == home else url, url, known[name])
    else:
        url = remotes.expanded(name, workspace.cwd) if not name.startswith("-") else name
        is_word = not set(name) & set("/\\:") and not Path(url).exists()
        if is_word or name.startswith("-"):
            hint = did_you_mean(name, known) + "give --remote a remote's name, a git URL or a repository's path."
            raise HoldfastError("NOT_FOUND", f'there is no remote "{one_line(name, 80)}"', hint)
        remote = Remote(scope, url, url, home if home.is_dir() else workspace.cwd)
    _keep_scopes_apart(workspace, remote)
    return remote


def mixed_scopes(remote: Remote) -> HoldfastError:
    """The error for using one remote for both a global store and a project."""
    other = "a project" if remote.scope == "global" else "a global store"
    hint = "make an empty private repository, and name it with --remote. The global store needs a remote to itself."
    return HoldfastError("NOT_PERMITTED", f"{remote.address} is the remote of {other}", hint)


def _obvious(scope: SyncScope, names: list[str]) -> str:
    if "origin" in names or len(names) == 1:
        return "origin" if "origin" in names else names[0]
    if scope == "global":
        hint = "make an empty private repository, then run `holdfast sync --scope global --remote URL`."
        raise HoldfastError("INVALID_INPUT", "no remote has been named for the global store", hint)
    hint = f"name one with --remote: {', '.join([*names, 'a git URL or a path'])}."
    raise HoldfastError("INVALID_INPUT", "this repository has no remote called origin", hint)


def _keep_scopes_apart(workspace: Workspace, remote: Remote) -> None:
    if remote.scope == "project":
        taken = read_consent(sync_folder(workspace, "global")).accepted[-1:]
    elif repository := workspace.found_repository:
        if repository.root == workspace.global_root:
            return
        own = [remotes.remote_url(repository.root, name) for name in _PROJECTS_OWN]
        taken = [str(repository.root), *filter(None, own), *read_consent(sync_folder(workspace, "project")).accepted]
    else:
        return
    if any(remotes.same_place(remote.url, url) for url in taken):
        raise mixed_scopes(remote)
