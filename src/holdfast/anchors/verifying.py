"""Working out an anchor's state as cheaply as possible.

An untouched file is recognised by the file hash in the fingerprint (its witness), and a file seen before by the cache.
Only then is a parser imported, and git is run only for code that has left its file.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from holdfast.anchors.cache import Cache
from holdfast.anchors.file import File
from holdfast.anchors.findings import Verdict
from holdfast.anchors.fingerprint import FOLDER, Fingerprint, parse_fingerprint, witness_in
from holdfast.anchors.trees import BATCH, Tree
from holdfast.model.anchors import AnchorState, Target, parse_target
from holdfast.model.errors import HoldfastError, as_holdfast_error
from holdfast.model.records import Anchor

if TYPE_CHECKING:
    from holdfast.anchors.following import Follower

UNPINNED = "it has no fingerprint, and `holdfast check --fix` takes one"

_FRESH = Verdict("fresh")
_NO_FILE = Verdict("gone", lost=True, orphaned=True)


class Verifier:
    """Checks anchors against one tree. A bad anchor gets a state, never an error."""

    def __init__(self, tree: Tree, cache: Cache) -> None:
        self._tree = tree
        self._cache = cache

    @cached_property
    def follower(self) -> "Follower":
        """What looks for code that has left its file."""
        from holdfast.anchors.following import Follower

        return Follower(self._tree, self._cache)

    def verify(self, anchors: Iterable[Anchor], patience: float | None) -> list[AnchorState]:
        """The state of each anchor, in order. Each file is read, and at most parsed, once."""
        given = list(anchors)
        by_path: dict[str, list[tuple[int, Target]]] = {}
        for index, anchor in enumerate(given):
            target = parse_target(anchor.target)
            by_path.setdefault(target.path, []).append((index, target))
        verdicts: dict[int, Verdict] = {}
        paths = list(by_path)
        for number, path in enumerate(paths):
            here = [(target, given[index].fingerprint) for index, target in by_path[path]]
            try:
                if number % BATCH == 0:
                    self._tree.expect(paths[number : number + BATCH])
                found = self._in_file(path, here, patience)
            except (HoldfastError, OSError) as error:
                refusal = as_holdfast_error(error)
                found = [Verdict("unknown", detail=refusal.message)] * len(here)
            verdicts.update(zip((index for index, _ in by_path[path]), found, strict=True))
        return [AnchorState(anchor.target, *verdicts[index][:4]) for index, anchor in enumerate(given)]

    def _in_file(self, path: str, anchors: list[tuple[Target, str | None]], patience: float | None) -> list[Verdict]:
        file = self._file(anchors[0][0])
        memo = _Memo(self._cache, file) if file else None
        verdicts = [self._verdict(target, fingerprint, memo, patience) for target, fingerprint in anchors]
        if memo:
            memo.save()
        return verdicts

    def _file(self, target: Target) -> File | None:
        try:
            return None if target.path.endswith("/") else self._tree.file(target.path)
        except OSError:
            if target.is_pattern:  # Windows refuses the very name.
                return None
            raise

    def _verdict(self, target: Target, stored: str | None, memo: "_Memo | None", patience: float | None) -> Verdict:
        text = str(target)
        if memo and stored and witness_in(stored) == memo.file.witness(text):
            return _FRESH
        if not stored or stored == FOLDER:
            return self._by_presence(target, memo.file if memo else None, is_folder=bool(stored))
        pinned = parse_fingerprint(stored)
        if pinned is None:
            return Verdict("unknown", detail="this version of Holdfast cannot read its fingerprint")
        if memo and memo.file.conflicts:
            from holdfast.anchors import conflicts

            if conflicts.is_conflicted(memo.file, self._tree):
                return conflicts.judge(target, pinned, memo.file)
        verdict = memo.judge(target, pinned, f"{stored} {text}") if memo else self._outside(target) or _NO_FILE
        return self.follower.follow(target, pinned, verdict, patience) if verdict.lost else verdict

    def _by_presence(self, target: Target, file: File | None, *, is_folder: bool) -> Verdict:
        """The state of a folder or a glob, and of an anchor written by hand with no fingerprint."""
        if file is None:
            if target.is_whole and self._tree.holds(target):
                return _FRESH
            return self._outside(target) or Verdict("gone", detail="no file matches" if is_folder else None)
        if target.symbol is not None and file.outline and not file.outline.named(target.symbol, abbreviated=True):
            return Verdict("gone")
        return Verdict("unknown", detail=UNPINNED)

    def _outside(self, target: Target) -> Verdict | None:
        module = self._tree.module_of(target.path)
        return Verdict("unknown", detail=f"the files of the submodule {module} are not here") if module else None


class _Memo:
    """The verdicts on one version of one file."""

    def __init__(self, cache: Cache, file: File) -> None:
        self.file = file
        self._cache = cache
        self._grew = False

    @cached_property
    def _verdicts(self) -> dict[str, Sequence[Any]]:
        return self._cache.get("verdicts", self.file.path, self.file.digest) or {}

    def judge(self, target: Target, pinned: Fingerprint, key: str) -> Verdict:
        if known := self._verdicts.get(key):
            return Verdict(*known)
        from holdfast.anchors.kinds import kind_of

        verdict = self._verdicts[key] = kind_of(target).judge(target, pinned, self.file)
        self._grew = True
        return verdict

    def save(self) -> None:
        if self._grew:
            self._cache.put(self._verdicts, "verdicts", self.file.path, self.file.digest)
