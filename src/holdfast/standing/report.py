"""What `check` found, and its three renderings: for a terminal, for GitHub's annotations and for a pull request."""

import re
from collections import Counter
from typing import Annotated, Self

from holdfast.model.anchors import STALE, AnchorState, Evidence, FreshnessState, parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.model.references import DeadReference
from holdfast.model.requests import Result
from holdfast.model.secrets import mask_secrets
from holdfast.model.shape import Doc, Shape
from holdfast.model.standing import (
    BEST_TO_WORST,
    NEEDS_REVIEW,
    Assessment,
    EvidenceField,
    Standing,
    StandingField,
    is_at_least,
)
from holdfast.model.text import counted, one_line
from holdfast.standing.escaping import annotation_data, annotation_property, table_cell

_BY_FRESHNESS = ("fresh", "moved", "unknown", "changed", "gone", "unanchored")
# A comment on GitHub holds 65,536 characters.
_MOST_ROWS = 100
_MOST_REASONS_IN_A_ROW = 2
_WHAT_TO_DO = "`holdfast confirm ID` if a record still holds; otherwise supersede or archive it."
_IF_REFUTED = "supersede or archive a refuted record, unless the code or its proof is at fault."


class CheckedRecord(Shape):
    """A record, with the state of each of its anchors."""

    id: str
    title: str
    kind: str
    scope: str
    path: str
    freshness: Annotated[FreshnessState, Doc("The state of its worst anchor.")]
    anchors: list[AnchorState]
    notice: Annotated[str | None, Doc("What has become of its code, in a line.")] = None
    standing: StandingField = None
    evidence: EvidenceField = None

    @classmethod
    def of(cls, record: Record, now: Assessment) -> Self:
        """The record as it may be shown."""
        anchors = [anchor if anchor.state == "fresh" else _masked(anchor) for anchor in now.freshness.anchors]
        known = now.shown()
        if now.evidence and anchors != now.freshness.anchors:
            known["evidence"] = []
        return cls(record.id, record.title, record.kind, record.scope, record.path, anchors=anchors, **known)

    def states(self) -> str:
        """Its freshness and its standing."""
        return ", ".join(filter(None, (self.freshness, self.standing)))

    def reasons(self) -> list[str]:
        """The evidence that says more than the states of its anchors do."""
        said = {anchor.line() for anchor in self.anchors}
        return [line.text for line in self.evidence or () if line.text not in said]


class Fix(Shape):
    """An anchor that `--fix` rewrote."""

    id: str
    target: str
    now: str


class CheckResult(Result):
    """The anchored records, or with `since` those that the change made stale, doubted or refuted."""

    records: list[CheckedRecord]
    checked: Annotated[int, Doc("How many records were checked.")]
    fixed: list[Fix]
    since: Annotated[str | None, Doc("The commit that the change was measured from.")]
    strict: bool
    dry_run: bool
    stale: Annotated[int, Doc("How many are stale, or with `since` how many the change made stale.")] = 0
    fail_on: Standing | None = None
    documents: Annotated[list[DeadReference] | None, Doc("With `docs`, the dead references.")] = None
    unreadable: Annotated[int | None, Doc("With `failOn`, the record files that could not be checked.")] = None
    no_verdict: Annotated[
        list[str] | None, Doc("With `run`, the records whose proofs could not be run to the end.")
    ] = None

    def failure(self) -> HoldfastError | None:
        if failing := sum(map(self._reaches_the_limit, self.records)):
            count, state = failing, "refuted" if self.fail_on == "refuted" else "doubted or refuted"
        elif self.strict and self.stale:
            count, state = self.stale, "stale"
        elif self.fail_on and self.no_verdict:
            message = f"{counted(len(self.no_verdict), 'proof')} gave no verdict, and so cannot vouch for anything"
            return HoldfastError("CHECK_FAILED", message, "mend what the warnings name, or raise --timeout.")
        elif self.unreadable:
            message = f"{counted(self.unreadable, 'record file')} cannot be read, and so cannot be checked"
            return HoldfastError("CHECK_FAILED", message, "mend what the warnings name.")
        else:
            return None
        message = f"{counted(count, 'record')} {'is' if count == 1 else 'are'} {state}"
        advice = _IF_REFUTED if state == "refuted" else f"read `holdfast check --diff`, then run {_WHAT_TO_DO}"
        return HoldfastError("CHECK_FAILED", message, advice)

    def text(self) -> str:
        lines = [self._summary()]
        for record in self._notable():
            lines += ["", f"- `{record.id}` {one_line(record.title)} ({record.states()})"]
            lines += (f"  - {one_line(reason)}" for reason in record.reasons())
            for anchor in _not_fresh(record):
                lines.append(f"  - {one_line(anchor.line())}")
                lines += _fenced(anchor) if isinstance(anchor, Evidence) else []
        return "\n".join([*lines, *self._advice()])

    def github(self) -> str:
        """Workflow commands, which put each finding on its line of the pull request."""
        commands = [self._annotation(record, anchor) for record in self._notable() for anchor in _findings(record)]
        return "\n".join([*commands, self._summary()])

    def markdown(self) -> str:
        """A summary for a pull request's comment or a job's page."""
        rows = [_row(record, anchor) for record in self._notable() for anchor in _findings(record)]
        table = ["", "| Record | Standing | Anchor | State | What happened |", "|---|---|---|---|---|"]
        table += rows[:_MOST_ROWS]
        more = ["", f"And {len(rows) - _MOST_ROWS:,} more."] if len(rows) > _MOST_ROWS else []
        return "\n".join(["### Holdfast", "", self._summary(), *(table if rows else []), *more, *self._advice()])

    def _reaches_the_limit(self, record: CheckedRecord) -> bool:
        return self.fail_on is not None and is_at_least(record.standing, self.fail_on)

    def _notable(self) -> list[CheckedRecord]:
        def rank(record: CheckedRecord) -> tuple[int, int]:
            return -BEST_TO_WORST.index(record.standing or "unchanged"), -_BY_FRESHNESS.index(record.freshness)

        return sorted(filter(_findings, self.records), key=rank)

    def _summary(self) -> str:
        standings = _tally([record.standing for record in self.records], BEST_TO_WORST)
        return self._freshness_summary() + (f" Standing: {standings}." if standings else "")

    def _freshness_summary(self) -> str:
        checked = counted(self.checked, "anchored record")
        if self.since:
            return f"The change since {self.since[:8]} made {self.stale or 'none'} of {checked} stale."
        if self.checked and not self.records:
            return f"Checked {checked}: none is stale."
        counts = _tally([record.freshness for record in self.records], _BY_FRESHNESS)
        return f"Checked {checked}: {counts}." if counts else "No active record is anchored."

    def _advice(self) -> list[str]:
        states = {anchor.state for record in self.records for anchor in record.anchors}
        standings = {record.standing for record in self.records}
        advice = []
        if self.fixed:
            advice.append(f"{'Would rewrite' if self.dry_run else 'Rewrote'} {counted(len(self.fixed), 'anchor')}.")
        elif "moved" in states:
            advice.append("`holdfast check --fix` rewrites the targets that moved.")
        if "doubted" in standings or (self.strict and self.stale):
            shown = any(isinstance(anchor, Evidence) for record in self.records for anchor in record.anchors)
            has_diff = not shown and not states.isdisjoint(STALE)
            advice.append("`holdfast check ID --diff` shows what changed. " * has_diff + f"Run {_WHAT_TO_DO}")
        if "refuted" in standings:
            advice.append(_IF_REFUTED.capitalize())
        return ["", *advice] if advice else []

    def _annotation(self, record: CheckedRecord, anchor: AnchorState | None) -> str:
        fails = self._reaches_the_limit(record) or (self.strict and anchor is not None and anchor.state in STALE)
        level = "error" if fails else "warning" if record.standing in NEEDS_REVIEW else "notice"
        if anchor is None:
            path = next((line.path for line in record.evidence or () if line.path), record.path)
        elif anchor.state in ("changed", "moved"):
            path = parse_target(anchor.now or anchor.target).path
        else:
            path = record.path
        title = f"Holdfast: {one_line(record.title, 200)}"
        first_line = (anchor and anchor.first_line) or 1
        where = f"file={annotation_property(path)},line={first_line},title={annotation_property(title)}"
        said = "; ".join([*([anchor.line()] if anchor else []), *record.reasons()])
        verdict = f" is {record.standing}" if record.standing else ""
        return f"::{level} {where}::{annotation_data(f'{said}. Record {record.id}{verdict}: {record.path}')}"


def _tally(values: list[str | None], order: tuple[str, ...]) -> str:
    counts = Counter(values)
    return ", ".join(f"{counts[value]:,} {value}" for value in order if counts[value])


def _findings(record: CheckedRecord) -> list[AnchorState | None]:
    """The anchors to report. None stands for a record that needs review although no anchor of it has changed."""
    return [*_not_fresh(record)] or [None] * (record.standing in NEEDS_REVIEW)


def _row(record: CheckedRecord, anchor: AnchorState | None) -> str:
    own = None if anchor is None else f"now at {anchor.now}" if anchor.now else anchor.detail
    cells = [
        f"{table_cell(record.title)} ({table_cell(record.id)})",
        record.standing or "",
        table_cell(anchor.target if anchor else ", ".join(each.target for each in record.anchors)),
        anchor.state if anchor else record.freshness,
        "; ".join(map(table_cell, filter(None, [own, *record.reasons()[:_MOST_REASONS_IN_A_ROW]]))),
    ]
    return f"| {' | '.join(cells)} |"


def _masked(anchor: AnchorState) -> AnchorState:
    """The state without its details if the target holds a secret: they may quote a part too short to recognize."""
    target = mask_secrets(anchor.target)
    return anchor if target == anchor.target else AnchorState(target, anchor.state, None)


def _not_fresh(record: CheckedRecord) -> list[AnchorState]:
    return [anchor for anchor in record.anchors if anchor.state != "fresh"]


def _fenced(anchor: Evidence) -> list[str]:
    """The diff, or else the code, in a fence that nothing in it can close."""
    shown = anchor.diff or anchor.code
    lead = [] if anchor.diff else ["    No commit in this clone has the code as it was anchored."]
    if not shown:
        return lead
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    block = [fence + ("diff" if anchor.diff else ""), *shown.split("\n"), fence]
    return [*lead, *(f"    {line}" for line in block)]
