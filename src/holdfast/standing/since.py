"""Which records one change made stale, doubted or refuted."""

from holdfast.anchors.current import code_of
from holdfast.git.code import changed_paths, merge_base
from holdfast.model.anchors import STALE, Freshness, freshness_of, parse_target
from holdfast.model.records import Anchor, Record
from holdfast.model.standing import Assessment
from holdfast.standing.assess import assess
from holdfast.workspace import Workspace

Assessed = list[tuple[Record, Assessment]]


def start_of_change(workspace: Workspace, revision: str, end: str | None = None) -> str:
    """The merge base with a revision, or the revision itself when a shallow clone lacks the history."""
    repository = workspace.repository
    commit = repository.resolve(revision)
    base = merge_base(repository, commit, end or "HEAD")
    if base is None:
        workspace.warn_of_missing_history()
    return base or commit


def caused_by_change(workspace: Workspace, found: Assessed, base: str) -> tuple[Assessed, int]:
    """The records that the work since `base` made stale or in need of review, and how many it made stale.

    Each is reported without what was already wrong at `base`, so that a change is not blamed for an earlier one.
    Nor is an unfinished merge blamed for what was already wrong on the side that it brings in.
    """
    reported, stale = _new_since(workspace, found, base)
    for side in workspace.repository.merging() if base == workspace.repository.head() else ():
        theirs = code_of(workspace, side).tree
        new = {record.path for record, _ in _new_since(workspace, found, side)[0]}
        new.update(record.path for record, _ in found if record.scope == "project" and not theirs.stamp(record.path))
        reported, stale = [pair for pair in reported if pair[0].path in new], stale & new
    return reported, len(stale)


def _new_since(workspace: Workspace, found: Assessed, base: str) -> tuple[Assessed, set[str]]:
    """What to report, and the paths of the records that became stale."""
    if not any(now.needs_review or now.freshness.is_stale for _, now in found):
        return [], set()
    touched = changed_paths(workspace.repository, base, None)
    stale = _made_stale(workspace, [(record, now.freshness) for record, now in found], base, touched)
    reported = []
    for record, now in found:
        since = stale.get(record.path)
        new = _new_doubt(workspace, record, now, base, touched, since) if now.needs_review else now
        if since:
            reported.append((record, (new or now).replace(freshness=since)))
        elif new and new.needs_review:
            reported.append((record, new.replace(freshness=now.freshness)))
    return reported, set(stale)


def _new_doubt(
    workspace: Workspace, record: Record, now: Assessment, base: str, touched: set[str], since: Freshness | None
) -> Assessment | None:
    """The record's assessment without the anchors that were already doubted at `base`, if anything is left."""
    if now.standing == "refuted" or not record.anchors:
        return None if assess(workspace, [record], at=base)[0].standing == now.standing else now
    newly_stale = {state.target for state in since.anchors if state.state in STALE} if since else set()
    singly = assess(workspace, [record.replace(anchors=[anchor]) for anchor in record.anchors], at=base)
    kept = [
        anchor
        for anchor, before in zip(record.anchors, singly, strict=True)
        if not before.needs_review
        or anchor.target in newly_stale
        or (workspace.repository.is_partial and any(line.kind == "unexamined" for line in before.evidence))
        or _was_pinned_since(workspace, record, anchor, base, touched)
    ]
    if kept == record.anchors:
        return now
    return assess(workspace, [record.replace(anchors=kept)])[0] if kept else None


def _made_stale(
    workspace: Workspace, found: list[tuple[Record, Freshness]], base: str, touched: set[str]
) -> dict[str, Freshness]:
    """The records that have become stale since `base`, by path, each with only its newly stale anchors."""
    stale = [(record, now) for record, now in found if now.is_stale]
    anchors = [anchor for record, _ in stale for anchor in record.anchors]
    before = dict(zip(anchors, code_of(workspace, base).verify_all(anchors), strict=True))
    blamed = {}
    for record, now in stale:
        states = [
            state
            for anchor, state in zip(record.anchors, now.anchors, strict=True)
            if state.state not in STALE
            or before[anchor].state not in STALE
            or _was_pinned_since(workspace, record, anchor, base, touched)
        ]
        if (since := freshness_of(states, record.id)).is_stale:
            blamed[record.path] = since
    return blamed


def _was_pinned_since(workspace: Workspace, record: Record, anchor: Anchor, base: str, touched: set[str]) -> bool:
    """Whether the anchor was added after `base`. Its state at `base` is then irrelevant."""
    if record.path not in touched:
        return False
    earlier = code_of(workspace, base).tree.readable(record.path)
    if earlier and (anchor.fingerprint or anchor.target).encode("utf-8", "replace") in earlier.source:
        return False
    # A record that is only now committed may have been pinned, and gone stale, long ago.
    path = parse_target(anchor.target).path
    commit = workspace.repository.find_commit(anchor.commit) if anchor.commit and anchor.commit.isalnum() else None
    return (
        path in touched or commit is None or commit == base or merge_base(workspace.repository, commit, base) != commit
    )
