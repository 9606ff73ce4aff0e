"""What `check` found, and its three renderings: for a terminal, for GitHub's annotations and for a pull request."""

import re
from collections import Counter
from typing import Annotated, Self

from holdfast.model.anchors import STALE, AnchorState, Evidence, Freshness, FreshnessState, parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.model.requests import Result
from holdfast.model.secrets import mask_secrets
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, one_line

_ORDER = ("gone", "changed", "unknown", "moved", "fresh")
# A comment on GitHub holds 65,536 characters.
_MOST_ROWS = 100
_WHAT_TO_DO = "`holdfast confirm ID` if a record still holds; otherwise supersede or archive it."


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

    @classmethod
    def of(cls, record: Record, found: Freshness) -> Self:
        """The record as it may be shown."""
        anchors = [anchor if anchor.state == "fresh" else _masked(anchor) for anchor in found.anchors]
        return cls(record.id, record.title, record.kind, record.scope, record.path, found.state, anchors, found.notice)


class Fix(Shape):
    """An anchor that `--fix` rewrote."""

    id: str
    target: str
    now: str


class CheckResult(Result):
    """The anchored records, or with `since` those that the change made stale."""

    records: list[CheckedRecord]
    checked: Annotated[int, Doc("How many records were checked.")]
    fixed: list[Fix]
    since: Annotated[str | None, Doc("The commit that the change was measured from.")]
    strict: bool
    dry_run: bool

    def failure(self) -> HoldfastError | None:
        stale = sum(record.freshness in STALE for record in self.records)
        if not (self.strict and stale):
            return None
        message = f"{counted(stale, 'record')} {'is' if stale == 1 else 'are'} stale"
        return HoldfastError("CHECK_FAILED", message, f"read `holdfast check --diff`, then run {_WHAT_TO_DO}")

    def text(self) -> str:
        lines = [self._summary()]
        for record in self._notable():
            lines += ["", f"- `{record.id}` {one_line(record.title)} ({record.freshness})"]
            for anchor in _not_fresh(record):
                lines.append(f"  - {one_line(anchor.line())}")
                lines += _fenced(anchor) if isinstance(anchor, Evidence) else []
        return "\n".join([*lines, *self._advice()])

    def github(self) -> str:
        """Workflow commands, which put each finding on its line of the pull request."""
        commands = [self._annotation(record, anchor) for record in self._notable() for anchor in _not_fresh(record)]
        return "\n".join([*commands, self._summary()])

    def markdown(self) -> str:
        """A summary for a pull request's comment or a job's page."""
        rows = [
            f"| {_cell(record.title)} ({_cell(record.id)}) | {_cell(anchor.target)} | {anchor.state} | "
            f"{_cell(f'now at {anchor.now}' if anchor.now else anchor.detail or '')} |"
            for record in self._notable()
            for anchor in _not_fresh(record)
        ]
        table = ["", "| Record | Anchor | State | What happened |", "|---|---|---|---|", *rows[:_MOST_ROWS]]
        more = ["", f"And {len(rows) - _MOST_ROWS:,} more."] if len(rows) > _MOST_ROWS else []
        return "\n".join(["### Holdfast", "", self._summary(), *(table if rows else []), *more, *self._advice()])

    def _notable(self) -> list[CheckedRecord]:
        notable = (record for record in self.records if _not_fresh(record))
        return sorted(notable, key=lambda record: _ORDER.index(record.freshness))

    def _summary(self) -> str:
        checked = counted(self.checked, "anchored record")
        if self.since:
            return f"The change since {self.since[:8]} made {len(self.records) or 'none'} of {checked} stale."
        if self.checked and not self.records:
            return f"Checked {checked}: none is stale."
        states = Counter[str](record.freshness for record in self.records)
        counts = ", ".join(f"{states[state]:,} {state}" for state in (*reversed(_ORDER), "unanchored") if states[state])
        return f"Checked {checked}: {counts}." if counts else "No active record is anchored."

    def _advice(self) -> list[str]:
        states = {anchor.state for record in self.records for anchor in record.anchors}
        advice = []
        if self.fixed:
            advice.append(f"{'Would rewrite' if self.dry_run else 'Rewrote'} {counted(len(self.fixed), 'anchor')}.")
        elif "moved" in states:
            advice.append("`holdfast check --fix` rewrites the targets that moved.")
        if states.intersection(STALE):
            shown = any(isinstance(anchor, Evidence) for record in self.records for anchor in record.anchors)
            advice.append("`holdfast check ID --diff` shows what changed. " * (not shown) + f"Run {_WHAT_TO_DO}")
        return ["", *advice] if advice else []

    def _annotation(self, record: CheckedRecord, anchor: AnchorState) -> str:
        level = "notice" if anchor.state not in STALE else "error" if self.strict else "warning"
        is_there = anchor.state in ("changed", "moved")
        path = parse_target(anchor.now or anchor.target).path if is_there else record.path
        title = f"Holdfast: {one_line(record.title, 200)}"
        where = f"file={_property(path)},line={anchor.first_line or 1},title={_property(title)}"
        return f"::{level} {where}::{_data(f'{anchor.line()}. Record {record.id}: {record.path}')}"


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


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _cell(text: str) -> str:
    """Text escaped for a Markdown table, so that it makes no markup, link or mention."""
    escaped = re.sub(r"[\\`*\[\]|~!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text, 200))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace("@", "@&#8203;")
