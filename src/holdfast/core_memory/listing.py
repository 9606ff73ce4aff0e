"""The live listing: the files below a store's root that an agent may retrieve now."""

import time
from collections.abc import Iterable, Sequence

from holdfast.formats.core_file import CoreFile
from holdfast.formats.core_text import Folder, Listed, render_core, render_file
from holdfast.model.access import may_know
from holdfast.model.shape import Shape
from holdfast.model.tokens import estimate
from holdfast.records.folder_indexes import listed_title
from holdfast.store.places import Store
from holdfast.store.record_summaries import Summaries
from holdfast.store.records import RecordFiles
from holdfast.workspace import Workspace

# The listing shrinks through these lengths a folder until it fits, so records never push core memory past its budget.
_FILES_A_FOLDER = (20, 8, 3, 0)
_LISTING_TOKENS = 2_000


class Listing:
    """One store's retrievable files. Only those that are named are opened."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._files = RecordFiles(store, workspace.shown(store.root))
        cached, now = Summaries(self._files, workspace.cache_dir, save=not workspace.dry_run), time.time()
        self.by_folder: dict[str, list[str]] = {}
        for summary in sorted(cached.all, key=lambda summary: summary.name):
            current = summary.expiry is None or now < summary.expiry
            if summary.id and may_know(summary, is_agent=True) and summary.status == "active" and current:
                folder, _, name = summary.name.rpartition("/")
                self.by_folder.setdefault(folder, []).append(name)

    def has(self, path: str) -> bool:
        """Whether an agent may retrieve the file at a path from the root."""
        folder, _, name = path.rpartition("/")
        return name in self.by_folder.get(folder, ())

    def folder(self, folder: str, most: int | None = None) -> Folder:
        """A folder with its first `most` files."""
        names = self.by_folder.get(folder, [])
        named = list(self._titled(folder, names[:most]))
        return Folder(self._files.shown(folder), self._files.scope, named, len(names) - len(names[:most]))

    def _titled(self, folder: str, names: list[str]) -> Iterable[Listed]:
        for name in names:
            if record := self._files.read(f"{folder}/{name}")[1].record:
                yield Listed(name, listed_title(record.title))


class CompiledFile(Shape):
    """A root file. `loaded` is false when it is left out for the budget."""

    path: str
    scope: str
    tokens: int
    loaded: bool


def compiled_files(files: Sequence[CoreFile], left_out: Sequence[CoreFile] = ()) -> list[CompiledFile]:
    """The files as results give them."""
    return [
        CompiledFile(file.path, file.scope, estimate(render_file(file)) if file.text else 0, file not in left_out)
        for file in files
    ]


def live_folders(workspace: Workspace, stores: list[Store], files: list[CoreFile], tops: list[Folder]) -> list[Folder]:
    """The folders with as many of their files named as the budget has room for."""
    spare = workspace.settings.core.budget - estimate(render_core(files, tops))
    room = estimate(render_core([], tops)) + min(spare, _LISTING_TOKENS)
    listings = [Listing(workspace, store) for store in stores] if tops and spare > 0 else []
    for most in _FILES_A_FOLDER:
        filled = [listing.folder(name, most) for listing in listings for name in listing.by_folder]
        folders = sorted({folder.path: folder for folder in (*tops, *filled)}.values(), key=_listing_order)
        if estimate(render_core([], folders)) <= room:
            return folders
    return tops


def _listing_order(folder: Folder) -> tuple[bool, bool, str]:
    return folder.scope != "global", folder.scope != "project", folder.path
