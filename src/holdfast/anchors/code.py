"""The code of a worktree or a commit, as operations see it. Each method imports only what it needs."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.anchors.cache import Cache
from holdfast.anchors.findings import Reach
from holdfast.anchors.fingerprint import FOLDER, parse_fingerprint
from holdfast.anchors.trees import CommitTree, Tree, Worktree
from holdfast.anchors.verifying import Verifier
from holdfast.git.repository import Repository
from holdfast.model.anchors import AnchorState, Evidence, Target, parse_target
from holdfast.model.errors import HoldfastError, Reason
from holdfast.model.records import Anchor

if TYPE_CHECKING:
    from holdfast.anchors.copies import Copies
    from holdfast.anchors.uses import Uses

_COMMIT_DIGITS = 12


class Code:
    """Anchor operations on one tree. It caches the files that it reads, so use it for one call only."""

    def __init__(self, repository: Repository, cache_folder: Path, cwd: Path, commit: str | None = None) -> None:
        self.tree: Tree = CommitTree(repository, commit) if commit else Worktree(repository)
        self._cache = Cache(cache_folder)
        self._verifier = Verifier(self.tree, self._cache)
        self._cwd = cwd
        self._commit = commit

    def verify(self, anchor: Anchor) -> AnchorState:
        """The state of one anchor."""
        return self.verify_all([anchor])[0]

    def verify_all(self, anchors: Iterable[Anchor], patience: float | None = None) -> list[AnchorState]:
        """The state of each anchor. `patience` limits the total seconds spent searching for moved code."""
        return self._verifier.verify(anchors, patience)

    def may_have_moved_to(self, anchor: Anchor, path: str) -> bool:
        """Whether a file has the words of an anchor's code. It is cheap, and rules out nearly all anchors."""
        pinned = parse_fingerprint(anchor.fingerprint or "")
        return pinned is not None and self._verifier.follower.may_hold(path, parse_target(anchor.target), pinned)

    def reach(self, target: Target) -> Reach:
        """The constants and helpers that the code at a target uses."""
        if (reach := self.known_reach(target)) is None:
            reach = self._uses.reach(target)
            self._cache.put(reach, "uses", self._commit or self.tree.name, str(target))
        return reach

    def known_reach(self, target: Target) -> Reach | None:
        """The cached reach, if none of the files that it was found in has changed. It parses nothing."""
        known = self._cache.get("uses", self._commit or self.tree.name, str(target))
        if known is None:
            return None
        reach = Reach(*known)
        files = ((self.tree.readable(path), digest) for path, digest in reach.files.items())
        return reach if self._commit or all(file and file.digest == digest for file, digest in files) else None

    @cached_property
    def _uses(self) -> "Uses":
        from holdfast.anchors.uses import Uses

        return Uses(self.tree, self._cache)

    def locate(self, text: str, *, from_cwd_first: bool = True) -> Target:
        """A target as someone typed it, with its path from the root. It need not exist."""
        from holdfast.anchors.pinning import locate

        return locate(text, self.tree, self._cwd, from_cwd_first=from_cwd_first)

    def pin(self, targets: Iterable[str]) -> list[Anchor]:
        """New anchors, with fingerprints, for some targets. A target that names nothing is refused."""
        return [self._pin(target) for target in dict.fromkeys(map(self.locate, targets))]

    def suggest(self, body: str, related_files: Iterable[str] = ()) -> list[str]:
        """The targets that a record's body and related files point at."""
        from holdfast.anchors.suggesting import suggest

        return suggest(body, related_files, self.tree, self._cwd)

    def renew(self, anchors: Iterable[Anchor], *, drop_gone: bool = False) -> list[Anchor]:
        """The anchors on their code as it is now, wherever that is. One whose code and uses are the same is kept."""
        given = list(anchors)
        renewed: dict[str, Anchor] = {}
        for anchor, state in zip(given, self.verify_all(given), strict=True):
            if state.state != "gone":
                is_current = state.state == "fresh" and anchor.fingerprint and self._uses_the_same(anchor)
                latest = anchor if is_current else self.repin(state)
                renewed.setdefault(latest.target, latest)
            elif not drop_gone:
                hint = "give its new place with --anchor, drop it with --drop-gone, or archive the record."
                message = f"{anchor.target} is gone, so it cannot be confirmed"
                raise HoldfastError("NOT_FOUND", message, hint, Reason("gone", detail=anchor.target))
        return list(renewed.values())

    def repin(self, state: AnchorState) -> Anchor:
        """A new anchor on the place where an anchor's code is now."""
        return self._pin(parse_target(state.now or state.target))

    def fix(self, state: AnchorState) -> Anchor:
        """Like `repin`, but never into another file that is untracked, which a commit of the record would lack."""
        path = parse_target(state.now or state.target).path
        if path != parse_target(state.target).path and not self.tree.is_tracked(path):
            message = f"{state.target} was not followed into {path}, which is untracked; `git add` it first"
            raise HoldfastError("NOT_FOUND", message, "then run `holdfast check --fix` again.")
        return self.repin(state)

    def evidence(self, anchor: Anchor) -> Evidence:
        """An anchor's state, code and diff, for a reviewer."""
        from holdfast.anchors.evidence import evidence

        return evidence(anchor, self.verify(anchor), self.tree)

    @cached_property
    def _copies(self) -> "Copies":
        from holdfast.anchors.copies import Copies

        return Copies(self.tree)

    def _uses_the_same(self, anchor: Anchor) -> bool:
        return anchor.fingerprint == FOLDER or self.reach(parse_target(anchor.target)).is_as(anchor.uses)

    def _pin(self, target: Target) -> Anchor:
        from holdfast.anchors.pinning import fingerprint

        taken = fingerprint(target, self.tree)
        if (pinned := parse_fingerprint(taken)) and (file := self.tree.readable(target.path)):
            taken = str(self._copies.noted_in(pinned, target, file))
        commit = self._commit or self.tree.repository.head()
        uses = None if taken == FOLDER else self.reach(target).stored
        return Anchor(str(target), commit and commit[:_COMMIT_DIGITS], taken, uses)
