"""`check --run`: the only code that runs proofs, and the renewal of what they prove."""

import os
from collections.abc import Sequence
from contextlib import suppress

from holdfast.anchors.current import ELSEWHERE, code_of, freshness_of_all
from holdfast.git.code import untracked_paths
from holdfast.model.anchors import Freshness
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.standing.assess import assess
from holdfast.standing.checking import Pins
from holdfast.standing.proof_process import RUNNING_IN, Outcome, run_proof
from holdfast.standing.proof_verdicts import Verdict, checksums, edits_since, verdicts_of
from holdfast.workspace import Workspace


def run_proofs(workspace: Workspace, records: Sequence[Record], timeout: float, *, named: bool) -> dict[str, Pins]:
    """Run the records' proofs and cache the verdicts. Returns the pins of those that passed, by the record's path."""
    repository = workspace.repository
    if os.environ.get(RUNNING_IN) == os.fspath(repository.root):
        raise HoldfastError("INVALID_INPUT", "a proof cannot run `check --run`", "it would never end; leave out --run.")
    having = [record for record in records if record.proof]
    found = zip(having, freshness_of_all(workspace, having), strict=True)
    due = [(record, _pins(workspace, record, now)) for record, now in found if _may_run(workspace, record, now, named)]
    if not due:
        return {}
    commit = repository.head()
    edits = edits_since(workspace, commit)
    outcomes: dict[str, Outcome] = {}
    for done, (record, _) in enumerate(due):
        workspace.progress("Running proofs", done, len(due))
        if (script := record.proof or "") not in outcomes:
            outcomes[script] = run_proof(script, repository.root, timeout)
    workspace.progress("Running proofs", len(due), len(due))
    # What the proofs left behind, such as a test runner's cache, is not a later change.
    edits |= checksums(workspace, untracked_paths(repository))
    passed = {}
    for record, pins in due:
        outcome = outcomes[record.proof or ""]
        if outcome.status is None:
            workspace.warn("NO_VERDICT", f"the proof of {record.id} {outcome.trouble}, so it gave no verdict")
            verdicts_of(workspace).put_none(record)
            continue
        if outcome.trouble:
            workspace.warn("PROOF_UNTIDY", f"the proof of {record.id} {outcome.trouble}")
        output = outcome.output if outcome.status else ""
        verdicts_of(workspace).put(record, Verdict(outcome.status, output, commit, edits, list(pins.values())))
        if outcome.status == 0:
            passed[record.path] = pins
    return passed


def _may_run(workspace: Workspace, record: Record, now: Freshness, named: bool) -> bool:
    if record.scope == "attached" or record.status == "rejected":
        if named:
            why = "was rejected" if record.status == "rejected" else "is in an attached store"
            workspace.warn("NO_VERDICT", f"{record.id} {why}, so its proof is never run")
        return False
    is_elsewhere = bool(now.anchors) and all(state.detail == ELSEWHERE for state in now.anchors)
    return named or (record.status == "active" and not is_elsewhere)


def _pins(workspace: Workspace, record: Record, now: Freshness) -> Pins:
    """For each anchor whose code is there, an anchor on that code as the proof meets it."""
    pins = {}
    for anchor, state in zip(record.anchors, now.anchors, strict=True):
        with suppress(HoldfastError):  # It cannot be read, and its state says so.
            if state.state != "gone":
                pins[anchor] = code_of(workspace).repin(state)
    return pins


def renewals(workspace: Workspace, records: Sequence[Record], passed: dict[str, Pins]) -> dict[str, Pins]:
    """New anchors for the proven project records whose code has changed, by the record's path."""
    proven = [each for each in records if each.path in passed and (each.scope, each.status) == ("project", "active")]
    unproven = assess(workspace, [record.replace(body=record.prose) for record in proven])
    return {
        record.path: renewed
        for record, now in zip(proven, unproven, strict=True)
        if (now.freshness.state != "fresh" or now.standing != "unchanged")
        and (renewed := {old: new for old, new in passed[record.path].items() if old != new})
    }
