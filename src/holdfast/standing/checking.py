"""The steps of `check` and `confirm`: choosing records, and repairing or renewing their anchors."""

from holdfast.anchors.current import OF_THIS_REPOSITORY, code_of
from holdfast.anchors.findings import WITHIN_FILE
from holdfast.model.anchors import STALE, AnchorState, Evidence, parse_target
from holdfast.model.errors import HoldfastError, Reason
from holdfast.model.lifecycle import wrong_status
from holdfast.model.records import Anchor, Record
from holdfast.model.standing import Assessment
from holdfast.records.candidates import record_of
from holdfast.records.catalog import StoredRecords
from holdfast.records.lookup import Lookup
from holdfast.standing.assess import assess
from holdfast.standing.documents.declared import declared_at, declared_documents, is_document, save_anchors
from holdfast.standing.report import Fix
from holdfast.workspace import Workspace

Pins = dict[Anchor, Anchor]
"""New anchors, by the anchor that each replaces."""


def records_to_check(workspace: Workspace, ids: list[str], *, to_run: bool = False) -> list[Record]:
    """The records named, or else every one with an anchor or a proof.

    A reviewer may also name a candidate, to see its diff. An agent may name an agent's, to run its proof.
    """
    if not ids:
        documents = [each for each in declared_documents(workspace) if each.anchors]
        return StoredRecords(workspace).select(anchored=True) + documents
    lookup = Lookup(workspace)
    found = (declared_at(workspace, name) or lookup.find(name) for name in ids)
    named = (each if isinstance(each, Record) else record_of(workspace, each) for each in found)
    records = list({record.path: record for record in named}.values())
    tried = [each for each in records if to_run and each.proof and (each.proposed_by or "").startswith("agent")]
    unreviewed = next(
        (each for each in records if each.status in ("candidate", "rejected") and each not in tried), None
    )
    if unreviewed and workspace.actor.is_agent:
        hint = f"`holdfast show {unreviewed.id}` gives its freshness."
        raise HoldfastError("NOT_FOUND", f"{unreviewed.id} has not been approved", hint)
    return records


def with_diffs(workspace: Workspace, record: Record, now: Assessment) -> Assessment:
    """The assessment, with a diff for each stale anchor."""
    by_target = {anchor.target: anchor for anchor in record.anchors}
    code, found = code_of(workspace), now.freshness
    states = [code.evidence(by_target[state.target]) if state.state in STALE else state for state in found.anchors]
    if any(isinstance(state, Evidence) and state.diff is None for state in states):
        workspace.warn_of_missing_history()
    return now.replace(freshness=found.replace(anchors=states))


def repinned(record: Record, pins: Pins) -> Record:
    """The record with some of its anchors replaced."""
    return record.replace(anchors=list(dict.fromkeys(pins.get(anchor, anchor) for anchor in record.anchors)))


def fix_anchors(workspace: Workspace, found: list[tuple[Record, Assessment]], proven: dict[str, Pins]) -> list[Fix]:
    """In one change, rewrite the anchors whose code moved and those that a proof renews.

    Records are reread under the lock, so a concurrent edit is kept.
    """
    checked = {record.path: record for record, _ in found}
    repairs = {
        record.path: repaired
        for record, now in found
        if record.scope in OF_THIS_REPOSITORY and (repaired := _repairs(workspace, record, now.freshness.anchors))
    } | proven
    fixes: list[Fix] = []
    if repairs:
        with workspace.writing("check") as change:
            stored = StoredRecords(workspace)
            records = stored.select(statuses=(), scopes=OF_THIS_REPOSITORY, anchored=True, expired=True)
            for record in records + [record for record, _ in found if is_document(record)]:
                repaired = repairs.get(record.path, {})
                if record.path in proven and repinned(record, repaired) != checked[record.path]:
                    continue  # It was edited while its proof ran.
                if mended := [anchor for anchor in record.anchors if anchor in repaired]:
                    if is_document(record):
                        save_anchors(workspace, change, record, repinned(record, repaired).anchors)
                    else:
                        stored.save(change, repinned(record, repaired))
                    fixes += [Fix(record.id, anchor.target, repaired[anchor].target) for anchor in mended]
    return fixes


def _repairs(workspace: Workspace, record: Record, states: list[AnchorState]) -> dict[Anchor, Anchor]:
    """New anchors for those that moved. Taking a first fingerprint vouches for the code, so only a person does."""
    repaired = {}
    for anchor, state in zip(record.anchors, states, strict=True):
        is_unpinned = state.state == "unknown" and not anchor.fingerprint and not workspace.actor.is_agent
        if state.state == "moved" or is_unpinned:
            try:
                moved = code_of(workspace).fix(state)
                # Following a move does not vouch for what the code uses, so a change there is still weighed.
                is_vouched = is_unpinned or code_of(workspace).reach(parse_target(moved.target)).is_as(anchor.uses)
                uses = anchor.uses and anchor.uses.removesuffix(WITHIN_FILE)
                repaired[anchor] = moved if is_vouched else moved.replace(commit=anchor.commit, uses=uses)
            except HoldfastError as error:
                workspace.warn(error.code, f"{record.path}: {error.message}")
    return repaired


def renewed_anchors(workspace: Workspace, record: Record, added: list[str], *, drop_gone: bool) -> list[Anchor]:
    """A record's anchors with new fingerprints. Added targets replace the anchors whose code is gone."""
    if record.status != "active":
        raise wrong_status(record, "be confirmed")
    if not record.anchors and not added:
        hint = f"give it one: `holdfast confirm {record.id} --anchor FILE::SYMBOL`."
        raise HoldfastError("INVALID_INPUT", f"{record.id} has no anchor to renew", hint)
    code, [now] = code_of(workspace), assess(workspace, [record])
    if now.standing == "refuted":
        hint = f"supersede or archive it. After mending the code or the proof, run `holdfast check {record.id} --run`."
        message = f"{record.id} cannot be confirmed, because its proof fails"
        raise HoldfastError("CONFLICT", message, hint, Reason("refuted", record.id))
    gone = [state.target for state in now.freshness.anchors if state.state == "gone"]
    if len(gone) > len(added) > 0 and not drop_gone:
        workspace.warn("ANCHORS_DROPPED", f"{record.id} loses all of {', '.join(gone)}, whose code is gone")
    kept = code.renew(record.anchors, drop_gone=drop_gone or bool(added))
    if now.standing in ("touched", "doubted"):
        # A commit to other code in its file may be the cause, which leaves an anchor and its uses as they were.
        states = zip(kept, code.verify_all(kept), strict=True)
        kept = [code.repin(state) if anchor in record.anchors else anchor for anchor, state in states]
    targets = {anchor.target for anchor in kept}
    return kept + [anchor for anchor in code.pin(added) if anchor.target not in targets]
