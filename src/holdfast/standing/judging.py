"""Standing without a proof: what the changes to a record's code, and to what that code uses, mean for its claim."""

import time
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from holdfast.anchors.cache import Cache
from holdfast.anchors.current import ELSEWHERE, code_of
from holdfast.anchors.findings import BOTH_DIFFER, SIGNATURE_DIFFERS, WITHIN_FILE
from holdfast.anchors.fingerprint import FOLDER, witness_in
from holdfast.model.anchors import AnchorState, Freshness, Target, freshness_of, parse_target
from holdfast.model.documents import may_state_access
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Anchor, Record
from holdfast.model.standing import BEST_TO_WORST, Evidence, Judgement, worst_of
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.standing.examining import Examiner

UNCHANGED = Judgement("unchanged")

# Even a hook has this many seconds to see whether a file that changed matters to a record.
_LEAST_PATIENCE = 0.1
_MOST_EVIDENCE = 5
_LATER = "`holdfast check` will examine the change"


class Judge:
    """Judges records in the worktree or at a commit. A judgement is cached by the content that it rests on.

    `patience` limits the seconds spent on what is not cached. With 0, history is not read.
    """

    def __init__(self, workspace: Workspace, at: str | None = None, patience: float | None = None) -> None:
        self._workspace = workspace
        self._at = at
        self._patience = patience
        self._cache = Cache(workspace.cache_dir / "anchors")
        self._spent = 0.0

    def judge(self, record: Record, found: Freshness) -> Judgement | None:
        """A record's standing by its anchors, whose states are `found`. None when there is nothing to judge by."""
        pairs = zip(record.anchors, found.anchors, strict=True)
        each = [self._of_anchor(record, anchor, state) for anchor, state in pairs if state.detail != ELSEWHERE]
        worst = worst_of(filter(None, each))
        if worst is None or (worst.standing == "unchanged" and None in each):
            return None
        telling = [line for one in each if one and one.standing == worst.standing for line in one.evidence]
        return Judgement(worst.standing, list(dict.fromkeys(map(self._quotable, telling)))[:_MOST_EVIDENCE])

    def _quotable(self, line: Evidence) -> Evidence:
        """A cached line may quote a document that has been made human-only since."""
        if line.path and line.kind not in ("gone", "unexamined") and may_state_access(line.path):
            from holdfast.standing.examining import is_human_only

            if is_human_only(code_of(self._workspace).tree.readable(line.path)):
                return line.replace(text=f"`{line.path}`, which is for people only, changed")
        return line

    def in_full(self, record: Record, found: Freshness) -> Freshness:
        """The freshness, saying also where a body changed along with its signature. A fingerprint can miss that."""
        states = [
            state.replace(detail=detail.replace(SIGNATURE_DIFFERS, BOTH_DIFFER))
            if (detail := state.detail or "").startswith(SIGNATURE_DIFFERS) and self._has_new_body(anchor, state)
            else state
            for anchor, state in zip(record.anchors, found.anchors, strict=True)
        ]
        return found if states == found.anchors else freshness_of(states, record.id)

    def _has_new_body(self, anchor: Anchor, state: AnchorState) -> bool:
        with suppress(HoldfastError, OSError):
            return self._has_time() and self._examiner.history.has_new_body(anchor, parse_target(state.target))
        return False

    def _of_anchor(self, record: Record, anchor: Anchor, state: AnchorState) -> Judgement | None:
        """One anchor's bearing on a record. None when its code is as it was, and its uses could not be read in time."""
        place = parse_target(state.now or state.target)
        if state.state in ("gone", "unknown"):
            kind = "gone" if state.state == "gone" else "unexamined"
            return Judgement("doubted", [Evidence(kind, state.line(), path=place.path)])
        if anchor.fingerprint in (None, FOLDER):
            return UNCHANGED
        is_same_file = self._is_same_file(anchor, place)
        if is_same_file and (anchor.uses or "").endswith(WITHIN_FILE):
            return UNCHANGED
        started = time.monotonic()
        try:
            judgement = self._of_code(record, anchor, state)
            is_open = judgement and judgement.standing != "doubted" and not (is_same_file or place.is_whole)
            if judgement and is_open and (nearby := self._of_file(record, anchor, place)):
                judgement = max(judgement, nearby, key=lambda each: BEST_TO_WORST.index(each.standing))
        except (HoldfastError, OSError) as error:
            judgement = _unexamined(state, error.message if isinstance(error, HoldfastError) else str(error))
        self._spent += time.monotonic() - started
        return judgement

    def _of_code(self, record: Record, anchor: Anchor, state: AnchorState) -> Judgement | None:
        """The judgement by the anchored code and what it uses."""
        code, is_same = code_of(self._workspace, self._at), state.state != "changed"
        place = parse_target(state.now or state.target)
        reach = code.known_reach(place) or (code.reach(place) if self._has_time(_LEAST_PATIENCE) else None)
        if reach is None:
            return None if is_same else _unexamined(state, _LATER)
        if is_same and reach.is_as(anchor.uses):
            return UNCHANGED
        key = ("code", record.title, record.body, repr(anchor), str(place), reach.own, reach.digest)
        if known := self._known(key):
            return known
        if not self._has_time():
            return None if is_same and anchor.uses is None else _unexamined(state, _LATER)
        judgement = self._examiner.examine(record, anchor, state, reach)
        # What rests on uncommitted work, or on what the clone lacks, may be different next time.
        repository = self._workspace.repository
        is_guess = anchor.uses is None and (repository.is_shallow or repository.is_partial)
        is_settled = judgement is not None and not is_guess and all(line.commit for line in judgement.evidence)
        if judgement is None:
            differs = not is_same or anchor.uses is not None
            judgement = _unexamined(state, "no commit in this clone has the code as it was") if differs else UNCHANGED
        return self._keep(judgement, key, is_settled=is_settled)

    def _of_file(self, record: Record, anchor: Anchor, place: Target) -> Judgement | None:
        """The judgement by what was said of changes elsewhere in the anchor's file."""
        key = ("file", record.title, record.body, repr(anchor), place.path)
        if (known := self._known(key)) or not self._has_time():
            return known
        return self._keep(self._examiner.examine_file(record, anchor, place), key, is_settled=False)

    def _is_same_file(self, anchor: Anchor, place: Target) -> bool:
        file = code_of(self._workspace, self._at).tree.readable(place.path)
        return file is not None and file.witness(str(place)) == witness_in(anchor.fingerprint or "")

    def _known(self, key: tuple[str, ...]) -> Judgement | None:
        """A cached judgement. One that is not settled holds until HEAD moves, and only for a reader in a hurry."""
        standing, lines, head = self._cache.get("judgement", *key) or (None, [], None)
        if standing and (head is None or (self._patience is not None and head == self._head)):
            return Judgement(standing, [Evidence(**line) for line in lines])
        return None

    def _keep(self, judgement: Judgement, key: tuple[str, ...], *, is_settled: bool) -> Judgement:
        lines = [line.values() for line in judgement.evidence]
        self._cache.put([judgement.standing, lines, None if is_settled else self._head], "judgement", *key)
        return judgement

    def _has_time(self, least: float = 0.0) -> bool:
        return self._patience is None or self._spent < max(self._patience, least)

    @cached_property
    def _head(self) -> str:
        return self._at or self._workspace.repository.head() or ""

    @cached_property
    def _examiner(self) -> "Examiner":
        from holdfast.standing.examining import Examiner

        return Examiner(self._workspace, self._at, self._cache)


def _unexamined(state: AnchorState, why: str) -> Judgement:
    """The judgement on a change that cannot be weighed."""
    what = state.line() if state.state == "changed" else f"what `{state.now or state.target}` uses may have changed"
    path = parse_target(state.now or state.target).path
    return Judgement("doubted", [Evidence("unexamined", f"{what}; {why}", path=path)])
