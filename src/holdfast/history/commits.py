"""The history of one commit: which ancestors touched a file, through renames, and which of them were reverted."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from holdfast.index.commits import Commit, CommitIndex, Touch

# The kinds of commit: an ordinary one, a merge that describes its branch, and one that carries no weight.
CHANGE, MERGE, NOISE = "change", "merge", "noise"
_THIN = 100


class Revert(NamedTuple):
    """A commit, and the later one that undid it."""

    original: Commit
    revert: Commit

    @property
    def reason(self) -> str:
        """The revert's message, less a subject that only names the original."""
        rest = self.revert.subject.replace(self.original.subject, "").lower().replace("revert", "")
        return f"{self.revert.subject * any(map(str.isalpha, rest))}\n{self.revert.body}".strip()


class History:
    """The indexed ancestors of `sha`, itself included. Nothing that it gives comes from any other commit.

    `complete` is false while older commits wait to be indexed. Messages are masked, but only `Disclosure` knows
    which of them an actor may see.
    """

    def __init__(self, index: CommitIndex, sha: str, marks: bytes, *, complete: bool) -> None:
        self.index = index
        self.sha = sha
        self.complete = complete
        self.marks = marks.ljust(index.last_id() + 1, b"\0")
        self._moves: dict[str, list[Touch]] = {}

    def __len__(self) -> int:
        return len(self.marks) - self.marks.count(0)

    def __contains__(self, id: int) -> bool:
        return id < len(self.marks) and self.marks[id] > 0

    @cached_property
    def weighty(self) -> int:
        """How many of the commits carry weight."""
        return len(self) - self.marks.count(1)

    @property
    def is_thin(self) -> bool:
        """Whether there are so few that a word's rarity says little, and that the log is soon read."""
        return self.weighty < _THIN

    def latest(self, count: int) -> list[int]:
        """The row ids of the newest ordinary commits."""
        return list(islice(filter(self.__contains__, self.index.newest(CHANGE)), count))

    def commits(self, ids: Iterable[int]) -> list[Commit]:
        """The ancestors with these row ids, newest first."""
        found = self.index.commits(id for id in ids if id in self).values()
        return sorted(found, key=lambda commit: commit.order, reverse=True)

    def find(self, shas: Iterable[str]) -> dict[str, Commit]:
        """Those of the commits that are indexed ancestors, by their full ids."""
        return {commit.sha: commit for commit in self.commits(self.index.ids(list(shas)).values())}

    def touches(self, path: str) -> list[Touch]:
        """Every change to the file that now has this name, under any name, newest first. Merges are left out."""
        found = self._own(self.index.touches_at(self.names(path)))
        return sorted((touch for touch in found if self.name_now(touch) == path), reverse=True)

    def names(self, path: str) -> set[str]:
        """The names that a file may have had. Some may have been other files' too."""
        names, waiting = {path}, [path]
        while waiting:
            earlier = {move.source for move in self._moves_of(waiting.pop()) if move.source} - names
            names |= earlier
            waiting += earlier
        return names

    def touching(self, path: str) -> list[Commit]:
        """The commits that changed a file, through renames, newest first, less those that carry no weight."""
        return self.commits(touch.id for touch in self.touches(path) if touch.kind == CHANGE)

    def files(self, ids: Iterable[int]) -> dict[int, list[str]]:
        """The files that each commit changed, by their latest names. Some may have been deleted since."""
        found: dict[int, list[str]] = {id: [] for id in ids if id in self}
        for touch in self.index.touches_of(found):
            if (name := self.name_now(touch)) not in found[touch.id]:
                found[touch.id].append(name)
        return found

    def name_now(self, touch: Touch) -> str:
        """The latest name of the file that a change was made to."""
        path, order, followed = touch.path, touch.order, set()
        while moves := self._moves_of(path):
            before = [move for move in moves if move.order <= order]
            # A change to a name that was given up already was made on a branch that had not seen the rename.
            ahead = [*before[-1:], *moves[len(before) :]]
            rename = next((move for move in ahead if move.source == path and move not in followed), None)
            if rename is None:
                break
            followed.add(rename)
            path, order = rename.path, max(order, rename.order)
        return path

    def reverts(self, path: str) -> list[Revert]:
        """The reverts of changes to a file that have not been reverted in turn, newest first."""
        names = self.names(path)
        undone = self._undone(self.index.reverts_at(names))
        touches = self._own(self.index.touches_at(names, among={*undone, *undone.values()}))
        touched = {touch.id for touch in touches if self.name_now(touch) == path}
        pairs = [(old, new) for old, new in undone.items() if old in touched and new in touched]
        commits = self.index.commits(id for pair in pairs for id in pair)
        found = (Revert(commits[old], commits[new]) for old, new in pairs if commits[old].kind != NOISE)
        return sorted(found, key=lambda pair: pair.revert.order, reverse=True)

    @cached_property
    def reverted_by(self) -> dict[int, int]:
        """The row id of each change that stands reverted, with that of its revert."""
        return self._undone(self.index.reverts())

    def _undone(self, rows: list[tuple[int, str, str]]) -> dict[int, int]:
        named = [row for row in rows if row[0] in self]
        reverts = self.index.commits({row[0] for row in named})
        undid: dict[int, list[int]] = {}
        found: dict[int, int] = {}
        for id, sha, subject in sorted(named, key=lambda row: reverts[row[0]].order):
            if (target := self._target(reverts[id], sha, subject)) is None:
                continue
            # To revert a revert brings back what that undid, and to revert that in turn undoes it again.
            for original in undid.get(target, [target]):
                undid.setdefault(id, []).append(original)
                if target in undid and found.get(original) == target:
                    del found[original]
                else:
                    found[original] = id
        return found

    def _target(self, revert: Commit, sha: str, subject: str) -> int | None:
        """The ancestor that a revert names by id, or else the last one with that subject and a file in common."""
        if named := [id for id in self.index.named(sha, "") if id in self]:
            return named[0]
        earlier = [one.id for one in self.commits(self.index.named("", subject)) if one.order < revert.order]
        files = self.files([revert.id, *earlier]) if earlier else {}
        return next((id for id in earlier if set(files[id]) & set(files[revert.id])), None)

    def _moves_of(self, path: str) -> list[Touch]:
        """The changes that gave a file this name or took it away, oldest first."""
        if path not in self._moves:
            self._moves[path] = sorted(self._own([*self.index.arrivals(path), *self.index.departures(path)]))
        return self._moves[path]

    def _own(self, touches: Iterable[Touch]) -> list[Touch]:
        """A merge only repeats what the commits of its branch did."""
        return [touch for touch in touches if touch.id in self and touch.kind != MERGE]
