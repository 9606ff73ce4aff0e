"""Keeping each folder's `MEMORY.md`.

In `mixed` mode a block names no record and no kind folder that may or may not exist. So two branches that each add a
record write the same bytes, and git merges them.
"""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import quote

from holdfast.formats.core_file import read_page
from holdfast.formats.core_text import Listed
from holdfast.formats.index_block import INDEX, ROOT_HEADING, authored, block_span, is_index, with_block
from holdfast.formats.record_file import conflict_line, read_record
from holdfast.model.errors import HoldfastError
from holdfast.model.records import FOLDERS, KIND_OF_FOLDER
from holdfast.model.settings import IndexMode
from holdfast.model.text import decode, lossless_codec, masked_line, one_line
from holdfast.records.own_stores import from_base, is_read_only, place_of, settings_for
from holdfast.store.core_files import contents_of, markdown_in
from holdfast.store.places import Store
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change

# Agent Memory leaves this folder to the skills' own format.
_EXEMPT = "skills"
_TITLE_LENGTH = 120
_ROOT_NOTE = [
    "Every Markdown file beside this one is always loaded. Folders are read on demand.",
    "Records are filed by kind, in " + ", ".join(f"`{folder}/`" for folder in FOLDERS.values()) + ".",
]
_FOLDER_NOTE = ["Each file here stands on its own, and is read on demand. `holdfast core` lists the current ones."]


def keep_indexes(workspace: Workspace, change: "Change", store: Store, folders: Iterable[str]) -> None:
    """Update the indexes of the folders in which files were staged, and of their parents."""
    indexes = Indexes(workspace, change, store)
    if indexes.mode == "authored":
        return
    folders = set(folders)
    # A record filed by kind changes no mixed block, which spares a batch from looking at the folder.
    steady = indexes.mode == "mixed" and folders <= KIND_OF_FOLDER.keys()
    for folder in with_parents(folders):
        try:
            present = indexes.read(folder)
            if present is None or (not steady and block_span(decode(present))):
                indexes.update(folder)
        except HoldfastError as error:
            workspace.warn("FILE_SKIPPED", f"{indexes.shown(folder)} is left as it is: {error.message}")


def with_parents(folders: Iterable[str]) -> list[str]:
    """The folders that need an index, with all above them up to the root, which is `""`. The deepest come first."""
    split = [folder.split("/") for folder in folders]
    found = {"/".join(parts[:depth]) for parts in split if parts[0] != _EXEMPT for depth in range(len(parts) + 1)}
    return sorted({"", *found}, reverse=True)


def is_generated(data: bytes | None, path: str) -> bool:
    """Whether an index holds nothing but what Holdfast wrote."""
    text = decode(data or b"")
    headings = ("", _heading(""), _heading(path.rpartition("/")[0]))
    return data is None or (block_span(text) is not None and authored(text) in headings)


def listed_title(title: str) -> str:
    """A title as a listing gives it."""
    return masked_line(title, _TITLE_LENGTH)


class Indexes:
    """The indexes of one store, including what a change has staged so far."""

    def __init__(self, workspace: Workspace, change: "Change", store: Store, mode: IndexMode | None = None) -> None:
        self._workspace = workspace
        self._change = change
        self._store = store
        self._place = place_of(store)
        self._settings = settings_for(workspace, store)
        self.mode = mode or self._settings.index

    def shown(self, folder: str) -> str:
        """An index's path as results give it."""
        return self._workspace.shown(self._store.root / folder / INDEX)

    def read(self, folder: str) -> bytes | None:
        """A folder's index, or `None`."""
        return self._read(_join(folder, INDEX))

    def update(self, folder: str) -> bool:
        """Stage a folder's index if it is missing or out of date, and say whether it was."""
        files, folders = self._contents(folder)
        name = _join(folder, next((name for name in files if is_index(name)), INDEX))
        before = self._read(name)
        if is_read_only(self._settings, name) or (before is not None and self.mode == "authored"):
            return False
        if not folder or folders or any(not is_index(each) for each in files):
            after: bytes | None = self._rewritten(before, folder, self._lines(folder, files, folders))
        else:
            after = None if is_generated(before, name) else self._rewritten(before, folder, self._lines(folder, [], []))
        if after != before:
            self._change.write(self._place, from_base(self._store, name), after, based_on=before)
        return after != before

    def _rewritten(self, before: bytes | None, folder: str, lines: list[str]) -> bytes:
        if before is None and self.mode == "authored":
            return "\n".join([_heading(folder), "", *lines, ""]).encode()
        if before is None:
            before = f"{_heading(folder)}\n".encode()
        encoding, errors = lossless_codec(before)
        lines = [line.encode(encoding, "replace").decode(encoding) for line in lines]
        try:
            text = with_block(before.decode(encoding, errors), lines)
        except UnicodeError:
            text = None
        if text is None or conflict_line(text):
            hint = "mend the file by hand, then run `holdfast core index`."
            raise HoldfastError("CONFLICT", "it has conflict markers, or no safe place for a generated block", hint)
        return text.encode(encoding, errors)

    def _lines(self, folder: str, files: list[str], folders: list[str]) -> list[str]:
        if self.mode == "mixed" and not folder:
            folders = [name for name in folders if name not in KIND_OF_FOLDER]
        links = [_link(f"{name}/", f"{name}/{INDEX}") for name in folders if _join(folder, name) != _EXEMPT]
        if self.mode != "mixed":
            return links + [_link(file.title, file.name) for file in self._retrievable(folder, files)]
        return [*(_FOLDER_NOTE if folder else _ROOT_NOTE), *([""] if links else []), *links]

    def _retrievable(self, folder: str, files: list[str]) -> Iterable[Listed]:
        texts = {name: decode(self._read(_join(folder, name)) or b"") for name in files if not is_index(name)}
        records = {name: read_record(text, _join(folder, name)).record for name, text in texts.items()}
        for name, record in records.items():
            if record and read_page(texts[name], name, time.time()).served:
                yield Listed(name, listed_title(record.title))

    def _contents(self, folder: str) -> tuple[list[str], list[str]]:
        """The Markdown files of a folder, and its subfolders that hold any, with what is staged laid over the disk."""
        prefix = from_base(self._store, _join(folder, ""))
        staged = {
            path[len(prefix) :]: self._change.read(place, path) is not None
            for place, path in self._change.written()
            if place == self._place and path.startswith(prefix) and path.lower().endswith(".md")
        }
        root = self._store.root / folder
        here = contents_of(root)
        below = [f"{name}/{path}" for name in here.folders for path in markdown_in(root / name)]
        paths = [path for path in {*here.files, *below, *staged} if staged.get(path, True)]
        return sorted(p for p in paths if "/" not in p), sorted({p.partition("/")[0] for p in paths if "/" in p})

    def _read(self, name: str) -> bytes | None:
        return self._change.read(self._place, from_base(self._store, name))


def _heading(folder: str) -> str:
    return f"# {one_line(folder.rpartition('/')[2]).capitalize()}" if folder else ROOT_HEADING


def _link(title: str, target: str) -> str:
    escaped = "".join(f"\\{char}" if char in "\\[]<>`" else char for char in one_line(title))
    return f"- [{escaped}]({quote(target, errors='surrogateescape')})"


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def update_all(workspace: Workspace, change: "Change", store: Store, mode: IndexMode | None) -> list[str]:
    """Stage each index that is missing or out of date. One that cannot be updated costs a warning."""
    indexes, updated = Indexes(workspace, change, store, mode), []
    for folder in with_parents(name.rpartition("/")[0] for name in markdown_in(store.root)):
        try:
            if indexes.update(folder):
                updated.append(indexes.shown(folder))
        except HoldfastError as error:
            if error.code == "READ_ONLY":
                raise
            workspace.warn("FILE_SKIPPED", f"{indexes.shown(folder)} is left as it is: {error.message}")
    return sorted(updated)
