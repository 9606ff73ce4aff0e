"""Standing without a proof: what the changes to a record's code, and to what that code uses, mean for its claim."""

import time
from functools import cached_property
from typing import TYPE_CHECKING

from holdfast.anchors.cache import Cache
from holdfast.anchors.current import ELSEWHERE, code_of
from holdfast.anchors.fingerprint import FOLDER
from holdfast.model.anchors import AnchorState, Freshness, parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Anchor, Record
from holdfast.model.standing import Evidence, Judgement, worst_of
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.standing.examining import Examiner

UNCHANGED = Judgement("unchanged")

# Even a hook has this many seconds to see whether a file that changed matters to a record.
_LEAST_PATIENCE = 0.1
_MOST_EVIDENCE = 5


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
        return Judgement(worst.standing, list(dict.fromkeys(telling))[:_MOST_EVIDENCE])

    def _of_anchor(self, record: Record, anchor: Anchor, state: AnchorState) -> Judgement | None:
        """One anchor's bearing on a record. None when its code is as it was, and its uses could not be read in time."""
        place = parse_target(state.now or state.target)
        if state.state in ("gone", "unknown"):
            kind = "gone" if state.state == "gone" else "unexamined"
            return Judgement("doubted", [Evidence(kind, state.line(), path=place.path)])
        if anchor.fingerprint in (None, FOLDER):
            return UNCHANGED
        started = time.monotonic()
        try:
            return self._of_code(record, anchor, state)
        except (HoldfastError, OSError) as error:
            return _unexamined(state, error.message if isinstance(error, HoldfastError) else str(error))
        finally:
            self._spent += time.monotonic() - started

    def _of_code(self, record: Record, anchor: Anchor, state: AnchorState) -> Judgement | None:
        code, patience = code_of(self._workspace, self._at), self._patience
        place, is_same = parse_target(state.now or state.target), state.state != "changed"
        reach = code.known_reach(place)
        if reach is None and (patience is None or self._spent < max(patience, _LEAST_PATIENCE)):
            reach = code.reach(place)
        if reach is None:
            return None if is_same else _unexamined(state, "`holdfast check` will examine the change")
        if is_same and anchor.uses == reach.digest:
            return UNCHANGED
        key = (
            "judgement",
            record.title,
            record.body,
            repr(anchor),
            str(place),
            reach.files.get(place.path, ""),
            reach.digest,
        )
        # What rests on uncommitted work, or on what the clone lacks, holds until HEAD moves or a command looks again.
        known, head = self._cache.get(*key), self._at or self._workspace.repository.head() or ""
        if known and (known["head"] is None or (patience is not None and known["head"] == head)):
            return Judgement(known["standing"], [Evidence(*line) for line in known["evidence"]])
        if patience is not None and self._spent >= patience:
            if is_same and anchor.uses is None:
                return None
            return _unexamined(state, "`holdfast check` will examine the change")
        judgement = self._examiner.examine(record, anchor, state, reach)
        if judgement is None:
            is_known = not is_same or anchor.uses is not None
            judgement = _unexamined(state, "no commit in this clone has the code as it was") if is_known else UNCHANGED
        is_settled = all(line.commit for line in judgement.evidence) and bool(judgement.evidence or not anchor.uses)
        evidence = [[line.kind, line.text, line.commit, line.path] for line in judgement.evidence]
        entry = {"standing": judgement.standing, "evidence": evidence, "head": None if is_settled else head}
        self._cache.put(entry, *key)
        return judgement

    @cached_property
    def _examiner(self) -> "Examiner":
        from holdfast.standing.examining import Examiner

        return Examiner(self._workspace, self._at, self._cache)


def _unexamined(state: AnchorState, why: str) -> Judgement:
    """The judgement on a change that cannot be weighed."""
    what = state.line() if state.state == "changed" else f"what `{state.now or state.target}` uses may have changed"
    path = parse_target(state.now or state.target).path
    return Judgement("doubted", [Evidence("unexamined", f"{what}; {why}", path=path)])
