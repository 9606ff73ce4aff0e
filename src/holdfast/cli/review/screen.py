"""One proposal or stale record, as the terminal shows it."""

from collections.abc import Iterator

from holdfast.model.anchors import Evidence
from holdfast.model.hidden_characters import revealed
from holdfast.model.records import Record
from holdfast.model.secrets import masked
from holdfast.model.text import one_line
from holdfast.records.results import WHOLE_FILE_ADVICE
from holdfast.review.bearing import sentence_at_stake
from holdfast.review.view import ReviewView
from holdfast.standing.documents.declared import is_document

Line = tuple[str, str]
"""A colour, and text that may be anybody's."""

_PLAIN, _BOLD, _DIM, _RED, _GREEN, _YELLOW = "", "1", "2", "31", "32", "33"
_MARGIN = "  | "
_CODE_LINES = 12
_HEADINGS = {
    "add": "New record",
    "replace": "Replacement",
    "archive": "Proposal to archive",
    "confirm": "Proposal to confirm",
    "feedback": "Report",
    "core": "Change to core memory",
    "stale": "Stale record",
}


def screen(view: ReviewView, place: str, *, colour: bool) -> str:
    """The whole view. Nothing in a record can move the cursor, hide itself, or start a line of its own."""
    lines = ((tint, revealed(text).replace("\n", "\n" + _MARGIN)) for tint, text in _lines(masked(view), place))
    return "\n".join(f"\x1b[{tint}m{text}\x1b[0m" if colour and tint else text for tint, text in lines)


def _lines(view: ReviewView, place: str) -> Iterator[Line]:
    record = view.record
    origin = [record.proposed_by and f"by {record.proposed_by}", view.branch and f"on {view.branch}"]
    heading = "Stale document" if is_document(record) else _HEADINGS[view.action]
    yield _BOLD, " ".join(filter(None, [f"== {place} {heading} {record.id}", *origin]))
    if is_document(record):
        yield _BOLD, _MARGIN + record.title
        yield from _quoted(sentence_at_stake(view))
    elif view.action in ("add", "replace", "stale"):
        yield from _record(record)
    else:
        yield _BOLD, _MARGIN + record.title
        yield from _quoted(record.body)
    if view.subject:
        yield from _section(f"The record, {view.subject.id}", _record(view.subject))
    if view.assessment and view.assessment.standing:
        yield _PLAIN, ""
        yield _BOLD, f"Standing: {view.assessment.standing}"
        yield from ((_YELLOW, f"  ! {one_line(line.text)}") for line in view.assessment.evidence)
    yield from _section("Other replacements", ((_YELLOW, f"  ! {line}") for line in _rivalry(view)))
    yield from _section("Flags", ((_YELLOW, f"  ! {flag.line()}") for flag in view.flags))
    yield from _section("Most like it", (line for like in view.similar for line in _summary(like.record)))
    yield from _section("What it changes", _diff(view.diff))
    yield from _section("Anchored code", (line for evidence in view.code for line in _code(evidence)))
    yield from _section("Could be anchored to", ((_PLAIN, f"  {target}") for target in view.suggested_anchors))
    yield from _section("Whole files", ((_PLAIN, f"  {path}: {WHOLE_FILE_ADVICE}") for path in view.suggested_applies))


def _rivalry(view: ReviewView) -> Iterator[str]:
    yield from (f"It cannot be approved: {old.id} is {old.status} already" for old in view.retired)
    yield from (f"{new.id} took its place: {new.title}" for new in view.successors)
    yield from (f"{rival.id} waits to replace the same record: {rival.title}" for rival in view.rivals)


def _section(heading: str, lines: Iterator[Line]) -> list[Line]:
    body = list(lines)
    return [(_PLAIN, ""), (_BOLD, heading), *body] if body else []


def _record(record: Record) -> Iterator[Line]:
    yield _BOLD, _MARGIN + record.title
    yield from _quoted(record.body)
    facts = {
        "kind": f"{record.kind}, in scope {record.scope}",
        "tags": ", ".join(record.tags),
        "aliases": ", ".join(record.aliases),
        **record.delivery(),
        "replaces": ", ".join(record.supersedes),
        "expires": record.expires,
        "access": "people only" if record.access == "human" else None,
    }
    sources = [("source", f"{source.reference} ({source.kind})") for source in record.sources]
    yield from ((_PLAIN, f"  {name}: {value}") for name, value in [*facts.items(), *sources] if value)


def _quoted(text: str, tint: str = _PLAIN) -> Iterator[Line]:
    return ((tint, _MARGIN + line) for line in text.split("\n") if text)


def _summary(record: Record) -> Iterator[Line]:
    yield _PLAIN, f"  {record.id} ({record.kind}, {record.scope}) {record.title}"
    yield from _quoted(one_line(record.body, 200), _DIM)


def _diff(diff: str) -> Iterator[Line]:
    tints = {"+": _GREEN, "-": _RED, "@": _DIM}
    return ((tints.get(line[:1], _PLAIN), "  " + line) for line in diff.rstrip("\n").split("\n") if diff)


def _code(evidence: Evidence) -> Iterator[Line]:
    place = None if evidence.now in (None, evidence.target) else f"now {evidence.now}"
    state = "; ".join(filter(None, [evidence.state, place, evidence.detail]))
    yield _PLAIN if evidence.state == "fresh" else _YELLOW, f"  {evidence.target}: {state}"
    if evidence.diff:
        yield from _diff(evidence.diff)
    elif evidence.code:
        lines = evidence.code.rstrip("\n").split("\n")
        yield from _quoted("\n".join(lines[:_CODE_LINES] + ["..."] * (len(lines) > _CODE_LINES)), _DIM)
