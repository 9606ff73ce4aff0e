"""Show the records that apply to some code or to a whole change, and the commits that explain the code."""

from typing import Annotated

from holdfast.anchors.current import code_of
from holdfast.history.code_past import whole_history
from holdfast.history.companions import missing_from
from holdfast.history.explaining import explaining
from holdfast.model.code_history import CodeCommit, MissingFile, explanation_text, history_text, missing_text
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Doc
from holdfast.model.standing import WORDS, standing_remarks
from holdfast.model.text import counted, one_line
from holdfast.ops.operation import Effect, operation
from holdfast.records.catalog import StoredRecords
from holdfast.records.usage import note_served
from holdfast.standing.assess import assess
from holdfast.standing.documents.decisions import Decision, decisions_naming
from holdfast.standing.documents.declared import declared_documents
from holdfast.standing.governing import Ranked, diff_of, governing_change, governing_code
from holdfast.standing.report import CheckedRecord
from holdfast.workspace import Workspace

_LISTED = 20
_QUOTED_CHARACTERS = 400


class Why(Request):
    target: Annotated[str | None, Positional("PATH[::SYMBOL]"), Doc("A folder, file, FILE::SYMBOL or FILE:LINE.")] = (
        None
    )
    diff: Annotated[str | None, Doc("The work since this commit or branch, or the range A..B.")] = None
    history: Annotated[bool, Doc("List every commit that changed this definition. FILE:LINE picks an overload.")] = (
        False
    )


class GoverningRecord(CheckedRecord, kw_only=True):
    """A record, and the anchor by which it governs the code."""

    via: Annotated[str, Doc("Where its closest anchor is now.")] = ""
    body: str = ""


class WhyResult(Result):
    """The records, the most specific first, and what history says."""

    records: list[GoverningRecord]
    commits: Annotated[list[CodeCommit], Doc("The few that explain the code; with `history`, all, newest first.")] = []
    missing_files: Annotated[list[MissingFile], Doc("With `diff`: files that usually change with these.")] = []
    history_complete: Annotated[bool | None, Doc("With `history`: false if this clone lacks the oldest part.")] = None
    adrs: Annotated[list[Decision], Doc("The current ADRs that name the file.")] = []

    def text(self) -> str:
        if self.history_complete is None:
            past = explanation_text(self.commits)
        else:
            past = history_text(self.commits, complete=self.history_complete)
        return "\n\n".join(filter(None, [self._records_text(), past, missing_text(self.missing_files)]))

    def _records_text(self) -> str:
        lines = []
        for record in self.records[:_LISTED]:
            labels = [record.kind, f"on `{one_line(record.via)}`", record.standing and WORDS[record.standing]]
            lines.append(f"- `{record.id}` {one_line(record.title)} ({', '.join(filter(None, labels))})")
            lines += [f"  {one_line(record.body, _QUOTED_CHARACTERS)}"] * bool(record.body.strip())
            remarks = standing_remarks(record.standing, record.evidence, record.freshness, record.notice)
            lines += (f"  - {one_line(remark)}" for remark in remarks)
        if len(self.records) > _LISTED:
            lines.append(f"- and {counted(len(self.records) - _LISTED, 'more record')}, in `--format json`")
        lines = lines or ["No record governs this code."]
        if self.adrs:
            named = (f"`{one_line(each.path)}` ({each.title})" for each in self.adrs[:_LISTED])
            lines += ["", f"ADRs that name this file: {'; '.join(named)}"]
        return "\n".join(lines)


@operation(effect=Effect.READ, example="holdfast why src/auth.py::Session.refresh")
def why(workspace: Workspace, request: Why) -> WhyResult:
    if bool(request.target) == bool(request.diff):
        hint = "run `holdfast why PATH[::SYMBOL]` or `holdfast why --diff REF`."
        raise HoldfastError("INVALID_INPUT", "why takes either some code or a change", hint)
    if request.history and not request.target:
        hint = "run `holdfast why PATH::SYMBOL --history`."
        raise HoldfastError("INVALID_INPUT", "--history follows one definition, not a change", hint)
    records = StoredRecords(workspace).about_code() + declared_documents(workspace)
    if not request.target:
        diff = diff_of(workspace, request.diff or "")
        shown = _assessed(workspace, governing_change(workspace, records, diff), diff.end)
        return WhyResult(shown, missing_files=missing_from(workspace, *diff))
    target = code_of(workspace).locate(request.target, from_cwd_first=True)
    commits, complete = whole_history(workspace, target) if request.history else (explaining(workspace, target), None)
    shown = _assessed(workspace, governing_code(workspace, records, target), None)
    return WhyResult(shown, commits, history_complete=complete, adrs=decisions_naming(workspace, target.path))


def _assessed(workspace: Workspace, ranked: Ranked, end: str | None) -> list[GoverningRecord]:
    ranked.sort(key=lambda entry: (entry[0], entry[3].state == "gone"))
    assessed = zip(ranked, assess(workspace, [record for _, _, record, _ in ranked], at=end), strict=True)
    shown = [GoverningRecord.of(each, now).replace(via=via, body=each.prose) for (_, via, each, _), now in assessed]
    shown.sort(key=lambda record: record.standing == "refuted")
    ids = [record.id for record in shown[:_LISTED] if record.id != record.path]
    note_served(workspace, via="why", ids=ids, found=bool(shown))
    return shown
