"""What an operation works with: the repository, the stores, the settings, the actor and the clock."""

import os
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from holdfast.git.repository import Repository, author_in, discover
from holdfast.index.caches import Caches
from holdfast.model.actor import Actor
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.ids import random_id
from holdfast.model.times import timestamp
from holdfast.store.control import Control
from holdfast.store.places import Store, global_home, safe_path

if TYPE_CHECKING:
    from holdfast.model.attachments import Attachment
    from holdfast.model.settings import Settings
    from holdfast.store.attached_stores import AttachedStores
    from holdfast.store.changes import Change
    from holdfast.store.checkout import Copies
    from holdfast.store.settings import Layer, Loaded

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is done, and how much there is."""
_Value = TypeVar("_Value")


class Workspace:
    """The surroundings of one call. Only `caches` outlives it, so every call sees the disk as it is."""

    def __init__(
        self,
        cwd: str | os.PathLike[str],
        actor: Actor,
        *,
        caches: Caches | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.cwd = existing_folder(cwd)
        self.actor = actor
        self.caches = caches or Caches()
        self.progress: Progress = progress or (lambda _task, _done, _total: None)
        self.dry_run = False
        self.warnings: list[Notice] = []
        self.found_repository = discover(self.cwd)
        self.global_root = global_home()
        git_dir = self.found_repository.common_dir if self.found_repository else self.global_root / ".git"
        self.control = Control(git_dir, self.found_repository)
        self.cache_dir = git_dir / "holdfast" / "cache"
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """A value that the parts of this call share. It is made at its first use."""
        if key not in self._made:
            self._made[key] = make()
        value: _Value = self._made[key]
        return value

    @property
    def repository(self) -> Repository:
        """The repository, for work that cannot do without one."""
        if self.found_repository is None:
            from holdfast.store.changes import not_a_repository

            raise not_a_repository()
        return self.found_repository

    @property
    def settings(self) -> "Settings":
        """The settings in force."""
        return self._settings.settings

    @property
    def setting_origins(self) -> dict[str, "Layer"]:
        """The layer that set each setting, by dotted name. A project's word is not the user's."""
        return self._settings.origins

    @cached_property
    def _settings(self) -> "Loaded":
        from holdfast.store.settings import load_settings

        return load_settings(self.found_repository, self.global_root, self.warn, self.cache_dir)

    @cached_property
    def author(self) -> str:
        """The person who is acting, or whom the agent works for."""
        return self.found_repository.author if self.found_repository else author_in(self.cwd)

    def now(self) -> str:
        """The present moment as a timestamp."""
        return timestamp(time.time())

    def warn(self, code: str, text: str) -> None:
        """Add a warning to the result, once."""
        if (warning := Notice(code, text)) not in self.warnings:
            self.warnings.append(warning)

    def warn_of(self, notices: Iterable[Notice]) -> None:
        """Add several warnings."""
        for notice in notices:
            self.warn(notice.code, notice.text)

    def warn_of_missing_history(self) -> None:
        """After something was not found in git's history: name the cause, if this clone has only part of it."""
        repository = self.found_repository
        if repository and repository.is_shallow:
            self.warn("HISTORY_INCOMPLETE", "this shallow clone lacks older commits; `git fetch --unshallow` gets them")
        elif repository and repository.is_partial:
            text = "this partial clone lacks older versions of files; `git log --patch -- PATH` gets a file's"
            self.warn("HISTORY_INCOMPLETE", text)

    def project_store(self) -> Store:
        """The team's store. Refused when its folder is a link, or the setting that names it cannot be read."""
        root = self.repository.root
        if self.store_folder is None:
            message = "the project's records are not read or written, because the setting memory.dir cannot be read"
            raise HoldfastError("STORE_UNAVAILABLE", message, "mend the settings file that `holdfast doctor` names.")
        safe_path(root, self.store_folder)
        return Store("project", root, self.store_folder, copies=self._copies.base if self._copies else None)

    @property
    def store_folder(self) -> str | None:
        """Where the team's store is, unless the settings that say so cannot be read."""
        return self.settings.memory.dir if self._settings.store_is_known else None

    @cached_property
    def store_fault(self) -> HoldfastError | None:
        """Why some or all of the project's records cannot be seen, if that is so."""
        if self.found_repository is None:
            return None
        try:
            folder = self.project_store().folder
        except HoldfastError as error:
            return error
        if self.repository.modules_around(folder):
            from holdfast.store.checkout import absent_module

            if absent := absent_module(self.repository, folder):
                return absent
        return self._copies.fault if self._copies else None

    def require_whole_store(self) -> None:
        """Raise unless all the project's records can be seen. Unlike `store_fault`, it always runs git."""
        from holdfast.store.checkout import absent_gitlink

        if fault := self.store_fault or absent_gitlink(self.repository, self.settings.memory.dir):
            raise fault

    @cached_property
    def _copies(self) -> "Copies | None":
        if not self.repository.may_be_sparse:
            return None
        from holdfast.store.checkout import sparse_copies

        return sparse_copies(self.repository, "store", self.settings.memory.dir)

    def global_store(self) -> Store:
        """The store that follows this person."""
        return Store("global", self.global_root)

    def stores(self) -> list[Store]:
        """Every store that a reader sees. A store's folder need not exist yet."""
        found = []
        if self.found_repository:
            with suppress(HoldfastError):
                found.append(self.project_store())
        if (fault := self.store_fault) and fault.code == "STORE_UNAVAILABLE":
            self.warn(fault.code, f"{fault.message}; {fault.hint}")
        elif fault:
            self.warn("FILE_SKIPPED", fault.message)
        return [*found, self.global_store(), *self._attached_stores]

    @cached_property
    def _attached_stores(self) -> list[Store]:
        return self.attachments.stores() if self.settings.attach or self._has_attached() else []

    def hubs(self) -> "list[Attachment]":
        """The hubs that this user has attached. Settings alone name none."""
        return self.attachments.hubs() if self._has_attached() else []

    def _has_attached(self) -> bool:
        git_dirs = (self.cache_dir.parent.parent, self.global_root / ".git")
        return any(os.path.exists(each / "holdfast" / "attached") for each in git_dirs)

    @property
    def attachments(self) -> "AttachedStores":
        """Other owners' stores: those accepted, and those on offer."""
        from holdfast.store.attached_stores import AttachedStores

        return AttachedStores(self.found_repository, self.global_root, self.settings, self.warn)

    def shown(self, path: Path) -> str:
        """A path as results give it: from the repository's root when it is inside, else in full."""
        if self.found_repository and path.is_relative_to(self.found_repository.root):
            return path.relative_to(self.found_repository.root).as_posix()
        return str(path)

    def writing(self, action: str, *, undoes: str | None = None) -> AbstractContextManager["Change"]:
        """Take the lock and collect one change. `action` is its verb in the log. The lock is not re-entrant."""
        from holdfast.store.changes import writing
        from holdfast.store.journal import Entry

        branch = self.found_repository.branch() if self.found_repository else None
        entry = Entry(random_id(), self.now(), action, str(self.actor), self.author, branch, undoes=undoes)
        return writing(self.control, self.global_root, entry, self.warn, dry_run=self.dry_run)

    def settle(self, wait: float = 2.0) -> None:
        """Finish an interrupted change and move pending files home. With neither, it costs a few `stat` calls."""
        homes = (self.control.home, Control(self.global_root / ".git", None).home)
        if any(os.path.exists(home / "intent.json") for home in homes) or self.control.pending_worktrees():
            from holdfast.store.changes import settle

            settle(self.control, self.global_root, self.warn, wait)


def existing_folder(path: str | os.PathLike[str]) -> Path:
    """A folder's real path, or an error."""
    try:
        folder = os.path.realpath(path)
    except (OSError, ValueError):
        folder = ""
    if not os.path.isdir(folder):
        raise HoldfastError("INVALID_INPUT", f"{os.fspath(path)} is not a folder", "name a folder that exists.")
    return Path(folder)
