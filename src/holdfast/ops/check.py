"""Check every anchored record against the code: fresh, moved, changed or gone. It needs no model and no index."""

from typing import Annotated

from holdfast.anchors.current import OF_THIS_REPOSITORY, code_of, freshness_of_all
from holdfast.model.anchors import STALE, AnchorState, Freshness
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Anchor, Record
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, operation
from holdfast.records.catalog import StoredRecords
from holdfast.standing.report import CheckedRecord, CheckResult, Fix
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
    records = _chosen(workspace, request.ids)
    found = list(zip(records, freshness_of_all(workspace, records), strict=True))
    base = None
    reported = found
    if request.since == "HEAD" and workspace.repository.head() is None:
        reported = [(record, now) for record, now in found if now.is_stale]  # The pre-commit hook, on a first commit.
    elif request.since:
        from holdfast.standing.since import made_stale, start_of_change

        base = start_of_change(workspace, request.since)
        reported = made_stale(workspace, found, base)
    if request.diff:
        reported = [(record, _with_evidence(workspace, record, now)) for record, now in reported]
    fixed = _fix(workspace, found) if request.fix else []
    shown = [CheckedRecord.of(record, now) for record, now in reported]
    return CheckResult(shown, len(records), fixed, base, request.strict, workspace.dry_run)


def _chosen(workspace: Workspace, ids: list[str]) -> list[Record]:
    """The records named, or else every anchored one. A reviewer may also name a candidate, to see its diff."""
    if not ids:
        return StoredRecords(workspace).select(anchored=True)
    from holdfast.records.candidates import record_of
    from holdfast.records.lookup import Lookup

    named = (
        each if isinstance(each, Record) else record_of(workspace, each) for each in map(Lookup(workspace).find, ids)
    )
    records = list({record.path: record for record in named}.values())
    unreviewed = next((record for record in records if record.status in ("candidate", "rejected")), None)
    if unreviewed and workspace.actor.is_agent:
        hint = f"`holdfast show {unreviewed.id}` gives its freshness."
        raise HoldfastError("NOT_FOUND", f"{unreviewed.id} has not been approved", hint)
    return records


def _with_evidence(workspace: Workspace, record: Record, found: Freshness) -> Freshness:
    by_target = {anchor.target: anchor for anchor in record.anchors}
    code = code_of(workspace)
    states = [code.evidence(by_target[state.target]) if state.state in STALE else state for state in found.anchors]
    return found.replace(anchors=states)


def _fix(workspace: Workspace, found: list[tuple[Record, Freshness]]) -> list[Fix]:
    """Fingerprints are taken before the lock. A record that was edited meanwhile keeps the anchors it has gained."""
    repairs = {
        record.path: repaired
        for record, now in found
        if record.scope in OF_THIS_REPOSITORY and (repaired := _repairs(workspace, record, now.anchors))
    }
    fixes: list[Fix] = []
    if repairs:
        with workspace.writing("check") as change:
            stored = StoredRecords(workspace)
            for record in stored.select(statuses=(), scopes=OF_THIS_REPOSITORY, anchored=True, expired=True):
                repaired = repairs.get(record.path, {})
                if mended := [anchor for anchor in record.anchors if anchor in repaired]:
                    anchors = dict.fromkeys(repaired.get(anchor, anchor) for anchor in record.anchors)
                    stored.save(change, record.replace(anchors=list(anchors)))
                    fixes += [Fix(record.id, anchor.target, repaired[anchor].target) for anchor in mended]
    return fixes


def _repairs(workspace: Workspace, record: Record, states: list[AnchorState]) -> dict[Anchor, Anchor]:
    """New anchors for those that moved. Taking a first fingerprint vouches for the code, so only a person does."""
    repaired = {}
    for anchor, state in zip(record.anchors, states, strict=True):
        is_unpinned = state.state == "unknown" and not anchor.fingerprint and not workspace.actor.is_agent
        if state.state == "moved" or is_unpinned:
            try:
                repaired[anchor] = code_of(workspace).repin(state)
            except HoldfastError as error:
                workspace.warn(error.code, f"{record.path}: {error.message}")
    return repaired
