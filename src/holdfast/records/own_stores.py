"""The stores that can be written: their paths, and the settings that govern writes to them."""

from typing import Literal

from holdfast.model.errors import HoldfastError
from holdfast.model.paths import Globs
from holdfast.model.settings import CoreSettings
from holdfast.store.places import Store
from holdfast.store.settings import load_settings
from holdfast.workspace import Workspace

OwnScope = Literal["project", "global"]


def own_store(workspace: Workspace, scope: str) -> Store:
    """The store of a scope that can be written."""
    if scope not in ("project", "global"):
        raise HoldfastError("READ_ONLY", f"{scope} memory has no core files to change", "use project or global.")
    return workspace.project_store() if scope == "project" else workspace.global_store()


def settings_for(workspace: Workspace, store: Store) -> CoreSettings:
    """The `[core]` settings for a store. The project's settings do not apply to the global one."""
    settings = workspace.settings.core
    by_project = [key[5:] for key, layer in workspace.setting_origins.items() if layer == "project" and "core." in key]
    if store.scope != "global" or not by_project:
        return settings
    own = load_settings(None, workspace.global_root, workspace.warn)[0].core
    return settings.replace(**{name: getattr(own, name) for name in by_project})


def is_read_only(settings: CoreSettings, name: str) -> bool:
    """Whether the settings protect a path. Case is ignored, because some file systems ignore it."""
    return bool(settings.read_only) and Globs(settings.read_only, rooted=True, ignore_case=True).matches(name)


def is_agent_writable(settings: CoreSettings, name: str) -> bool:
    """Whether agents may change a path without review."""
    return Globs(settings.agent_writable, rooted=True).matches(name)


def place_of(store: Store) -> OwnScope:
    """The `place` to give `Change.write` for a file of this store."""
    return "global" if store.scope == "global" else "project"


def from_base(store: Store, name: str) -> str:
    """A path from the store's root, as a path from its base, which is how `Change` names files."""
    return f"{store.folder}/{name}" if store.folder else name


def name_in(workspace: Workspace, store: Store, path: str) -> str:
    """A path from the store's root. It accepts that form, and the longer one that results show."""
    return path.replace("\\", "/").removeprefix(workspace.shown(store.root).replace("\\", "/") + "/")
