"""Show the records that apply to some code, or to a whole change, the most specific first."""

from typing import Annotated

from holdfast.anchors.current import code_of
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Doc
from holdfast.model.text import counted, one_line
from holdfast.ops.operation import Effect, operation
from holdfast.records.catalog import StoredRecords
from holdfast.records.usage import note_served
from holdfast.standing.governing import governing_change, governing_code
from holdfast.standing.report import CheckedRecord
from holdfast.workspace import Workspace

_LISTED = 20
_QUOTED_CHARACTERS = 400


class Why(Request):
    target: Annotated[str | None, Positional("PATH[::SYMBOL]"), Doc("A folder, file, FILE::SYMBOL or FILE:LINE.")] = (
        None
    )
    diff: Annotated[str | None, Doc("The work since this commit or branch, or the range A..B.")] = None


class GoverningRecord(CheckedRecord, kw_only=True):
    """A record, and the anchor by which it governs the code."""

    via: Annotated[str, Doc("Where its closest anchor is now.")] = ""
    body: str = ""


class WhyResult(Result):
    """The records, the most specific first."""

    records: list[GoverningRecord]

    def text(self) -> str:
        lines = []
        for record in self.records[:_LISTED]:
            lines.append(f"- `{record.id}` {one_line(record.title)} ({record.kind}, on `{one_line(record.via)}`)")
            lines += [f"  {one_line(record.body, _QUOTED_CHARACTERS)}"] * bool(record.body.strip())
            lines += [f"  - {one_line(record.notice)}"] if record.notice else []
        if len(self.records) > _LISTED:
            lines.append(f"- and {counted(len(self.records) - _LISTED, 'more record')}, in `--format json`")
        return "\n".join(lines) or "No record governs this code."


@operation(effect=Effect.READ, example="holdfast why src/auth.py::Session.refresh")
def why(workspace: Workspace, request: Why) -> WhyResult:
    if bool(request.target) == bool(request.diff):
        hint = "run `holdfast why PATH[::SYMBOL]` or `holdfast why --diff REF`."
        raise HoldfastError("INVALID_INPUT", "why takes either some code or a change", hint)
    records = StoredRecords(workspace).select(anchored=True)
    if request.target:
        ranked = governing_code(workspace, records, code_of(workspace).locate(request.target, from_cwd_first=True))
    else:
        ranked = governing_change(workspace, records, request.diff or "")
    ranked.sort(key=lambda entry: (entry[0], entry[3].state == "gone"))
    shown = [GoverningRecord.of(record, found).replace(via=via, body=record.prose) for _, via, record, found in ranked]
    note_served(workspace, via="why", ids=[record.id for record in shown[:_LISTED]], found=bool(shown))
    return WhyResult(shown)
