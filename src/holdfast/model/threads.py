"""A thread's state, derived from its sessions. Omitting something never drops it."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from holdfast.model.sessions import Decision, OpenLoop, Session
from holdfast.model.shape import Shape
from holdfast.model.text import folded

_Item = TypeVar("_Item", Decision, OpenLoop)


class Seat(Shape):
    """The author of a wrap, and the branch or worktree that it was made on."""

    author: str
    branch: str | None
    worktree: str | None = None


class ThreadState(Shape):
    """One piece of work as its last wrap left it. Parallel wraps give it several heads and authors."""

    id: str
    goal: str
    summary: str
    constraints: list[str]
    decisions: list[Decision]
    open_loops: list[OpenLoop]
    next_actions: list[str]
    done: bool
    wraps: int
    latest_session_id: str
    source_head_sha: str | None
    created_at: str
    recorded_at: str
    author: str
    branch: str | None
    heads: list[str]
    seats: list[Seat]


def derive_threads(sessions: Iterable[Session]) -> list[ThreadState]:
    """Every thread's state, the most recently wrapped first. The order of the sessions does not matter."""
    by_thread: dict[str, list[Session]] = {}
    for session in sessions:
        by_thread.setdefault(session.thread, []).append(session)
    return latest_first(state for each in by_thread.values() if (state := _derive(in_order(each))))


def latest_first(threads: Iterable[ThreadState]) -> list[ThreadState]:
    """The threads, the most recently wrapped first."""
    return sorted(threads, key=lambda thread: (thread.recorded_at, thread.latest_session_id), reverse=True)


def continued(thread: ThreadState | None, session: Session) -> ThreadState:
    """A thread after one more wrap, whose parents are its heads."""
    return _folded(thread, [session], [session.session_id], [session])


def in_order(sessions: Iterable[Session]) -> list[Session]:
    """Sessions sorted by parents, then recording time, then id, so that a wrong clock cannot put a child first."""
    by_id = {session.session_id: session for session in sessions}
    waiting = {name: {parent for parent in each.parents if parent in by_id} for name, each in by_id.items()}
    children: dict[str, list[str]] = {}
    for name, parents in waiting.items():
        for parent in parents:
            children.setdefault(parent, []).append(name)
    ready = sorted((by_id[name].recorded_at, name) for name, parents in waiting.items() if not parents)
    ordered = []
    while ready:
        name = heapq.heappop(ready)[1]
        ordered.append(by_id.pop(name))
        for child in children.get(name, ()):
            waiting[child].discard(name)
            if not waiting[child]:
                heapq.heappush(ready, (by_id[child].recorded_at, child))
    # Only edited files can name each other as parents. They still count.
    return ordered + sorted(by_id.values(), key=lambda session: (session.recorded_at, session.session_id))


def undone(ordered: list[Session]) -> set[str]:
    """The ids of the sessions that are undone. An undo that was itself undone has no effect."""
    found: set[str] = set()
    for session in reversed(ordered):
        if session.undoes and session.session_id not in found:
            found.add(session.undoes)
    return found


def _derive(ordered: list[Session]) -> ThreadState | None:
    taken_back = undone(ordered)
    standing = [session for session in ordered if session.session_id not in taken_back and not session.undoes]
    if not standing:
        return None
    parents = {parent for session in ordered for parent in session.parents}
    heads = [session.session_id for session in ordered if session.session_id not in parents]
    return _folded(None, standing, heads, [each for each in standing if each.session_id not in parents])


def _folded(start: ThreadState | None, sessions: list[Session], heads: list[str], tips: list[Session]) -> ThreadState:
    constraints = {folded(text): text for text in (start.constraints if start else ())}
    decisions = _Register[Decision](start.decisions if start else [])
    loops = _Register[OpenLoop](start.open_loops if start else [])
    for session in sessions:
        for text in session.drop_constraints:
            constraints.pop(folded(text), None)
        for text in session.constraints:
            constraints.setdefault(folded(text), text)
        for decision, _ in decisions.matched(session.decisions):
            decisions.put(decision)
        _apply_loops(loops, session)
    last = sessions[-1]
    return ThreadState(
        id=last.thread,
        goal=last.goal,
        summary=last.summary,
        constraints=list(constraints.values()),
        decisions=list(decisions.items.values()),
        open_loops=list(loops.items.values()),
        next_actions=list(dict.fromkeys(last.next_actions)),
        done=last.done,
        wraps=len(sessions) + (start.wraps if start else 0),
        latest_session_id=last.session_id,
        source_head_sha=last.source_head_sha,
        created_at=last.created_at,
        recorded_at=last.recorded_at,
        author=last.author,
        branch=last.branch,
        heads=heads,
        seats=list(dict.fromkeys(Seat(each.author, each.branch, each.worktree) for each in (*tips, last))),
    )


def _apply_loops(loops: _Register[OpenLoop], session: Session) -> None:
    # Closings first, so that a wrap can close a loop and open another with the same title.
    for loop in session.open_loops:
        if loop.status == "closed":
            for name in [loop.id] if loop.id in loops.items else loops.titled(loop.title):
                loops.remove(name)
    for loop, earlier in loops.matched([loop for loop in session.open_loops if loop.status != "closed"]):
        still_blocked = earlier.blocking_conditions if earlier and loop.status == "blocked" else []
        loops.put(
            loop.replace(
                blocking_conditions=loop.blocking_conditions or still_blocked,
                related_files=loop.related_files or (earlier.related_files if earlier else []),
                source_session_id=loop.source_session_id or session.session_id,
            )
        )


class _Register(Generic[_Item]):
    """Loops or decisions by id and by title, in the order that they first came."""

    def __init__(self, items: list[_Item]) -> None:
        self.items: dict[str | None, _Item] = {}
        self._titles: dict[str, dict[str | None, None]] = {}
        for item in items:
            self.put(item)

    def titled(self, title: str) -> list[str | None]:
        return list(self._titles.get(folded(title), ()))

    def put(self, item: _Item) -> None:
        if earlier := self.items.get(item.id):
            del self._titles[folded(earlier.title)][item.id]
        self.items[item.id] = item
        self._titles.setdefault(folded(item.title), {})[item.id] = None

    def remove(self, name: str | None) -> None:
        del self._titles[folded(self.items.pop(name).title)][name]

    def matched(self, wrapped: list[_Item]) -> Iterator[tuple[_Item, _Item | None]]:
        """Each item of one wrap with the earlier one that it restates, if any, and under the id that they share.

        A title identifies an item unless the caller has given both their own ids.
        """
        claimed = {item.id for item in wrapped}
        for item in wrapped:
            namesakes = (self.items[name] for name in self._titles.get(folded(item.title), ()) if name not in claimed)
            earlier = self.items.get(item.id) or next(namesakes, None)
            if earlier is None or earlier.id == item.id:
                yield item, earlier
            elif item.id == item.default_id():
                claimed.add(earlier.id)
                yield item.replace(id=earlier.id), earlier
            elif earlier.id == earlier.default_id():
                self.remove(earlier.id)
                yield item, earlier
            else:
                yield item, None
