"""RAGit's sessions as threads. There each wrap replaced the whole state; here omitting something never drops it."""

import re
from contextlib import suppress
from typing import Any

from holdfast.formats.payload import load_json
from holdfast.interop.import_batch import Omissions, invalid
from holdfast.model.errors import HoldfastError
from holdfast.model.promotion import PromotionCandidate, sectioned
from holdfast.model.records import Kind, derived_id
from holdfast.model.sessions import Decision, OpenLoop, Session
from holdfast.model.shape import Shape, json_key
from holdfast.model.text import folded
from holdfast.model.times import just_after, parse_time
from holdfast.model.validation import parse

LESSON_KINDS: dict[str, Kind] = {"constraint": "fact", "feedback": "procedure", "failure": "fact", "insight": "fact"}

_ITEMS: dict[str, type[Shape]] = {
    "decisions": Decision,
    "openLoops": OpenLoop,
    "promotionCandidates": PromotionCandidate,
}


class Wrap(Shape):
    """A session's file, or `current.json`."""

    origin: str
    session_id: str
    goal: str
    summary: str
    created_at: str
    constraints: list[str] = []
    decisions: list[Decision] = []
    open_loops: list[OpenLoop] = []
    next_actions: list[str] = []
    promotion_candidates: list[PromotionCandidate] = []
    source_head_sha: str | None = None

    @property
    def unfinished(self) -> list[OpenLoop]:
        return [loop.replace(source_session_id=None) for loop in self.open_loops if loop.status != "closed"]

    def state(self) -> tuple[object, ...]:
        """The working state that RAGit's `recall` returned after this wrap."""
        return self.goal, self.summary, self.constraints, self.decisions, self.unfinished, self.next_actions


def read_wrap(data: bytes, origin: str, omissions: Omissions) -> Wrap:
    """The wrap in a file. Unknown keys are ignored, and listed as skipped."""
    given = load_json(data, "it")
    if not isinstance(given, dict):
        raise invalid("it is not a RAGit session")
    name = given.pop("latestSessionId", None) or given.get("sessionId") or origin.rpartition("/")[2][:-5]
    moment = _moment(given.pop("updatedAt", None) or given.get("createdAt"), name)
    unknown: set[str] = set()
    fields = _known(given, Wrap, "", unknown) | {"origin": "-", "sessionId": name, "createdAt": moment}
    for key, shape in _ITEMS.items():
        if isinstance(fields.get(key), list):
            items = map(_lesson_as_record, fields[key]) if key == "promotionCandidates" else fields[key]
            fields[key] = [_known(item, shape, f"{key}.", unknown) for item in items]
    wrap = parse(Wrap, fields)
    wrap = wrap.replace(
        origin=origin,
        decisions=[each.completed(f"decisions[{at}]") for at, each in enumerate(wrap.decisions)],
        open_loops=[each.completed(f"openLoops[{at}]") for at, each in enumerate(wrap.open_loops)],
    )
    if unknown:
        omissions.partly(origin, f"Holdfast does not know its {', '.join(sorted(unknown))}")
    return wrap


def _lesson_as_record(candidate: Any) -> Any:
    """A candidate of a kind that only RAGit has, as the nearest of ours, with its own as a tag."""
    if not isinstance(candidate, dict) or (kind := str(candidate.get("kind"))) not in LESSON_KINDS:
        return candidate
    tags, details, summary = candidate.get("tags"), candidate.get("details"), candidate.get("summary")
    if isinstance(details, list) and isinstance(summary, str):
        candidate = candidate | {"summary": sectioned(summary, {"Details": list(map(str, details))}), "details": None}
    return candidate | {"kind": LESSON_KINDS[kind], "tags": [*(tags if isinstance(tags, list) else ()), kind]}


def with_current(wraps: list[Wrap], current: Wrap) -> list[Wrap]:
    """The wraps, ending with what RAGit would have resumed. `current.json` counts only if no session says the same."""
    same = next((wrap for wrap in reversed(wraps) if wrap.state() == current.state()), None)
    if same is None and any(wrap.session_id == current.session_id for wrap in wraps):
        current = current.replace(session_id=f"{current.session_id[:60]}-{derived_id(repr(current.state()))}")
    return [*(wrap for wrap in wraps if wrap is not same), same or current]


def as_sessions(wraps: list[Wrap]) -> list[tuple[str, Session]]:
    """A thread for each goal. An earlier goal's thread is ended, unless it has a loop that no later wrap mentions."""
    last_mention = {folded(loop.title): wrap for wrap in wraps for loop in wrap.open_loops}
    last_of_goal = {folded(wrap.goal): wrap for wrap in wraps}
    previous: dict[str, Wrap] = {}
    sessions, recorded_at = [], ""
    for wrap in wraps:
        goal = folded(wrap.goal)
        has_loose_ends = any(last_mention[folded(loop.title)] is wrap for loop in wrap.unfinished)
        recorded_at = wrap.created_at if wrap.created_at > recorded_at else just_after(recorded_at)
        session = Session(
            **{name: value for name, value in wrap.values().items() if name != "origin"},
            done=last_of_goal[goal] is wrap and wrap is not wraps[-1] and not has_loose_ends,
            thread=derived_id(f"ragit:{goal}")[:8],
            author="",
            branch=None,
            recorded_at=recorded_at,
        )
        sessions.append((wrap.origin, _following(session, previous[goal]) if goal in previous else session))
        previous[goal] = wrap
    return sessions


def _following(session: Session, earlier: Wrap) -> Session:
    """The session, with the loops and constraints that RAGit's wrap left out closed or dropped explicitly."""
    kept = {folded(text) for text in session.constraints}
    mentioned = {folded(loop.title) for loop in session.open_loops} | {loop.id for loop in session.open_loops}
    ended = [loop for loop in earlier.unfinished if mentioned.isdisjoint((folded(loop.title), loop.id))]
    return session.replace(
        parents=[earlier.session_id],
        drop_constraints=[text for text in earlier.constraints if folded(text) not in kept],
        open_loops=[*session.open_loops, *(loop.replace(status="closed") for loop in ended)],
    )


def _known(value: Any, shape: type[Shape], prefix: str, unknown: set[str]) -> Any:
    if not isinstance(value, dict):
        return value
    keys = {json_key(name) for name in shape.defaults}
    unknown.update(prefix + key for key, item in value.items() if key not in keys and item)
    return {key: item for key, item in value.items() if key in keys}


def _moment(given: object, session_id: object) -> str:
    """The time of a wrap. RAGit allowed any text in `createdAt`, so the time in the id is the fallback."""
    stamp = re.match(r"\d{8}T\d{6}Z", session_id) if isinstance(session_id, str) else None
    for text in (given, stamp and stamp[0]):
        with suppress(HoldfastError):
            if isinstance(text, str) and "1970" <= (moment := parse_time(text)) < "9000":
                return moment
    raise invalid("it has no date")
