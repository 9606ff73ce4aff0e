"""Check every anchored record against the code: fresh, moved, changed or gone. It needs no model and no index."""

from typing import Annotated

from holdfast.anchors.current import code_of, freshness_of_all
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, operation
from holdfast.standing.checking import fix_moved, records_to_check, with_evidence
from holdfast.standing.report import CheckedRecord, CheckResult
from holdfast.standing.since import made_stale, start_of_change
from holdfast.workspace import Workspace


class Check(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("Check only these records.")] = []
    since: Annotated[str | None, Doc("Report only what the work since this commit or branch made stale.")] = None
    fix: Annotated[bool, Doc("Rewrite the targets of anchors whose code has moved.")] = False
    strict: Annotated[bool, Doc("Exit with 1 when a record's code has changed or is gone.")] = False
    diff: Annotated[bool, Doc("Show how the code of each stale anchor has changed.")] = False


@operation(effect=Effect.WRITE, example="holdfast check --since main --strict", formats=("github", "markdown"))
def check(workspace: Workspace, request: Check) -> CheckResult:
    code_of(workspace)  # Outside a repository this refuses, also when there is no record to check.
    records = records_to_check(workspace, request.ids)
    found = list(zip(records, freshness_of_all(workspace, records), strict=True))
    base = None
    reported = found
    if request.since == "HEAD" and workspace.repository.head() is None:
        reported = [(record, now) for record, now in found if now.is_stale]  # The pre-commit hook, on a first commit.
    elif request.since:
        base = start_of_change(workspace, request.since)
        reported = made_stale(workspace, found, base)
    if request.diff:
        reported = [(record, with_evidence(workspace, record, now)) for record, now in reported]
    fixed = fix_moved(workspace, found) if request.fix else []
    shown = [CheckedRecord.of(record, now) for record, now in reported]
    return CheckResult(shown, len(records), fixed, base, request.strict, workspace.dry_run)
