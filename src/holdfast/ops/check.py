"""Check what has become of each record's code, and whether the record is still true. It needs no model or index."""

from typing import Annotated, Literal

from holdfast.anchors.current import code_of
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.shape import Between, Doc
from holdfast.ops.operation import Effect, operation
from holdfast.records.catalog import StoredRecords
from holdfast.standing.assess import assess
from holdfast.standing.checking import Pins, fix_anchors, records_to_check, repinned, with_diffs
from holdfast.standing.report import CheckedRecord, CheckResult
from holdfast.standing.since import caused_by_change, start_of_change
from holdfast.workspace import Workspace


class Check(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("Check only these records, or with --docs these paths.")] = []
    since: Annotated[str | None, Doc("Only what the work since this commit or branch made stale or doubted.")] = None
    fix: Annotated[bool, Doc("Rewrite anchors whose code has moved. With --run, renew those of proven records.")] = (
        False
    )
    strict: Annotated[bool, Doc("Exit with 1 when a record's code has changed or is gone.")] = False
    diff: Annotated[bool, Doc("Show how the code of each stale anchor has changed.")] = False
    fail_on: Annotated[Literal["doubted", "refuted"] | None, Doc("Exit with 1 at this standing or worse.")] = None
    run: Annotated[bool, Doc("Run the records' proofs, which are shell scripts. A candidate's needs its id.")] = False
    timeout: Annotated[float, Between(0.1, 86_400), Doc("The seconds that one proof may take.")] = 60
    docs: Annotated[bool, Doc("Check the files, symbols and scripts that documents name, and not records.")] = False


@operation(effect=Effect.WRITE, example="holdfast check --since main --fail-on doubted", formats=("github", "markdown"))
def check(workspace: Workspace, request: Check) -> CheckResult:
    code_of(workspace)  # Outside a repository this refuses, also when there is no record to check.
    if request.docs:
        return _check_documents(workspace, request)
    if not request.ids:  # Passing would vouch for records that were not seen.
        workspace.require_whole_store()
    records = records_to_check(workspace, request.ids, to_run=request.run)
    proven: dict[str, Pins] = {}
    no_verdict = None
    if request.run:
        from holdfast.standing.proof_verdicts import verdicts_of
        from holdfast.standing.proofs import renewals, run_proofs

        passed = run_proofs(workspace, records, request.timeout, named=bool(request.ids))
        no_verdict = verdicts_of(workspace).unfinished
        proven = renewals(workspace, records, passed) if request.fix else {}
        records = [repinned(record, proven[record.path]) if record.path in proven else record for record in records]
    found = list(zip(records, assess(workspace, records), strict=True))
    base = None
    reported, stale = found, sum(now.freshness.is_stale for _, now in found)
    if request.since == "HEAD" and workspace.repository.head() is None:  # The pre-commit hook, on a first commit.
        reported = [(record, now) for record, now in found if now.freshness.is_stale or now.needs_review]
    elif request.since:
        base = start_of_change(workspace, request.since)
        reported, stale = caused_by_change(workspace, found, base)
    if request.diff:
        reported = [(record, with_diffs(workspace, record, now)) for record, now in reported]
    fixed = fix_anchors(workspace, found, proven) if request.fix else []
    shown = [CheckedRecord.of(record, now) for record, now in reported]
    result = CheckResult(shown, len(records), fixed, base, request.strict, workspace.dry_run, stale, request.fail_on)
    result = result.replace(no_verdict=no_verdict)
    vouches_for_all = request.fail_on and not (request.ids or request.since)
    return result.replace(unreadable=StoredRecords(workspace).unreadable()) if vouches_for_all else result


def _check_documents(workspace: Workspace, request: Check) -> CheckResult:
    from holdfast.standing.documents.references import check_documents, fix_references
    from holdfast.standing.documents.report import DocumentsResult

    if request.run or request.diff or request.fail_on:
        hint = "use --strict to fail on a dead reference, and check records in a call of their own."
        raise HoldfastError("INVALID_INPUT", "--run, --diff and --fail-on are for records, and not for --docs", hint)
    is_first_commit = request.since == "HEAD" and workspace.repository.head() is None
    base = start_of_change(workspace, request.since) if request.since and not is_first_commit else None
    paths, dead = check_documents(workspace, request.ids, base)
    dead = fix_references(workspace, dead) if request.fix else dead
    left = sum(not each.fixed or workspace.dry_run for each in dead)
    return DocumentsResult([], len(paths), [], base, request.strict, workspace.dry_run, left, None, dead)
