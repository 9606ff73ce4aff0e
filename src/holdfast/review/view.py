"""Everything that a reviewer needs to judge one proposal or one stale record, for the terminal and the browser."""

from contextlib import suppress
from difflib import unified_diff
from typing import Literal

from holdfast.anchors.current import code_of
from holdfast.core_memory.proposals import proposal_diff
from holdfast.model.anchors import Evidence
from holdfast.model.errors import HoldfastError
from holdfast.model.flags import Flag
from holdfast.model.proposals import Action, Proposal
from holdfast.model.records import Record
from holdfast.model.secrets import mask_secrets, masked
from holdfast.model.shape import Shape
from holdfast.model.standing import BEST_TO_WORST, Assessment
from holdfast.records.candidates import inbox_of, pending, visible
from holdfast.records.catalog import StoredRecords
from holdfast.records.results import ShownRecord
from holdfast.records.versions import version_now
from holdfast.review.annotations import with_suggestions
from holdfast.review.flags import Gate, Similar
from holdfast.standing.assess import assess
from holdfast.standing.documents.declared import declared_documents
from holdfast.workspace import Workspace

_SIMILAR_SHOWN = 3
_WRITABLE = ("project", "local", "global")


class ReviewView(Shape):
    """`record` is the candidate, the stale record, or the description of a proposal about `subject`.

    `diff` is from what would be replaced, and `code` is what the anchors point to now. `assessment` is of the
    stale record, or of the subject. A decision on the view gives `version` as its `based_on`. `retired` is what a
    replacement can no longer replace, `successors` took its place, and `rivals` are waiting to replace the same.
    """

    action: Action | Literal["stale"]
    record: Record
    branch: str | None = None
    target: str | None = None
    subject: Record | None = None
    flags: list[Flag] = []
    similar: list[Similar] = []
    diff: str = ""
    code: list[Evidence] = []
    suggested_anchors: list[str] = []
    suggested_applies: list[str] = []
    assessment: Assessment | None = None
    version: str = ""
    retired: list[Record] = []
    successors: list[Record] = []
    rivals: list[Record] = []


def awaiting_review(workspace: Workspace, only: str | None = None) -> list[Proposal]:
    """The inbox, then any record whose file says `status: candidate`. `only` narrows that to one id."""
    inbox = inbox_of(workspace)
    candidates = inbox.pending() if only is None else [inbox.candidate(only)] if only in inbox.pending_ids() else []
    proposals = [candidate.proposal for candidate in visible(workspace, candidates)]
    if only and proposals:
        return proposals
    files = StoredRecords(workspace).select(("candidate",), scopes=_WRITABLE, expired=True)
    return proposals + [Proposal("add", record) for record in files if only in (None, record.id)]


def proposal_version(workspace: Workspace, records: StoredRecords, proposal: Proposal) -> str:
    """The whole version of something that `awaiting_review` gave."""
    return version_now(workspace, records, proposal.record if _is_file(records, proposal) else proposal)


def candidate_view(workspace: Workspace, proposal: Proposal, scope: str | None = None) -> ReviewView:
    """The view of something in the inbox, as it would be in another scope if one is given."""
    record, records = proposal.record.replace(scope=scope or proposal.record.scope), StoredRecords(workspace)
    # Taken before the rest is read, so that a change in between leads to a refusal.
    version = proposal_version(workspace, records, proposal)
    view = ReviewView(proposal.action, record, proposal.branch, proposal.target, version=version)
    if proposal.action == "core":
        return view.replace(diff=proposal_diff(workspace, proposal))
    if not proposal.is_record:
        subject = _stored(records, proposal.target or "")
        if subject is None:
            return view
        return view.replace(subject=subject, code=_code(workspace, subject), assessment=assess(workspace, [subject])[0])
    gate = Gate(workspace)
    similar = gate.similar(record)
    [advised] = with_suggestions(workspace, [masked(ShownRecord.of(record))])
    replaced = list(filter(None, (_stored(records, old) for old in record.supersedes)))
    retired = [old for old in replaced if old.status != "active" and not _is_file(records, proposal)]
    others = (each.record for each in (pending(workspace) if replaced else ()) if each.id != record.id)
    return view.replace(
        retired=retired,
        successors=[new for old in retired for new in records.successors(old) if new.status == "active"],
        rivals=[each for each in others if not set(each.supersedes).isdisjoint(record.supersedes)],
        flags=gate.flags(record, similar),
        similar=similar[:_SIMILAR_SHOWN],
        diff="\n".join(_diff(old, record) for old in replaced),
        code=_code(workspace, record),
        suggested_anchors=advised.suggested_anchors or [],
        suggested_applies=advised.suggested_applies or [],
    )


def stale_view(workspace: Workspace, record: Record) -> ReviewView:
    """The view of an active record that is doubted or refuted."""
    view = ReviewView("stale", record, version=version_now(workspace, StoredRecords(workspace), record))
    return view.replace(code=_code(workspace, record), assessment=masked(assess(workspace, [record])[0]))


def stale_records(workspace: Workspace) -> list[Record]:
    """The refuted, then the doubted, among those of `by_standing`."""
    return [record for record, now in by_standing(workspace) if now.needs_review]


def by_standing(workspace: Workspace) -> list[tuple[Record, Assessment]]:
    """The active records in stores that the user can write to, and the documents with anchors, the worst first."""
    if workspace.found_repository is None:
        return []
    records = StoredRecords(workspace).select(scopes=_WRITABLE, anchored=True)
    records += [document for document in declared_documents(workspace) if document.anchors]
    judged = [pair for pair in zip(records, assess(workspace, records), strict=True) if pair[1].standing]
    return sorted(judged, key=lambda pair: -BEST_TO_WORST.index(pair[1].standing or "unchanged"))


def _is_file(records: StoredRecords, proposal: Proposal) -> bool:
    return any(each.status == "candidate" for each in records.with_id(proposal.id))


def _stored(records: StoredRecords, record_id: str) -> Record | None:
    with suppress(HoldfastError):  # It has gone since the proposal was made, and approving will say so.
        return records.get(record_id)
    return None


def _code(workspace: Workspace, record: Record) -> list[Evidence]:
    if workspace.found_repository is None:
        return []
    return [code_of(workspace).evidence(anchor) for anchor in record.anchors]


def _compared_lines(record: Record) -> list[str]:
    """The lines to diff: every field that affects what an agent is told, so that the reviewer misses no change."""
    settings = {
        "kind": record.kind,
        "tags": ", ".join(record.tags),
        "aliases": ", ".join(record.aliases),
        "anchors": ", ".join(anchor.target for anchor in record.anchors),
        **record.delivery(),
        "expires": record.expires,
        "access": record.access,
    }
    lines = [record.title, *(f"{name}: {value}" for name, value in settings.items() if value), "", record.body]
    return mask_secrets("\n".join(lines)).removesuffix("\n").split("\n")


def _diff(old: Record, new: Record) -> str:
    return "\n".join(unified_diff(_compared_lines(old), _compared_lines(new), old.id, new.id, lineterm=""))
