"""Finding the records that are anchored to some code, or to what a change touched."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from holdfast.anchors.current import code_of, freshness_of_all
from holdfast.anchors.governing import Closeness, closeness, code_at
from holdfast.git.code import changed_paths
from holdfast.model.anchors import AnchorState, Freshness, Target, parse_target
from holdfast.model.records import Anchor, Record
from holdfast.standing.since import start_of_change
from holdfast.workspace import Workspace

Ranked = list[tuple[Closeness, str, Record, Freshness]]


def governing_code(workspace: Workspace, records: list[Record], asked: Target) -> Ranked:
    """The records anchored to some code, each with how close its nearest anchor is."""
    code, root = code_of(workspace), workspace.repository.root
    file = None if asked.path.endswith("/") else code.tree.readable(asked.path)
    if asked.symbol and file and file.outline and not file.outline.named(asked.symbol, abbreviated=True):
        workspace.warn("NOT_FOUND", f"{asked.path} has no symbol {asked.symbol} now")
    if not asked.path.endswith("/") and "*" not in asked.path and not os.path.lexists(root / asked.path):
        workspace.warn("NOT_FOUND", f"there is no file {asked.path} here")

    def may_govern(anchor: Anchor) -> bool:
        return not file or parse_target(anchor.target).covers(asked.path) or code.may_have_moved_to(anchor, asked.path)

    likely = [record for record in records if any(map(may_govern, record.anchors)) or _applying(record, [asked])]
    ranked: Ranked = []
    for record, found in zip(likely, freshness_of_all(workspace, likely), strict=True):
        ranks = [
            (rank, state.now or state.target)
            for state in found.anchors
            for place in places_of(state)
            if (rank := closeness(place, asked, file))
        ] + _applying(record, [asked])
        ranked += [(*min(ranks), record, found)] if ranks else []
    return ranked


def _applying(record: Record, asked: Iterable[Target]) -> list[tuple[Closeness, str]]:
    """Each pattern of the record's `applies` that meets some of this code, with how closely."""
    places = {pattern: parse_target(pattern) for pattern in record.applies or ()}
    pairs = (
        (closeness(places[pattern], each, None), pattern) for each in (asked if places else ()) for pattern in places
    )
    return [(rank, pattern) for rank, pattern in pairs if rank]


def places_of(state: AnchorState) -> Iterable[Target]:
    """Where code is, and where it was. Old line numbers now hold other code."""
    was = parse_target(state.target)
    if state.now is None:
        return [was]
    return [parse_target(state.now)] + [was] * (was.lines is None)


class Diff(NamedTuple):
    """The files that differ between the commit `base` and the commit `end`, or with None the worktree."""

    base: str
    end: str | None
    changed: set[str]


def diff_of(workspace: Workspace, revisions: str) -> Diff:
    """The work since a revision, or in the range A..B."""
    start, dots, last = revisions.replace("...", "..").partition("..")
    end = workspace.repository.resolve(last or "HEAD") if dots else None
    base = start_of_change(workspace, start or "HEAD", end)
    return Diff(base, end, changed_paths(workspace.repository, base, end))


def governing_change(workspace: Workspace, records: list[Record], diff: Diff) -> Ranked:
    """The records anchored to what a change touched."""
    base, end, changed = diff
    ranked: Ranked = []
    for record, found in zip(records, freshness_of_all(workspace, records, end), strict=True):
        ranks = [
            (rank, state.now or state.target)
            for anchor, state in zip(record.anchors, found.anchors, strict=True)
            if (rank := _closeness_to_change(state, changed)) and _is_touched(workspace, anchor, state, base, end)
        ] + _applying(record, map(Target, changed))
        ranked += [(*min(ranks), record, found)] if ranks else []
    return ranked


def _closeness_to_change(state: AnchorState, changed: set[str]) -> Closeness | None:
    for place in map(parse_target, filter(None, (state.now, state.target))):
        path = place.path if place.path in changed else place.is_whole and next(filter(place.covers, changed), None)
        if path:
            return closeness(place, Target(path), None)
    return None


def _is_touched(workspace: Workspace, anchor: Anchor, state: AnchorState, base: str, end: str | None) -> bool:
    """Whether the change touched the anchored code itself, and not just the rest of its file."""
    if parse_target(anchor.target).is_whole:
        return True
    before = code_of(workspace, base)
    return code_at(before.verify(anchor), before.tree) != code_at(state, code_of(workspace, end).tree)
