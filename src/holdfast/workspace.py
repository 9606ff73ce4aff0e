"""What an operation works with: the repository, the stores, the settings, the actor and the clock."""

import os
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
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
    from holdfast.model.settings import Settings
    from holdfast.store.attached_stores import AttachedStores
    from holdfast.store.changes import Change
    from holdfast.store.settings import Layer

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
        return self._settings[0]

    @property
    def setting_origins(self) -> dict[str, "Layer"]:
        """The layer that set each setting, by dotted name. A project's word is not the user's."""
        return self._settings[1]

    @cached_property
    def _settings(self) -> tuple["Settings", dict[str, "Layer"]]:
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

    def project_store(self) -> Store:
        """The team's store. Refused when its folder is a link."""
        safe_path(self.repository.root, self.settings.memory.dir)
        return Store("project", self.repository.root, self.settings.memory.dir)

    def global_store(self) -> Store:
        """The store that follows this person."""
        return Store("global", self.global_root)

    def stores(self) -> list[Store]:
        """Every store that a reader sees. A store's folder need not exist yet."""
        found = []
        if self.found_repository:
            try:
                found.append(self.project_store())
            except HoldfastError as error:
                self.warn("FILE_SKIPPED", error.message)
        return [*found, self.global_store(), *self._attached_stores]

    @cached_property
    def _attached_stores(self) -> list[Store]:
        git_dirs = (self.cache_dir.parent.parent, self.global_root / ".git")
        if not self.settings.attach and not any(os.path.exists(each / "holdfast" / "attached") for each in git_dirs):
            return []
        return self.attachments.stores()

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
