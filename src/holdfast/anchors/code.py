"""The code of a worktree or a commit, as operations see it. Each method imports only what it needs."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.anchors.cache import Cache
from holdfast.anchors.fingerprint import parse_fingerprint
from holdfast.anchors.trees import CommitTree, Tree, Worktree
from holdfast.anchors.verifying import Verifier
from holdfast.git.repository import Repository
from holdfast.model.anchors import AnchorState, Evidence, Target, parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Anchor

if TYPE_CHECKING:
    from holdfast.anchors.copies import Copies

_COMMIT_DIGITS = 12


class Code:
    """Anchor operations on one tree. It caches the files that it reads, so use it for one call only."""

    def __init__(self, repository: Repository, cache_folder: Path, cwd: Path, commit: str | None = None) -> None:
        self.tree: Tree = CommitTree(repository, commit) if commit else Worktree(repository)
        self._verifier = Verifier(self.tree, Cache(cache_folder))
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
        """The anchors on their code as it is now, wherever that is. Those that are fresh stay as they are."""
        given = list(anchors)
        renewed: dict[str, Anchor] = {}
        for anchor, state in zip(given, self.verify_all(given), strict=True):
            if state.state != "gone":
                latest = anchor if state.state == "fresh" and anchor.fingerprint else self.repin(state)
                renewed.setdefault(latest.target, latest)
            elif not drop_gone:
                hint = "give its new place with --anchor, drop it with --drop-gone, or archive the record."
                raise HoldfastError("NOT_FOUND", f"{anchor.target} is gone, so it cannot be confirmed", hint)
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

    def _pin(self, target: Target) -> Anchor:
        from holdfast.anchors.pinning import fingerprint

        taken = fingerprint(target, self.tree)
        if (pinned := parse_fingerprint(taken)) and (file := self.tree.readable(target.path)):
            taken = str(self._copies.noted_in(pinned, target, file))
        commit = self._commit or self.tree.repository.head()
        return Anchor(str(target), commit and commit[:_COMMIT_DIGITS], taken)
