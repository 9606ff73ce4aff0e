"""Following a definition back through the commits that changed it. This needs git alone, and no index."""

import heapq
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise
from typing import Literal, NamedTuple

from holdfast.anchors.file import File
from holdfast.anchors.file_types import extension_of, language_of
from holdfast.anchors.fingerprint import words_of
from holdfast.anchors.languages import PARSE_BYTES
from holdfast.anchors.trees import Tree
from holdfast.git.command import GitError
from holdfast.git.file_versions import Replaced, Version, replaced, versions
from holdfast.git.log import is_partial, shallow_commits
from holdfast.git.objects import blobs
from holdfast.git.repository import Repository
from holdfast.history.definitions import Definition, by_name, origin_among, unpaired
from holdfast.model.code_history import Change

Gap = Literal["shallow", "missing", "time"]

_READ_AHEAD = 48
_KEPT_FILES = 8
_MOST_SEARCHED = 1000
_MOST_PARSED = 10


class Step(NamedTuple):
    """What one commit did to a definition. `target` is its place after the commit, and `was` its place before."""

    commit: str
    changes: list[Change]
    target: str
    was: str | None = None


class Lineage(NamedTuple):
    """The steps, newest first. `gap` says why they may not reach back to the definition's introduction."""

    steps: list[Step]
    gap: Gap | None = None


class _Place(NamedTuple):
    """A definition in the version of its file that a commit made."""

    version: Version
    definition: Definition


class _Missing(Exception):
    """This clone lacks a blob, or it is too large to read."""


def follow(repository: Repository, worktree: Tree, definitions: list[Definition], seconds: float | None) -> Lineage:
    """The commits of HEAD that changed any of some definitions, which are given as they are in the worktree."""
    return _Walk(repository, worktree).run(definitions, seconds)


class _Walk:
    """One walk over the graph of a file's versions, which changes file where the definition did."""

    def __init__(self, repository: Repository, worktree: Tree) -> None:
        self._repository = repository
        self._worktree = worktree
        self._cut_off = shallow_commits(repository)
        self._versions: dict[tuple[str, str], Version] = {}
        self._unread: dict[str, None] = {}
        self._contents: dict[str, bytes] = {}
        self._files: dict[tuple[str, str], File] = {}
        self._gap: Gap | None = None

    def run(self, definitions: list[Definition], seconds: float | None) -> Lineage:
        order = count()
        queue = [(0, next(order), place) for each in definitions for place in self._committed(each)]
        # From here, so that a slow first answer from git does not leave no time to use it.
        deadline = None if seconds is None else time.monotonic() + seconds
        seen: set[tuple[str, str, int]] = set()
        steps: dict[str, Step] = {}
        graph: dict[str, tuple[int, set[str]]] = {}
        while queue:
            if deadline is not None and time.monotonic() > deadline:
                self._gap = "time"
                break
            version, definition = place = heapq.heappop(queue)[2]
            if (key := (version.commit, str(definition.target), hash(tuple(definition.head)))) in seen:
                continue
            seen.add(key)
            graph.setdefault(version.commit, (version.seconds, set()))
            try:
                earlier = self._earlier(place)
            except (_Missing, GitError):
                self._gap = self._gap or "missing"
                continue
            if version.commit in self._cut_off:
                self._gap = self._gap or "shallow"
            elif step := _step(place, [each.definition for each in earlier]):
                steps[step.commit] = _joined(steps.get(step.commit), step)
            for each in earlier:
                graph[version.commit][1].add(each.version.commit)
                heapq.heappush(queue, (-each.version.seconds, next(order), each))
        return Lineage([steps[commit] for commit in _newest_first(graph) if commit in steps], self._gap)

    def _committed(self, definition: Definition) -> list[_Place]:
        """The definition at HEAD, whatever the uncommitted work did to it."""
        head = self._repository.head()
        try:
            latest = self._latest(head, definition.file.path) if head else None
            found = (latest and self._in_version(definition, latest)) or (head and self._moved(definition, head, None))
        except (_Missing, GitError):
            self._gap, found = "missing", None
        return [found] if found else []

    def _earlier(self, place: _Place) -> list[_Place]:
        """The definition in each parent of the commit that has it."""
        version, definition = place
        before = (self._versions.get((commit, definition.file.path)) for commit in version.earlier)
        found = [each for earlier in before if earlier and (each := self._in_version(definition, earlier))]
        # A merge that took the definition as it was from one side has not moved it from the other.
        if len(found) == len(version.parents) or any(each.definition.tokens == definition.tokens for each in found):
            return found
        return found + [each for parent in version.parents if (each := self._moved(definition, parent, version.commit))]

    def _in_version(self, definition: Definition, version: Version) -> _Place | None:
        """The definition under the same name, in another version of the same file."""
        if version.blob is None:
            return None
        file = self._file(definition.file.path, version.blob)
        if file.source == definition.file.source or definition.is_untouched_in(file.source):
            return _Place(version, definition)
        found = by_name(definition, file)
        # A syntax error can hide a definition. Such a version is passed over.
        is_hidden = not found and _is_broken(file) and not _is_broken(definition.file)
        if is_hidden and definition.name.encode("utf-8", "replace") in file.words:
            return _Place(version, definition)
        return _Place(version, found) if found else None

    def _moved(self, definition: Definition, parent: str, commit: str | None) -> _Place | None:
        """The definition in a parent, where it had another name or was in another file."""
        path = definition.file.path
        changed = [each for each in replaced(self._repository, parent, commit) if _may_hold(each.path, path)]
        own = next((self._file(path, each.blob) for each in changed if each.path == path), None)
        if own and by_name(definition, own):
            return None
        rivals = unpaired(definition.file, own, definition)
        for files in self._suspects(definition, changed):
            gone = [old for each in files for old in self._removed(each, commit, definition)]
            if (found := origin_among(definition, gone, rivals)) and (latest := self._latest(parent, found.file.path)):
                return _Place(latest, found)
        return None

    def _suspects(self, definition: Definition, changed: list[Replaced]) -> Iterator[list[Replaced]]:
        """The files that it may have come from: one that was moved whole, and then those with most of its words."""
        path = definition.file.path
        name = path.rpartition("/")[2]
        changed = sorted(changed, key=lambda each: (each.after is not None, -_shared_folders(each.path, path)))
        yield [each for each in changed if not each.after and each.path.rpartition("/")[2] == name][:_MOST_PARSED]
        words = {*words_of(definition.tokens)} & definition.file.words
        own = [each for each in changed if each.path == path]
        others = {each.blob: each for each in changed[:_MOST_SEARCHED] if each.path != path}
        shares = {
            blob: len(words & File(others[blob].path, data).words)
            for blob, data in blobs(self._repository, others, PARSE_BYTES)
        }
        likely = sorted((blob for blob in shares if 3 * shares[blob] >= len(words)), key=lambda blob: -shares[blob])
        files = own + [others[blob] for blob in likely[:_MOST_PARSED]]
        self._read([blob for each in files for blob in (each.blob, each.after) if blob])
        yield files
        if len(shares) < len(others) and is_partial(self._repository):
            raise _Missing  # It may have come from one of those.

    def _removed(self, change: Replaced, commit: str | None, like: Definition) -> list[Definition]:
        after = None
        if change.after:
            after = self._file(change.path, change.after) if commit else self._worktree.readable(change.path)
        return unpaired(self._file(change.path, change.blob), after, like)

    def _latest(self, commit: str, path: str) -> Version | None:
        """The version of a file that a commit has."""
        if (commit, path) not in self._versions:
            found = versions(self._repository, commit, path)
            self._versions |= {(version.commit, path): version for version in found}
            self._unread = dict.fromkeys(version.blob for version in found if version.blob) | self._unread
            if found:
                self._versions[commit, path] = found[0]
        return self._versions.get((commit, path))

    def _file(self, path: str, blob: str) -> File:
        file = self._files.pop((path, blob), None)
        if file is None:
            if blob not in self._contents:
                self._read([blob, *list(self._unread)[: _READ_AHEAD * (blob in self._unread)]])
            if blob not in self._contents:
                raise _Missing
            file = File(path, self._contents[blob])
        self._files[path, blob] = file
        if len(self._files) > _KEPT_FILES:
            del self._files[next(iter(self._files))]
        return file

    def _read(self, wanted: list[str]) -> None:
        kept = dict(list(self._contents.items())[-2 * _READ_AHEAD :])
        self._contents = kept | dict(blobs(self._repository, dict.fromkeys(wanted), PARSE_BYTES))
        for blob in wanted:
            self._unread.pop(blob, None)


def _step(place: _Place, earlier: list[Definition]) -> Step | None:
    """What a commit did, given the definition in its parents. A merge counts only for code that no parent has."""
    (version, new), target = place, str(place.definition.target)
    if not earlier:
        return Step(version.commit, ["introduced"], target)
    if len(version.parents) > 1:
        known = {pair for old in earlier for pair in pairwise(old.tokens)}
        return None if known.issuperset(pairwise(new.tokens)) else Step(version.commit, ["edited"], target)
    old = earlier[0]
    is_moved = (old.file.path, old.parts[:-1]) != (new.file.path, new.parts[:-1])
    changes: dict[Change, bool] = {
        "edited": old is not new and new.is_edit_of(old),
        "renamed": old.parts[-1:] != new.parts[-1:],
        "moved": is_moved,
    }
    made = [change for change, happened in changes.items() if happened]
    return Step(version.commit, made, target, str(old.target) if old.target != new.target else None) if made else None


def _joined(one: Step | None, other: Step) -> Step:
    """The steps of two overloads in one commit."""
    return one._replace(changes=list(dict.fromkeys(one.changes + other.changes))) if one else other


def _newest_first(graph: dict[str, tuple[int, set[str]]]) -> Iterator[str]:
    """Commits by time, but never before one that descends from them. `graph` has their times and parents."""
    children = Counter(parent for _, parents in graph.values() for parent in parents)
    ready = sorted((-seconds, commit) for commit, (seconds, _) in graph.items() if not children[commit])
    while ready:
        yield (commit := heapq.heappop(ready)[1])
        for parent in graph[commit][1]:
            children[parent] -= 1
            if not children[parent] and parent in graph:
                heapq.heappush(ready, (-graph[parent][0], parent))


def _may_hold(other: str, path: str) -> bool:
    """Code is followed within one language."""
    return (language_of(other) or extension_of(other)) == (language_of(path) or extension_of(path))


def _shared_folders(one: str, other: str) -> int:
    return len(set(one.split("/")) & set(other.split("/")))


def _is_broken(file: File) -> bool:
    return file.outline is None or file.outline.broken
