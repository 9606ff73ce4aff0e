"""Which records one change made stale."""

from holdfast.anchors.current import code_of
from holdfast.git.code import changed_paths, merge_base
from holdfast.model.anchors import STALE, Freshness, freshness_of, parse_target
from holdfast.model.records import Anchor, Record
from holdfast.workspace import Workspace


def start_of_change(workspace: Workspace, revision: str, end: str | None = None) -> str:
    """The merge base with a revision, or the revision itself when a shallow clone lacks the history."""
    repository = workspace.repository
    commit = repository.resolve(revision)
    return merge_base(repository, commit, end or "HEAD") or commit


def made_stale(
    workspace: Workspace, found: list[tuple[Record, Freshness]], base: str
) -> list[tuple[Record, Freshness]]:
    """The records that have become stale since `base`, each with only its newly stale anchors."""
    stale = [(record, now) for record, now in found if now.is_stale]
    if not stale:
        return []
    anchors = [anchor for record, _ in stale for anchor in record.anchors]
    before = dict(zip(anchors, code_of(workspace, base).verify_all(anchors), strict=True))
    touched = changed_paths(workspace.repository, base, None)
    blamed = []
    for record, now in stale:
        states = [
            state
            for anchor, state in zip(record.anchors, now.anchors, strict=True)
            if state.state not in STALE
            or before[anchor].state not in STALE
            or _was_pinned_since(workspace, record, anchor, base, touched)
        ]
        if (since := freshness_of(states, record.id)).is_stale:
            blamed.append((record, since))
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
