"""The live listing: the files below a store's root that an agent may retrieve now."""

import time
from collections.abc import Iterable

from holdfast.formats.core_text import Folder, Listed
from holdfast.records.folder_indexes import listed_title
from holdfast.store.places import Store
from holdfast.store.record_cards import Shelf
from holdfast.store.records import RecordFiles
from holdfast.workspace import Workspace


class Listing:
    """One store's retrievable files. Only those that are named are opened."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._files = RecordFiles(store, workspace.shown(store.root))
        shelf, now = Shelf(self._files, workspace.cache_dir, save=not workspace.dry_run), time.time()
        self.by_folder: dict[str, list[str]] = {}
        for card in sorted(shelf.cards, key=lambda card: card.name):
            current = card.expiry is None or now < card.expiry
            if card.id and card.access != "human" and shelf.status(card) == "active" and current:
                folder, _, name = card.name.rpartition("/")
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
