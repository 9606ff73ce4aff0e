"""The attached stores that a reader sees. A source that settings name is used only once this user has accepted it."""

import os

from holdfast.git.remotes import absolute, without_credentials
from holdfast.model.attachments import Attachment
from holdfast.model.errors import HoldfastError
from holdfast.model.text import one_line
from holdfast.ops.workspace import Workspace
from holdfast.store.attached import Attached
from holdfast.store.places import Store

_MOST_OFFERS = 20


def lists_of(workspace: Workspace) -> dict[str, Attached]:
    """The lists by scope: `local` is this clone's, and `global` is for every project."""
    lists = {"global": Attached(workspace.global_root / ".git")}
    repository = workspace.found_repository
    if repository is None or repository.root == workspace.global_root:
        return lists
    return {"local": Attached(repository.common_dir)} | lists


def accepted(workspace: Workspace) -> list[tuple[str, Attachment]]:
    """Each attachment with its scope."""
    lists = lists_of(workspace).items()
    return [(scope, each) for scope, attached in lists for each in attached.readable(workspace.warn).accepted]


def named_in_settings(workspace: Workspace) -> list[str]:
    """The sources in the setting `attach`. A relative folder starts from the repository's root."""
    root = workspace.found_repository.root if workspace.found_repository else workspace.global_root
    return list(dict.fromkeys(absolute(source, root) for source in workspace.settings.attach[:_MOST_OFFERS]))


def offered(workspace: Workspace) -> list[str]:
    """The sources that the settings name, and that the user has neither accepted nor declined."""
    if not workspace.settings.attach:
        return []
    lists = [attached.readable(workspace.warn) for attached in lists_of(workspace).values()]
    answered = {source for each in lists for source in (*each.declined, *(a.source for a in each.accepted))}
    return [source for source in named_in_settings(workspace) if source not in answered]


def attached_stores(workspace: Workspace) -> list[Store]:
    """The accepted stores, by name. Nothing is fetched here."""
    if waiting := offered(workspace):
        named = ", ".join(map(shown_source, waiting))
        advice = "a person can accept with `holdfast attach SOURCE`, or decline with `holdfast detach SOURCE`"
        workspace.warn("ATTACHMENT_NOT_ACCEPTED", f"the settings name {named}, which is not in use; {advice}")
    lists, stores = lists_of(workspace), dict[tuple[str, str], Store]()
    for scope, attachment in accepted(workspace):
        try:
            store = lists[scope].store(attachment)
        except HoldfastError as error:
            workspace.warn("FILE_SKIPPED", f"the attachment {attachment.name} is not used: {error.message}")
            continue
        if not is_own(workspace, store):
            stores.setdefault((attachment.source, attachment.folder), store)
    return sorted(stores.values(), key=lambda store: store.label or "")


def is_own(workspace: Workspace, store: Store) -> bool:
    """Whether a store is one that is read anyway, as when a project's store is attached for every project."""
    repository = workspace.found_repository
    own = [workspace.global_root, *([repository.root / workspace.settings.memory.dir] if repository else [])]
    return os.path.realpath(store.root) in map(os.fspath, own)


def shown_source(source: str) -> str:
    """A source as it may be printed, whoever wrote it."""
    from holdfast.model.hidden_characters import revealed
    from holdfast.model.secrets import mask_secrets

    return revealed(one_line(mask_secrets(without_credentials(source)), 200))
