"""Records as commands return them."""

import time
from collections.abc import Iterable
from typing import Annotated, Any, Self, TypeVar

from holdfast.model.flags import Flag
from holdfast.model.proposals import Action, Candidate
from holdfast.model.records import Record, derived_id, expiry
from holdfast.model.requests import Result
from holdfast.model.shape import Doc
from holdfast.model.standing import WORDS, EvidenceField, StandingField, standing_remarks
from holdfast.model.text import counted, one_line
from holdfast.records.candidates import record_of
from holdfast.workspace import Workspace

_MOST_LINES = 200
WHOLE_FILE_ADVICE = "any edit makes a whole-file anchor stale; anchor to a symbol (FILE::NAME), or use `applies`"
_Record = TypeVar("_Record", bound=Record)


class ShownRecord(Record):
    """A record or a candidate, with what is known about it."""

    action: Annotated[Action | None, Doc("For a proposal: what approving it does.")] = None
    target: Annotated[str | None, Doc("For a proposal: the record or core file that it would change.")] = None
    branch: Annotated[str | None, Doc("For a proposal: the branch that it was made on.")] = None
    details: Annotated[dict[str, str] | None, Doc("For a proposal: what its action needs.")] = None
    diff: Annotated[str | None, Doc("For a proposal about core memory: the change to the file.")] = None
    reason: Annotated[str | None, Doc("Why a reviewer rejected it.")] = None
    expired: Annotated[bool | None, Doc("True once `expires` has passed.")] = None
    superseded_by: Annotated[list[str] | None, Doc("The records that replaced it.")] = None
    freshness: Annotated[str | None, Doc("The state of its worst anchor, or `unanchored`.")] = None
    notice: Annotated[str | None, Doc("What has become of its anchored code.")] = None
    suggested_anchors: Annotated[list[str] | None, Doc("Code that its text names, and it is not anchored to.")] = None
    flags: Annotated[list[Flag] | None, Doc("Reasons for a reviewer to look twice.")] = None
    version: Annotated[str | None, Doc("Give it as `basedOn`, to be refused if this has changed.")] = None
    suggested_applies: Annotated[
        list[str] | None, Doc("Whole files that it is anchored to, and may only apply to.")
    ] = None
    proof: Annotated[str | None, Doc("The script in the body's `sh proof` block.")] = None
    standing: StandingField = None
    evidence: EvidenceField = None

    @classmethod
    def of(cls, record: Record, **known: Any) -> Self:
        """A record, with what else is known about it."""
        ends = expiry(record)
        known["expired"] = True if ends is not None and ends <= time.time() else None
        known["proof"] = record.proof
        return cls(**record.values() | known)

    def line(self) -> str:
        """The record as one item of a list, with a line below for each remark."""
        states = [self.kind, self.scope]
        states += [self.status] * (self.status != "active") + ["expired"] * bool(self.expired)
        states += ["people only"] * (self.access == "human")
        states += [WORDS[self.standing]] if self.standing and self.standing != "unchanged" else []
        remarks = self.remarks()
        if self.status == "candidate":
            remarks += [f"{label} {one_line(text)}" for label, text in self.delivery().items()]
            remarks += [f"proof: {one_line(self.proof, 200)}"] if self.proof else []
        return "\n".join([f"- `{self.id}` {self.title} ({', '.join(states)})", *(f"  - {r}" for r in remarks)])

    def remarks(self) -> list[str]:
        """What a reader should know beside the record's own text."""
        remarks = [flag.line() for flag in self.flags or ()]
        if self.action == "replace":
            remarks.insert(0, f"replaces {', '.join(self.supersedes)}")
        if self.superseded_by:
            remarks.append(f"superseded by {', '.join(self.superseded_by)}")
        if self.reason:
            remarks.append(f"rejected because: {one_line(self.reason)}")
        remarks += map(one_line, standing_remarks(self.standing, self.evidence, self.freshness, self.notice))
        if self.suggested_anchors:
            remarks.append("could be anchored to " + ", ".join(f"`{target}`" for target in self.suggested_anchors))
        if self.suggested_applies:
            files = ", ".join(f"`{path}`" for path in self.suggested_applies)
            remarks.append(f"{files}: {WHOLE_FILE_ADVICE}")
        return remarks


class RecordsResult(Result):
    """The records that a command found."""

    records: list[ShownRecord]

    def text(self) -> str:
        return "\n".join(record.line() for record in self.records) or "No records."


class WrittenResult(Result):
    """The records that a command wrote."""

    records: list[ShownRecord]
    dry_run: bool

    def text(self) -> str:
        lines = [
            f"{record.line()}\n  - {'awaits review' if record.status == 'candidate' else record.path}"
            for record in self.records[:_MOST_LINES]
        ]
        if len(self.records) > _MOST_LINES:
            lines.append(f"- and {counted(len(self.records) - _MOST_LINES, 'more record')}")
        if self.dry_run:
            lines.append("\nThis was a dry run: nothing was written.")
        elif any(record.status == "candidate" for record in self.records):
            lines.append("\nNothing in the inbox is retrieved until a person approves it: `holdfast review`.")
        return "\n".join(lines) or "Nothing to write."


def written(workspace: Workspace, records: Iterable[Record]) -> WrittenResult:
    """The result of a command that wrote these records."""
    shown = [record if isinstance(record, ShownRecord) else ShownRecord.of(record) for record in records]
    return WrittenResult(shown, workspace.dry_run)


def shown_candidate(workspace: Workspace, candidate: Candidate, *, own: bool = False) -> ShownRecord:
    """A candidate as the actor may see it. An agent gets no unreviewed text, unless it has just sent it."""
    proposal, record = candidate.proposal, record_of(workspace, candidate)
    withheld = workspace.actor.is_agent and not own
    return ShownRecord.of(
        without_text(record) if withheld else record,
        action=proposal.action,
        target=proposal.target,
        branch=proposal.branch,
        details=None if withheld else proposal.details or None,
        reason=candidate.verdict.reason if candidate.verdict else None,
    )


def without_text(record: _Record) -> _Record:
    """An unreviewed record as an agent may see it: the title tells which it is, and no other free text is given."""
    bare = record.replace(body="", tags=[], aliases=[], sources=[], applies=None, triggers=None, guard=None)
    return bare.replace(proof=None) if isinstance(bare, ShownRecord) else bare


def version_of(record: Record) -> str:
    """A mark that changes whenever the record does. Where a candidate is kept is no part of it."""
    plain = Record(**{name: getattr(record, name) for name in Record.defaults})
    return derived_id(repr(plain.replace(path="") if plain.status == "candidate" else plain))
