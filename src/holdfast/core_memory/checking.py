"""Finding missing or damaged indexes, and broken links, in a store."""

import os
import posixpath
from collections.abc import Iterator
from typing import Annotated, Literal

from holdfast.core_memory.loading import page_of
from holdfast.core_memory.moves import Moves
from holdfast.formats.index_block import INDEX, block_span, is_index, markers
from holdfast.formats.links import link_between, relative_links
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import masked_line
from holdfast.records.folder_indexes import with_parents
from holdfast.records.own_stores import from_base
from holdfast.store.core_files import markdown_in, read_text
from holdfast.store.places import Store
from holdfast.workspace import Workspace


class CoreFinding(Shape):
    """One problem in core memory, and how to fix it."""

    code: Literal["MISSING_INDEX", "DAMAGED_INDEX", "STALE_LINK", "CORE_BUDGET_EXCEEDED"]
    message: str
    fix: str
    path: str | None = None
    line: int | None = None
    target: Annotated[str | None, Doc("Where a stale link points.")] = None
    now: Annotated[str | None, Doc("Where it should point, if its file has moved.")] = None

    def item(self) -> str:
        """The finding as one item of a list."""
        place = f"`{self.path}{f':{self.line}' if self.line else ''}` " if self.path else ""
        return f"- {place}{self.message} ({self.code})\n  - {self.fix}"


def findings_in(workspace: Workspace, store: Store) -> Iterator[CoreFinding]:
    """Every fault of one store."""
    if store.copies:
        workspace.warn("SPARSE_CHECKOUT", f"{store.folder} is not checked, because this sparse checkout leaves it out")
        return
    names = markdown_in(store.root)
    indexed = {name.rpartition("/")[0] for name in names if is_index(name)}
    command = f"run `holdfast core index{' --scope global' * (store.scope == 'global')}`."
    for folder in sorted(set(with_parents(name.rpartition("/")[0] for name in names)) - indexed if names else ()):
        fix = "add one that says what the folder holds." if store.scope == "attached" else command
        yield CoreFinding("MISSING_INDEX", "is missing", fix, workspace.shown(store.root / folder / INDEX))
    texts = dict(_readable(workspace, store, names))
    moves = Moves(workspace, store, texts)
    for path, text in texts.items():
        shown = workspace.shown(store.base / path)
        if is_index(path) and markers(text) and not block_span(text):
            fix = "leave one begin marker and one end marker after it, or remove them all."
            yield CoreFinding("DAMAGED_INDEX", "has markers that do not pair up", fix, shown)
        yield from (finding.replace(path=shown) for finding in _stale_links(store, path, text, moves))


def _readable(workspace: Workspace, store: Store, names: list[str]) -> Iterator[tuple[str, str]]:
    """The text of each file that the actor may know of, by its path from the store's base."""
    for name in names:
        shown = workspace.shown(store.root / name)
        try:
            text = read_text(store.root / name) or ""
        except HoldfastError as error:
            workspace.warn("FILE_SKIPPED", f"{shown} is not checked: {error.message}")
            continue
        if page_of(workspace, text, shown):
            yield from_base(store, name), text


def _stale_links(store: Store, path: str, text: str, moves: Moves) -> Iterator[CoreFinding]:
    for link in relative_links(text):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.target.replace("\\", "/")))
        # What lies outside the repository or the store is none of its business, and is not even looked at.
        if target.split("/")[0] == ".." or target.startswith("/") or os.path.lexists(store.base / target):
            continue
        spelled = masked_line(link.target, 200)
        now = (moved := moves.of(target)) and link_between(path, moved)
        fix = f"it has moved: link to {now}" if now else "correct the link, or remove it."
        yield CoreFinding("STALE_LINK", f"links to {spelled}, which is gone", fix, None, link.line, spelled, now)
