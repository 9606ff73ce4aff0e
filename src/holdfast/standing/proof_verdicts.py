"""The cached verdicts of proofs, and what one means once the code has moved on. No proof is run here."""

import re
from collections.abc import Callable, Iterable
from typing import Any
from zlib import crc32

from holdfast.anchors.cache import Cache
from holdfast.anchors.current import code_of
from holdfast.anchors.trees import Worktree
from holdfast.git.code import changed_paths, worktree_paths
from holdfast.git.command import GitError
from holdfast.model.anchors import Target, parse_target
from holdfast.model.documents import may_state_access
from holdfast.model.records import Anchor, Record
from holdfast.model.shape import Shape
from holdfast.model.standing import Evidence, Judgement
from holdfast.workspace import Workspace

Edits = dict[str, int | None]
"""The files that differ from a commit, each with its checksum, or None if it is deleted or cannot be read."""


class Verdict(Shape):
    """How a proof ended, and the code that it ran on: a commit, the edits to it, and the record's anchors on that."""

    status: int
    output: str
    commit: str | None
    edits: Edits
    anchors: list[Anchor]

    def evidence(self, since: str = "") -> Evidence:
        """The verdict in a line. `since` says what has changed after it."""
        place = f" at {self.commit[:7]}" + " with uncommitted edits" * bool(self.edits) if self.commit else ""
        text = f"its proof {f'failed (exit {self.status})' if self.status else 'passed'}{place}"
        text += f", but {since}; `holdfast check --run` runs it again" if since else ""
        return Evidence("proof", f"{text}: {self.output}" if self.output and not since else text, self.commit)


class Verdicts:
    """The latest verdict of each proof in one worktree."""

    def __init__(self, workspace: Workspace) -> None:
        self._cache = Cache(workspace.cache_dir / "proofs")
        self._root = str(workspace.repository.root)
        # These hold even where the cache cannot be written, or a proof has itself changed a file.
        self.just_run: dict[str, Verdict] = {}
        self.unfinished: list[str] = []
        self.differing: dict[tuple[str | None, str | None], Edits | None] = {}

    def get(self, record: Record) -> Verdict | None:
        """The verdict of the record's proof, as that is worded now."""
        stored: dict[str, Any] | None = self._cache.get(self._root, record.id, record.proof or "")
        if stored is None:
            return None
        return Verdict(**stored).replace(anchors=[Anchor(**each) for each in stored["anchors"]])

    def put(self, record: Record, verdict: Verdict) -> None:
        """Keep a verdict."""
        self.just_run[record.path] = verdict
        self._cache.put(verdict.to_json(), self._root, record.id, record.proof or "")

    def put_none(self, record: Record) -> None:
        """Note that a proof did not run to its end, and forget that it once passed."""
        self.unfinished.append(record.id)
        if (earlier := self.get(record)) and not earlier.status:
            self._cache.put(None, self._root, record.id, record.proof or "")


def verdicts_of(workspace: Workspace) -> Verdicts:
    """The verdicts. There is one such object for a workspace."""
    return workspace.once(Verdicts, lambda: Verdicts(workspace))


def drop_verdicts(workspace: Workspace, records: list[Record]) -> None:
    """Overwrite the verdicts of these records' proofs in every worktree, since each has its proof's output."""
    cache = Cache(workspace.cache_dir / "proofs")
    for root in workspace.found_repository.worktrees() if workspace.found_repository else ():
        for key in {(str(root), record.id, record.proof) for record in records if record.proof}:
            if cache.has(*key):
                cache.put(None, *key)


def edits_since(workspace: Workspace, commit: str | None, at: str | None = None) -> Edits:
    """How the worktree, or the commit `at`, differs from a commit."""
    repository = workspace.repository
    return checksums(workspace, changed_paths(repository, commit, at) if commit else worktree_paths(repository), at)


def checksums(workspace: Workspace, paths: Iterable[str], at: str | None = None) -> Edits:
    """The checksum of each file, other than Holdfast's own: writing a record changes no code."""
    tree = code_of(workspace, at).tree if at else Worktree(workspace.repository)  # Not as read before a proof ran.
    own = (workspace.settings.memory.dir.strip("/") + "/", ".holdfast/")
    files = ((path, tree.readable(path)) for path in paths if not path.startswith(own))
    return {path: crc32(file.source) if file else None for path, file in files}


def by_proof(
    workspace: Workspace,
    record: Record,
    by_code: Judgement | None,
    at: str | None,
    weigh: Callable[[Record], Judgement | None],
) -> Judgement | None:
    """A record's judgement in the light of its proof's verdict. `weigh` judges a record by its anchors alone."""
    verdicts = verdicts_of(workspace)
    just_run = None if at else verdicts.just_run.get(record.path)
    verdict = just_run or verdicts.get(record)
    if verdict is None:
        return by_code
    settled = Judgement("refuted" if verdict.status else "proven", [verdict.evidence()])
    changed = [] if just_run else _changed_after(workspace, verdict, at)
    if just_run or (at and changed == []):
        return settled
    if changed is None or (at and verdict.status):  # A failure says nothing of another commit.
        return by_code
    places = [parse_target(anchor.target) for anchor in verdict.anchors]
    named = _named(record.proof or "", changed)
    if all(place.path.endswith("/") or "*" in place.path for place in places):
        if not changed:
            return settled
        # With no code to watch, any change may be the one that matters.
        since = verdict.evidence(_has_changed(workspace, (named or changed)[0]))
        return Judgement("doubted" if verdict.status or named else "touched", [since])
    # Even with no change listed: git does not report every edit, such as a second one in a submodule.
    since_then = weigh(record.replace(anchors=verdict.anchors)) or Judgement("unchanged")
    if since_then.standing == "unchanged":
        wide = [place for place in places if place.path.endswith("/") or "*" in place.path]
        wide += [*map(parse_target, record.applies or ()), *(_searched(record.proof or "") if changed else ())]
        near = named or [path for path in changed if any(place.covers(path) for place in wide)]
        if not near:
            return settled
        since = verdict.evidence(_has_changed(workspace, near[0]))
        return Judgement("doubted" if verdict.status else "touched", [since])
    if by_code and by_code.standing == "unchanged":  # The code is back as it was anchored, or has been confirmed.
        return by_code
    earlier = verdict.evidence("its code has changed since")
    if verdict.status:
        return Judgement("doubted", [earlier, *since_then.evidence])
    return Judgement(since_then.standing, [*since_then.evidence, earlier])


def _has_changed(workspace: Workspace, path: str) -> str:
    if may_state_access(path):
        from holdfast.history.withheld import Withheld

        if not Withheld(workspace).may_name(path):
            return "a document has changed since"
    return f"`{path}` has changed since"


def _changed_after(workspace: Workspace, verdict: Verdict, at: str | None) -> list[str] | None:
    """The files that are not as they were when the proof ran. None if its commit is no longer to be had."""
    known = verdicts_of(workspace).differing
    if (verdict.commit, at) not in known:
        try:
            known[verdict.commit, at] = edits_since(workspace, verdict.commit, at)
        except GitError:
            known[verdict.commit, at] = None
    now = known[verdict.commit, at]
    if now is None:
        return None
    now = checksums(workspace, verdict.edits.keys() - now.keys(), at) | now
    return sorted(path for path, checksum in now.items() if verdict.edits.get(path, -1) != checksum)


def _named(proof: str, paths: list[str]) -> list[str]:
    """Those of the paths that the proof spells out."""
    words = {word.removeprefix("./") for word in re.findall(r"[\w./@+-]+", proof)}
    return [path for path in paths if path in words]


def _searched(proof: str) -> list[Target]:
    """The proof's words, each taken as a folder or a glob that it may look in. A search may have no bounds."""
    from holdfast.standing.proof_searches import searches_everywhere

    if searches_everywhere(proof):
        return [Target("./")]
    words = re.findall(r"""(?<![^\s"'=])[\w./@+*-]*[\w./](?![^\s"';|&)])|[\w./@+-]+/\*+""", proof)
    return [Target(word.removeprefix("./") if word.strip("./") else "./") for word in words]
