"""Find the ancestors of a commit, newest first, and index those that are new."""

import time
from collections import deque
from collections.abc import Callable

from holdfast.git.log import Change, Logged, changes_of, log_page, shallow_commits
from holdfast.git.repository import Repository
from holdfast.index.commits import Ancestry, CommitIndex, Node

_FIRST_PAGE = 32
_LARGEST_PAGE = 4096
# A parent's rank is one less than its child's. This leaves room below each commit that a walk starts from.
_RANK_STEP = 1 << 24


def ancestry_of(
    index: CommitIndex, repository: Repository, sha: str, seconds: float | None, progress: Callable[[int], None]
) -> Ancestry:
    """The ancestry as far as it can be found in about that time. The next call goes on from there.

    The commits at which a shallow clone ends stay in the frontier, so that a deeper clone is read on from them.
    """
    kept, ends = index.ancestry(sha), shallow_commits(repository)
    if kept and ends.issuperset(kept.frontier):
        return kept
    deadline = None if seconds is None else time.monotonic() + seconds
    walk = _Walk(index, kept or Ancestry(b"", {sha: (index.last_id() + 1) * _RANK_STEP}))
    page, read = _FIRST_PAGE, 0
    while starts := {start: rank for start, rank in walk.advance().items() if start not in ends}:
        if not page:
            break
        started = time.monotonic()
        if not (added := _index_page(index, repository, starts, page, ends)):
            page = 0
            continue
        progress(read := read + added)
        page = _next_page(page, started, deadline)
    found = Ancestry(bytes(walk.marks), walk.frontier)
    index.keep(sha, found)
    return found


def _next_page(page: int, started: float, deadline: float | None) -> int:
    """A larger page, if at the pace of the last one it takes at most half of the time that is left."""
    now, larger = time.monotonic(), min(4 * page, _LARGEST_PAGE)
    if deadline is None:
        return larger
    fitting = int(page * (deadline - now) / max(now - started, 1e-6) / 2)
    return min(larger, fitting) if fitting >= _FIRST_PAGE else 0


def _index_page(index: CommitIndex, repository: Repository, starts: dict[str, int], count: int, ends: set[str]) -> int:
    """Index the newest commits from `starts` down, and return how many git gave."""
    from holdfast.history.messages import indexed, is_silent_merge

    logged = [commit for commit in log_page(repository, starts, count + len(ends)) if commit.sha not in ends]
    ranks = dict(starts)
    for commit in logged:
        below = ranks.setdefault(commit.sha, 0) - 1
        ranks |= {parent: min(below, ranks.get(parent, below)) for parent in commit.parents}
    known = index.ids([commit.sha for commit in logged])
    new = [commit for commit in logged if commit.sha not in known]
    changes = _changes(repository, [commit for commit in new if not is_silent_merge(commit)])
    index.add([indexed(commit, ranks[commit.sha], changes.get(commit.sha, [])) for commit in new])
    return len(logged)


def _changes(repository: Repository, commits: list[Logged]) -> dict[str, list[Change]]:
    """Comparing trees is the slowest step, so two git processes share a large page."""
    from holdfast.git.status import beside

    pairs = [(commit.sha, commit.parents) for commit in commits]
    half = max(len(pairs) // 2, _FIRST_PAGE)
    with beside(lambda: changes_of(repository, dict(pairs[half:]))) as older:
        return changes_of(repository, dict(pairs[:half])) | older()


class _Walk:
    """Each parent of a marked commit is marked too, or is in the frontier."""

    def __init__(self, index: CommitIndex, start: Ancestry) -> None:
        self._index = index
        self._tips = index.tips()
        self._nodes: dict[str, Node] = {}
        self.marks = bytearray(start.marks)
        self.frontier = start.frontier

    def advance(self) -> dict[str, int]:
        """Mark every indexed commit that the frontier leads to, and return the new frontier."""
        waiting, self.frontier = deque(self.frontier.items()), {}
        while waiting:
            sha, rank = waiting.popleft()
            if sha not in self._nodes:
                self._nodes.update((node.sha, node) for node in self._index.nodes_from(sha))
            if (node := self._nodes.get(sha)) is None:
                self.frontier[sha] = min(rank, self.frontier.get(sha, rank))
                continue
            if node.id >= len(self.marks):
                self.marks += bytes(node.id + 1 - len(self.marks))
            if self.marks[node.id]:
                continue
            if sha in self._tips and (kept := self._index.ancestry(sha)):
                self._tips.remove(sha)
                self._include(kept.marks)
                waiting += kept.frontier.items()
            else:
                self.marks[node.id] = node.mark
                waiting += ((parent, node.rank - 1) for parent in node.parents.split())
        return self.frontier

    def _include(self, marks: bytes) -> None:
        both = int.from_bytes(self.marks, "little") | int.from_bytes(marks, "little")
        self.marks = bytearray(both.to_bytes(max(len(self.marks), len(marks)), "little"))
