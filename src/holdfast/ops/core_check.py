"""Find folders with no `MEMORY.md`, links that lead nowhere, and core memory past its budget."""

import os
import posixpath
from collections.abc import Iterator
from typing import Annotated, Literal

from holdfast.core_memory.loading import ADVICE, chosen_stores, core_files, core_folders, page_of
from holdfast.core_memory.moves import Moves
from holdfast.formats.core_text import render_core
from holdfast.formats.index_block import INDEX, block_span, is_index, markers
from holdfast.formats.links import link_between, relative_links
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Request, Result
from holdfast.model.secrets import mask_secrets
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, one_line
from holdfast.model.tokens import estimate
from holdfast.ops.core import CompiledFile, compiled_files
from holdfast.ops.operation import Effect, operation
from holdfast.records.folder_indexes import with_parents
from holdfast.records.own_stores import from_base
from holdfast.store.core_files import markdown_in, read_text
from holdfast.store.places import Store
from holdfast.workspace import Workspace


class CoreCheck(Request):
    scope: Annotated[Literal["project", "global", "attached"] | None, Doc("Only this store.")] = None
    root: Annotated[str | None, Doc("Check this Agent Memory folder instead.")] = None


class CoreFinding(Shape):
    """Something to mend."""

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


class CoreCheckResult(Result):
    findings: list[CoreFinding]
    text_: Annotated[str, Doc("The root files as one text.")]
    tokens: int
    budget: int
    files: list[CompiledFile]

    def text(self) -> str:
        return "\n".join(map(CoreFinding.item, self.findings)) or "Every folder has an index, and every link holds."

    def failure(self) -> HoldfastError | None:
        if not self.findings:
            return None
        message = f"core memory has {counted(len(self.findings), 'fault')}"
        return HoldfastError("CHECK_FAILED", message, "each finding says how to mend it.")


@operation(effect=Effect.READ, example="holdfast core check")
def core_check(workspace: Workspace, request: CoreCheck) -> CoreCheckResult:
    stores = chosen_stores(workspace, request.scope, request.root)
    # An attached store is its owner's to mend, so it is checked only when it is asked for.
    checked = [store for store in stores if store.scope != "attached" or request.scope or request.root]
    findings = [finding for store in checked for finding in _findings(workspace, store)]
    files = core_files(workspace, stores)
    compiled = render_core(files, core_folders(workspace, stores))
    tokens = estimate(compiled)
    if tokens > (budget := workspace.settings.core.budget):
        message = f"core memory takes {tokens:,} tokens of {budget:,}"
        findings.append(CoreFinding("CORE_BUDGET_EXCEEDED", message, ADVICE))
    return CoreCheckResult(findings, compiled, tokens, budget, compiled_files(files))


def _findings(workspace: Workspace, store: Store) -> Iterator[CoreFinding]:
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
        if not (page_of(workspace, text, shown).hidden and workspace.actor.is_agent):
            yield from_base(store, name), text


def _stale_links(store: Store, path: str, text: str, moves: Moves) -> Iterator[CoreFinding]:
    for link in relative_links(text):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.target.replace("\\", "/")))
        # What lies outside the repository or the store is none of its business, and is not even looked at.
        if target.split("/")[0] == ".." or target.startswith("/") or os.path.lexists(store.base / target):
            continue
        spelled = one_line(mask_secrets(link.target), 200)
        now = (moved := moves.of(target)) and link_between(path, moved)
        fix = f"it has moved: link to {now}" if now else "correct the link, or remove it."
        yield CoreFinding("STALE_LINK", f"links to {spelled}, which is gone", fix, None, link.line, spelled, now)
