"""Reading the history of an anchor whose code, or what it uses, has changed, and weighing each change."""

from functools import partial

from holdfast.anchors.cache import Cache
from holdfast.anchors.current import code_of
from holdfast.anchors.findings import Reach
from holdfast.anchors.history import History, Shift, Watched
from holdfast.model.anchors import AnchorState, Target, parse_target
from holdfast.model.records import Anchor, Record
from holdfast.model.standing import Evidence, Judgement
from holdfast.standing import weighing
from holdfast.standing.claim import Claim
from holdfast.standing.notes import Note, notes_on
from holdfast.workspace import Workspace


class Examiner:
    """Examines anchors in one tree. Each commit is weighed once against a record, and the result is cached."""

    def __init__(self, workspace: Workspace, at: str | None, cache: Cache) -> None:
        self._workspace = workspace
        self._cache = cache
        self._history = History(partial(code_of, workspace), at, cache)
        self._notes: dict[str | None, list[Note]] = {}

    def examine(self, record: Record, anchor: Anchor, state: AnchorState, reach: Reach) -> Judgement | None:
        """The judgement on the changes since an anchor was pinned, or None when the old code cannot be had."""
        now = parse_target(state.now or state.target)
        found = self._history.base(anchor, now)
        if found is None:
            return None
        base, then, has_uses = found
        watched = [] if anchor.uses == reach.digest else _used(code_of(self._workspace, base).reach(then), reach)
        if state.state == "changed":
            watched.insert(0, Watched(tuple(dict.fromkeys((now, then))), 0))
        changes = self._history.shifts(base, watched) if watched else {}
        weighed = [self._weigh(record, commit, shifts) for commit, shifts in changes.items()]
        weighed.sort(key=lambda each: -each[0])
        doubts = [line for weight, lines in weighed if weight >= weighing.DOUBT for line in lines]
        if doubts:
            return Judgement("doubted", doubts)
        if not (has_uses or anchor.uses == reach.digest) or (state.state == "changed" and not weighed):
            return None
        return Judgement("touched", weighed[0][1][:1]) if weighed else Judgement("unchanged")

    def _weigh(self, record: Record, commit: str | None, shifts: list[Shift]) -> tuple[float, list[Evidence]]:
        key = ("weight", record.title, record.body, commit or "", repr(shifts))
        if commit and (known := self._cache.get(*key)):
            return known[0], [Evidence(*line) for line in known[1]]
        if commit not in self._notes:
            self._notes[commit] = notes_on(self._workspace.repository, commit)
        edits = [(shift, self._history.edit(shift)) for shift in shifts]
        claim = Claim(record.title, record.body, self._workspace.caches.stemmer)
        weight, evidence = weighing.weigh(claim, commit, edits, self._notes[commit])
        if commit:
            self._cache.put([weight, [[line.kind, line.text, line.commit, line.path] for line in evidence]], *key)
        return weight, evidence


def _used(then: Reach, now: Reach) -> list[Watched]:
    """What was or is used, less what is the same in both. A name that is in another file now has both places."""
    same = {hashed for _, hashed in then.uses.values()} & {hashed for _, hashed in now.uses.values()}
    differing: dict[Target, int] = {}
    for text, (distance, hashed) in (*now.uses.items(), *then.uses.items()):
        if hashed not in same:
            target = parse_target(text)
            differing[target] = min(distance, differing.get(target, distance))
    arrived = {target.symbol: target for target in differing if str(target) not in then.uses}
    watched = {target: Watched((target,), distance) for target, distance in differing.items()}
    for target, distance in differing.items():
        if str(target) not in now.uses and (new := arrived.get(target.symbol)):
            del watched[target]
            watched[new] = Watched((new, target), distance)
    return list(watched.values())
