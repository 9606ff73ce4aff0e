"""How anchored code, and what it uses, went from the commit at which it was pinned to what it is now."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from holdfast.anchors.cache import Cache
from holdfast.anchors.code import Code
from holdfast.anchors.definitions import hash_of
from holdfast.anchors.edits import Edit, compare
from holdfast.anchors.file import File
from holdfast.anchors.languages import PARSE_BYTES
from holdfast.anchors.reading import Reading, read
from holdfast.anchors.trees import BATCH
from holdfast.git import changes
from holdfast.git.code import merge_base
from holdfast.git.command import GitError
from holdfast.git.objects import blobs
from holdfast.model.anchors import Target, parse_target
from holdfast.model.records import Anchor

_MOST_STEPS = 100
_MOST_STEPS_OF_A_FILE = 20
_MOST_CANDIDATES = 30
_MOST_FILES = 64
_NOW = "now"


class Base(NamedTuple):
    """A commit with the pinned code, the code's place in it, and whether what it uses is also as it was."""

    commit: str
    place: Target
    has_uses: bool


class Watched(NamedTuple):
    """Code whose changes may bear on a record. `places` are where it is and where it was.

    The distance is 0 for anchored code, and 1 for what that uses.
    """

    places: tuple[Target, ...]
    distance: int


class Version(NamedTuple):
    """Some code in one blob, or in the tree that is judged."""

    target: Target
    blob: str
    hash: str


class Shift(NamedTuple):
    """Watched code before and after one commit. A side is None where the code was not there."""

    distance: int
    before: Version | None
    after: Version | None


class History:
    """The past of one tree, which is the worktree or the commit `at`. It serves one call."""

    def __init__(self, code_at: Callable[[str | None], Code], at: str | None, cache: Cache) -> None:
        self._code_at = code_at
        self._code = code_at(at)
        self._tree = self._code.tree
        self._end = at or self._tree.repository.head()
        self._is_worktree = at is None
        self._cache = cache
        self._hashes: dict[tuple[str, str], dict[str, str | None]] = {}
        self._files: dict[tuple[str, str], File] = {}
        self._edits: dict[tuple[Version | None, Version | None], Edit | None] = {}
        self._logs: dict[tuple[object, ...], list[changes.Step]] = {}
        self._ancestors: dict[str, bool] = {}
        self._commits: dict[str, str | None] = {}

    def base(self, anchor: Anchor, now: Target) -> Base | None:
        """The commit that has the code as it was pinned.

        The anchor's own commit lacks it if it was pinned before it was committed, and may be lost to a squash. One in
        which what the code uses is also as it was is preferred.
        """
        key = ("base", anchor.target, anchor.commit or "", anchor.fingerprint or "", anchor.uses or "")
        if (known := self._cache.get(*key)) and self._find(known[0]):
            return Base(known[0], parse_target(known[1]), has_uses=True)
        own, nearest = self._find(anchor.commit or ""), None
        for commit in self._candidates(anchor, own, now):
            code = self._code_at(commit)
            [state] = code.verify_all([anchor], None if commit == own else 0)
            if state.state in ("fresh", "moved"):
                place = parse_target(state.now or state.target)
                code.tree.expect([*self._code.reach(now).files][:BATCH] if code.known_reach(place) is None else [])
                if anchor.uses is None or code.reach(place).is_as(anchor.uses):
                    if own or anchor.uses:  # Else it is a guess, which a fetch of the anchor's commit would better.
                        self._cache.put([commit, str(place)], *key)
                    return Base(commit, place, has_uses=True)
                nearest = nearest or Base(commit, place, has_uses=False)
        return nearest

    def shifts(self, base: str, watched: list[Watched]) -> dict[str | None, list[Shift]]:
        """What each commit since `base` did to the watched code. None stands for the uncommitted work.

        A change that was undone is left out. Lines cannot be followed from commit to commit, so the last one that
        changed a passage's file stands for all.
        """
        then = self._code_at(base).tree
        paths = sorted({place.path for each in watched for place in each.places})
        states: list[tuple[str | None, dict[str, str | None]]] = [(base, {path: then.stamp(path) for path in paths})]
        for step in self._steps(base, paths, _MOST_STEPS):
            states.append((step.commit, states[-1][1] | step.blobs))
        last = self._code_at(self._end).tree if self._end else then
        if (committed := {path: last.stamp(path) for path in paths}) != states[-1][1]:
            states.append((self._end, committed))
        if self._is_worktree:
            states.append((None, dict.fromkeys(paths, _NOW)))
        found: dict[str | None, list[Shift]] = {commit: [] for commit, _ in states[1:]}
        for each in watched:
            if each.places[0].lines is not None:
                commit, shift = self._of_passage(each, states)
                found.setdefault(commit, []).append(shift)
                continue
            first = self._version(each.places[::-1], states[0][1])
            if _hash(first) == _hash(self._version(each.places, states[-1][1])):
                continue
            versions = [(commit, self._version(each.places, state)) for commit, state in states[1:]]
            start = max((index + 1 for index, (_, one) in enumerate(versions) if _hash(one) == _hash(first)), default=0)
            run = versions[start - 1 :] if start else [(base, first), *versions]
            for (_, before), (commit, after) in pairwise(run):
                if _hash(before) != _hash(after):
                    found[commit].append(Shift(each.distance, before, after))
        return {commit: shifts for commit, shifts in found.items() if shifts}

    def of_file(self, base: str, path: str) -> dict[str, Shift]:
        """The latest commits since `base` that edited a file, each with its edit as a shift."""
        whole, found = Target(path), {}
        for step in self._steps(base, [path], _MOST_STEPS_OF_A_FILE):
            if (before := step.earlier.get(path)) and (after := step.blobs.get(path)):
                found[step.commit] = Shift(0, Version(whole, before, before), Version(whole, after, after))
        return found

    def follows(self, commit: str) -> bool:
        """Whether a commit is an ancestor of the tree."""
        if commit not in self._ancestors:
            self._ancestors[commit] = merge_base(self._tree.repository, commit, self._end or "HEAD") == commit
        return self._ancestors[commit]

    def has_new_body(self, anchor: Anchor, now: Target) -> bool:
        """Whether a symbol's body is known to differ from the pinned one."""
        base = self.base(anchor, now)
        if base is None:
            return False
        bodies = []
        for tree, place in ((self._code_at(base.commit).tree, base.place), (self._tree, now)):
            file = tree.readable(place.path)
            found = file.outline.named(place.symbol or "", abbreviated=True) if file and file.outline else []
            bodies.append(found[0].body if found else None)
        return bodies[0] != bodies[1]

    def edit(self, shift: Shift) -> Edit | None:
        """The edit that a shift made, or None when the code cannot be read as text."""
        sides = shift.before, shift.after
        if sides not in self._edits:
            before, after = (self._reading(side) if side else Reading([]) for side in sides)
            self._edits[sides] = compare(before, after) if before and after else None
        return self._edits[sides]

    def file(self, version: Version) -> File | None:
        """The file that holds a version."""
        return self._file(version.target.path, version.blob)

    def _reading(self, version: Version) -> Reading | None:
        file = self.file(version)
        return read(version.target, file) if file else None

    def _of_passage(
        self, passage: Watched, states: list[tuple[str | None, dict[str, str | None]]]
    ) -> tuple[str | None, Shift]:
        now, was = passage.places[0], passage.places[-1]
        whole = (Target(now.path),)
        hashes = [(commit, _hash(self._version(whole, state))) for commit, state in states]
        commit = next((after[0] for before, after in reversed([*pairwise(hashes)]) if before[1] != after[1]), None)
        before = Version(was, states[0][1][was.path] or "", "")
        return commit, Shift(0, before, Version(now, states[-1][1][now.path] or "", hashes[-1][1] or ""))

    def _version(self, places: Iterable[Target], state: dict[str, str | None]) -> Version | None:
        for place in places:
            if (blob := state[place.path]) and (hashed := self._hash_in(place, blob)):
                return Version(place, blob, hashed)
        return None

    def _hash_in(self, target: Target, blob: str) -> str | None:
        name = blob
        if blob == _NOW:
            file = self._tree.readable(target.path)
            name = file.digest if file else ""
        key = target.path, name
        if key not in self._hashes:
            self._hashes[key] = self._cache.get("hashes", *key) or {}
        known, symbol = self._hashes[key], target.symbol or ""
        if symbol not in known:
            known[symbol] = hash_of(target, self._file(target.path, blob))
            self._cache.put(known, "hashes", *key)
        return known[symbol]

    def _file(self, path: str, blob: str) -> File | None:
        if blob == _NOW:
            return self._tree.readable(path)
        if (path, blob) not in self._files:
            if len(self._files) >= _MOST_FILES:
                del self._files[next(iter(self._files))]
            data = next((data for _, data in blobs(self._tree.repository, [blob], PARSE_BYTES)), None)
            if data is None:
                raise GitError("cat-file", 1, f"an earlier version of {path} is too large, or this clone lacks it")
            file, now = File(path, data), self._tree.readable(path)
            self._files[path, blob] = now if now and now.digest == file.digest else file
        return self._files[path, blob]

    def _candidates(self, anchor: Anchor, own: str | None, now: Target) -> Iterable[str]:
        if own:
            yield own
        paths = sorted({parse_target(anchor.target).path, *self._code.reach(now).files})
        later = self._steps(own, paths, None)[:_MOST_CANDIDATES] if own else []
        yield from (step.commit for step in later)
        latest = self._steps(None, [parse_target(anchor.target).path], 2 * _MOST_CANDIDATES)
        yield from (step.commit for step in self._steps(None, paths, _MOST_CANDIDATES)[::-1] + latest[::-1])

    def _steps(self, base: str | None, paths: list[str], limit: int | None) -> list[changes.Step]:
        if self._end in (None, base):
            return []
        key = (base, limit, *paths)
        if key not in self._logs:
            self._logs[key] = changes.steps(self._tree.repository, base, self._end or "HEAD", paths, limit)
        return self._logs[key]

    def _find(self, commit: str) -> str | None:
        if commit not in self._commits:
            is_id = re.fullmatch("[0-9a-f]{4,64}", commit)
            self._commits[commit] = self._tree.repository.find_commit(commit) if is_id else None
        return self._commits[commit]


def _hash(version: Version | None) -> str | None:
    return version.hash if version else None
