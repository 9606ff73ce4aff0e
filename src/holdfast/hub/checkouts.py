"""An indexer's own clones. They are a cache, in which the local index and standing do their usual work."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from holdfast.git.fetching import check_out, fetch_history
from holdfast.git.objects import file_sizes
from holdfast.hub.database import Database
from holdfast.model.actor import agent
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES, MIB, size_text
from holdfast.model.settings import MemorySettings, SearchSettings, Settings
from holdfast.search.prefetch import selection_of
from holdfast.store.locks import locked
from holdfast.store.places import Store
from holdfast.store.settings import Loaded, load_settings
from holdfast.workspace import Workspace

_CHECKOUT_BYTES = 4096 * MIB
_MOST_DOCUMENTS = 100_000


class Checkout(Workspace):
    """A repository as any agent may see it. Of its settings only what to index counts, and of the operator's none."""

    def __init__(self, root: Path, commit: str, paths: list[str]) -> None:
        super().__init__(root, agent("hub"))
        self.commit, self.paths = commit, paths
        self.global_root = root.parent / "no global store"
        self._settings_faults: list[str] = []

    def fault(self) -> HoldfastError | None:
        """Why records or documents are left out that the repository did not mean to leave out."""
        if self._settings.withholds_documents and self._settings_faults:
            message = f"its documents are withheld, because {self._settings_faults[0]}"
            return HoldfastError("STORE_UNAVAILABLE", message, "mend .holdfast/config.toml on its default branch.")
        return self.store_fault

    @cached_property
    def _settings(self) -> Loaded:
        def warn(code: str, text: str) -> None:
            self._settings_faults.append(text := text.replace(f"{self.cwd}{os.sep}", ""))
            self.warn(code, text)

        loaded = load_settings(self.found_repository, self.global_root, warn)
        memory, search = loaded.settings.memory, loaded.settings.search
        obeyed = Settings(memory=MemorySettings(memory.dir), search=SearchSettings(search.include, search.exclude))
        return loaded._replace(settings=obeyed)

    def stores(self) -> list[Store]:
        """Only the project's."""
        return [store for store in super().stores() if store.scope == "project"]


class Clones:
    """One machine's clones of one hub's repositories, each in a folder named by the repository's id."""

    def __init__(self, database: Database, work: str | None) -> None:
        [(hub,)] = database.execute("SELECT id::text FROM hub")
        usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "holdfast", "hub")
        self._folder = Path(os.path.realpath(os.path.expanduser(work or usual)), hub)

    @contextmanager
    def checked_out(self, repository: int, url: str, max_mib: int) -> Iterator[Checkout]:
        """A repository's default branch as it is now, unless that is too large."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)  # A clone has the human-only records too.
        folder = self._folder / str(repository)
        with locked(folder / "lock"):
            mirror, commit = fetch_history(folder, url)
            sizes = file_sizes(mirror, commit)
            _refuse_past(sum(sizes.values()), _CHECKOUT_BYTES, "its files", "index a repository of its documents.")
            check_out(mirror, commit)
            checkout = Checkout(mirror.root, commit, list(sizes))
            role_of = selection_of(checkout).role
            documents = [size for path, size in sizes.items() if size <= DOCUMENT_BYTES and role_of(path)]
            advice = "leave some out with its setting search.exclude"
            _refuse_past(sum(documents), max_mib * MIB, "its documents", f"{advice}, or raise --max-mib.")
            if len(documents) > _MOST_DOCUMENTS:
                raise HoldfastError("LIMIT_EXCEEDED", f"it has more than {_MOST_DOCUMENTS:,} documents", f"{advice}.")
            yield checkout

    def present(self) -> set[int]:
        """The repositories that have a clone here."""
        return {int(folder.name) for folder in self._folder.glob("*") if folder.name.isdecimal()}

    def delete(self, repositories: Collection[int]) -> None:
        """Delete these clones."""
        for repository in repositories:
            shutil.rmtree(self._folder / str(repository), ignore_errors=True)


def _refuse_past(size: int, limit: int, what: str, hint: str) -> None:
    if size > limit:
        message = f"{what} take {size / MIB:,.1f} MiB, and the limit is {size_text(limit)}"
        raise HoldfastError("LIMIT_EXCEEDED", message, hint)
