"""Say whether a record helped, is wrong or is out of date.

`--useful` is noted in the usage log on this machine. `--wrong` and `--stale` go to the inbox, and the record is served
as before until a person decides.
"""

import time
from typing import Annotated, Literal

from holdfast.model.errors import HoldfastError
from holdfast.model.lifecycle import wrong_status
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, operation
from holdfast.records import intake
from holdfast.records.catalog import StoredRecords
from holdfast.records.usage import usage_log
from holdfast.workspace import Workspace

Verdict = Literal["useful", "wrong", "stale"]


class Feedback(WriteRequest):
    id: Annotated[str, Positional(), Doc("The record, by its id or a unique prefix.")]
    useful: Annotated[bool, Doc("It helped.")] = False
    wrong: Annotated[bool, Doc("It is not true.")] = False
    stale: Annotated[bool, Doc("It was true once.")] = False
    reason: Annotated[str, Doc("What is wrong or stale, for the reviewer.")] = ""


class FeedbackResult(Result):
    id: str
    verdict: Verdict
    recorded: Annotated[bool, Doc("False in a dry run, and for `useful` when there is no usage log.")]
    dry_run: bool
    candidate_id: Annotated[str | None, Doc("The report in the inbox.")] = None

    def text(self) -> str:
        if self.verdict == "useful":
            return f"Noted {self.id} as useful." if self.recorded else f"Nothing was noted for {self.id}."
        if self.dry_run:
            return f"Would report {self.id} as {self.verdict}."
        return f"Reported {self.id} as {self.verdict}. The report waits in the inbox as {self.candidate_id}."


@operation(effect=Effect.WRITE, example='holdfast feedback k7m2 --stale --reason "The port is 7200 now."')
def feedback(workspace: Workspace, request: Feedback) -> FeedbackResult:
    verdict = _verdict(request)
    refuse_secrets(request.reason, "reason")
    if verdict == "useful":
        record = StoredRecords(workspace).get(request.id)
        return FeedbackResult(record.id, verdict, _note_useful(workspace, record.id), workspace.dry_run)
    with workspace.writing("feedback") as change:
        record = StoredRecords(workspace).get(request.id)
        if record.status != "active":
            raise wrong_status(record, f"be reported as {verdict}")
        report = intake.propose_change(
            workspace, change, "feedback", target=record, reason=request.reason, details={"verdict": verdict}
        )
    return FeedbackResult(record.id, verdict, not workspace.dry_run, workspace.dry_run, report.id)


def _verdict(request: Feedback) -> Verdict:
    choices: dict[Verdict, bool] = {"useful": request.useful, "wrong": request.wrong, "stale": request.stale}
    chosen = [verdict for verdict, is_given in choices.items() if is_given]
    if len(chosen) != 1:
        raise HoldfastError("INVALID_INPUT", "feedback takes one verdict", "give --useful, --wrong or --stale.")
    return chosen[0]


def _note_useful(workspace: Workspace, record_id: str) -> bool:
    if not workspace.settings.usage.log:
        workspace.warn("USAGE_LOG_OFF", "the setting usage.log is false, so `useful` is not kept")
        return False
    if workspace.dry_run:
        return False
    noted = usage_log(workspace).useful(record_id, at=time.time())
    if not noted:
        workspace.warn("READ_ONLY", "the usage log cannot be written from here, so `useful` is not kept")
    return noted
