"""Reading the history of an anchor whose code, or what it uses, has changed, and weighing each change."""

from functools import partial

from holdfast.anchors.cache import Cache
from holdfast.anchors.current import code_of
from holdfast.anchors.file import File
from holdfast.anchors.findings import Reach
from holdfast.anchors.fingerprint import witness_in
from holdfast.anchors.history import History, Shift, Watched
from holdfast.formats.access import read_access
from holdfast.formats.front_matter import read_front_matter
from holdfast.model.anchors import AnchorState, Target, parse_target
from holdfast.model.documents import may_state_access
from holdfast.model.records import Anchor, Record
from holdfast.model.standing import Evidence, Judgement
from holdfast.standing import weighing
from holdfast.standing.claim import Claim, Stems
from holdfast.standing.notes import Note, notes_on
from holdfast.standing.telling import of_note_on_file
from holdfast.workspace import Workspace


class Examiner:
    """Examines anchors in one tree. Each commit is weighed once against a record, and the result is cached."""

    def __init__(self, workspace: Workspace, at: str | None, cache: Cache) -> None:
        self._workspace = workspace
        self._cache = cache
        self.history = History(partial(code_of, workspace), at, cache)
        self._tree = code_of(workspace, at).tree
        self._head = at or workspace.repository.head() or ""
        self._stems = Stems(workspace.caches.stemmer)
        self._notes: dict[str | None, list[Note]] = {}

    def examine(self, record: Record, anchor: Anchor, state: AnchorState, reach: Reach) -> Judgement | None:
        """The judgement on the changes since an anchor was pinned, or None when the old code cannot be had."""
        now = parse_target(state.now or state.target)
        found = self.history.base(anchor, now)
        if found is None:
            return None
        base, then, has_uses = found
        used = reach if reach.is_as(anchor.uses) else code_of(self._workspace, base).reach(then)
        watched = _used(used, reach)
        if state.state == "changed":
            watched.insert(0, Watched(tuple(dict.fromkeys((now, then))), 0))
        changes = self.history.shifts(base, watched) if watched else {}
        weighed = [self._weigh(record, commit, each) for commit, each in changes.items() if _is_in_use(each, reach)]
        weighed.sort(key=lambda each: -each[0])
        if doubts := [lines for weight, lines in weighed if weight >= weighing.DOUBT]:
            return Judgement("doubted", doubts[0] + [lines[0] for lines in doubts[1:]])
        if not (has_uses or reach.is_as(anchor.uses)) or (state.state == "changed" and not weighed):
            return None
        # Uncommitted work is always among the evidence, so that it is weighed again when it has a message.
        telling = [lines[0] for rank, (_, lines) in enumerate(weighed) if rank == 0 or not lines[0].commit]
        return Judgement("touched", telling) if weighed else _redirected(used, reach, now)

    def examine_file(self, record: Record, anchor: Anchor, now: Target) -> Judgement:
        """The commit to the anchor's file whose notes are nearest the claim, though it may have left the anchor alone.

        A claim can be undone by a caller, or by a sibling that sets a field. The search goes on from the last HEAD.
        """
        key = ("remarks", record.title, record.body, repr(anchor), now.path)
        start, weight, lines = self._cache.get(*key) or (None, 0.0, [])
        evidence = [Evidence(**line) for line in lines]
        if start is None or not self.history.follows(start):
            base = self.history.base(anchor, now)
            start, weight, evidence = base.commit if base else None, 0.0, []
        claim = Claim(record.title, record.body, self._stems)
        for commit, shift in (self.history.of_file(start, now.path) if start else {}).items():
            notes = self._notes_on(commit)
            said = weighing.points(weighing.signals(claim, commit, [], notes))
            note = weighing.nearest_note(claim, notes) if said >= max(weight, weighing.NOTICE) else None
            if note and self._is_new_code(anchor, shift, closely=said >= weighing.DOUBT):
                weight, evidence = said, [of_note_on_file(note, now.path)]
        if start and start != self._head:
            self._cache.put([self._head, weight, [line.values() for line in evidence]], *key)
        return Judgement("doubted" if weight >= weighing.DOUBT else "touched" if evidence else "unchanged", evidence)

    def _is_new_code(self, anchor: Anchor, shift: Shift, *, closely: bool) -> bool:
        """Whether an edit is not the one that the record was written with; and, `closely`, is more than cosmetic."""
        file = self.history.file(shift.after) if shift.after else None
        if file is None or file.witness(anchor.target) == witness_in(anchor.fingerprint or ""):
            return False
        edit = self.history.edit(shift) if closely else None
        return edit is None or bool(edit.hunks)

    def _weigh(self, record: Record, commit: str | None, shifts: list[Shift]) -> tuple[float, list[Evidence]]:
        key = ("points", record.title, record.body, commit or "", repr(shifts))
        if commit and (known := self._cache.get(*key)):
            return known[0], [Evidence(**line) for line in known[1]]
        edits = [(shift, None if self._is_withheld(shift) else self.history.edit(shift)) for shift in shifts]
        claim = Claim(record.title, record.body, self._stems)
        weight, evidence = weighing.weigh(claim, commit, edits, self._notes_on(commit))
        if commit:
            self._cache.put([weight, [line.values() for line in evidence]], *key)
        return weight, evidence

    def _is_withheld(self, shift: Shift) -> bool:
        """Whether it is in a document that is, or was, for people only. Agents are shown the evidence."""
        sides = [side for side in (shift.before, shift.after) if side and may_state_access(side.target.path)]
        return any(is_human_only(self.history.file(side)) or not self._may_quote(side.target.path) for side in sides)

    def _may_quote(self, path: str) -> bool:
        """False for a human-only document, and for the store, where a record's file may be named like a changelog."""
        if path.startswith(self._workspace.settings.memory.dir.rstrip("/") + "/"):
            return False
        if not may_state_access(path):
            return True
        return not is_human_only(self._tree.readable(path))

    def _notes_on(self, commit: str | None) -> list[Note]:
        if commit not in self._notes:
            notes = notes_on(self._workspace.repository, commit)
            self._notes[commit] = [note for note in notes if note.path is None or self._may_quote(note.path)]
            self._stems.of(note.text for note in self._notes[commit])  # One query stems them all.
        return self._notes[commit]


def _is_in_use(shifts: list[Shift], reach: Reach) -> bool:
    """Whether a commit did more than edit helpers that the code has stopped using."""
    return any(not shift.distance or not shift.after or str(shift.after.target) in reach.uses for shift in shifts)


def _redirected(then: Reach, now: Reach, place: Target) -> Judgement:
    """The judgement when no code was edited, but a name may lead elsewhere, as after a change to an import."""
    kept = {hashed for _, hashed in now.uses.values()}
    lost = sorted((distance, name) for name, (distance, hashed) in then.uses.items() if hashed not in kept)
    if not lost:
        return Judgement("unchanged")
    distance, name = lost[0]
    is_constant = distance == 1 and (parse_target(name).symbol or "").isupper()
    line = Evidence("code", f"`{place}` no longer uses `{name}`", path=place.path)
    return Judgement("doubted" if is_constant else "touched", [line])


def is_human_only(file: File | None) -> bool:
    """Whether a document's front matter keeps it from agents."""
    return file is not None and read_access(read_front_matter(file.source.decode("utf-8", "replace")))[0] == "human"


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
