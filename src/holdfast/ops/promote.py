"""Turn what a session learnt into records, findable at once. From an agent they are proposals.

Promoting the same thing again writes nothing. `--checkpoint` writes where the session's work stands, so that
`recall` can resume it in a clone that has no working memory.
"""

from typing import Annotated

from holdfast.formats.payload import check_format
from holdfast.model.access import is_human_only
from holdfast.model.errors import HoldfastError
from holdfast.model.promotion import PromotionCandidate
from holdfast.model.records import RecordDraft, Scope, text_digest
from holdfast.model.requests import Flag, Result, WriteRequest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.sessions import FORMAT, Session
from holdfast.model.shape import Doc, json_key
from holdfast.ops.operation import Effect, operation
from holdfast.records import intake
from holdfast.records.candidates import inbox_of
from holdfast.records.catalog import StoredRecords
from holdfast.records.checkpoints import checkpoint_draft
from holdfast.records.results import ShownRecord, WrittenResult, without_text
from holdfast.review.annotations import with_suggestions
from holdfast.search.maintenance import refresh
from holdfast.store.sessions import find_session
from holdfast.working.resume import resume
from holdfast.working.wrapping import cited_commit
from holdfast.workspace import Workspace


class Promote(WriteRequest):
    promotion_candidates: Annotated[list[PromotionCandidate] | None, Flag(), Doc("What to promote.")] = None
    session: Annotated[str | None, Doc("Promote the candidates that this session was wrapped with.")] = None
    checkpoint: Annotated[bool, Doc("Write a checkpoint instead: by default, of the latest wrap.")] = False
    scope: Annotated[Scope | None, Doc("Where the records go: by default, the project.")] = None
    source_session_id: Annotated[str | None, Flag(), Doc("The session to cite.")] = None
    session_id: Annotated[str | None, Flag(), Doc("The session to cite or, with no candidates, to promote.")] = None
    source_head_sha: Annotated[str | None, Flag(), Doc("The commit to cite: by default, HEAD.")] = None

    @classmethod
    def from_input(cls, payload: object) -> object:
        if isinstance(payload, list):
            return {"promotionCandidates": payload}
        if not isinstance(payload, dict):
            return payload
        if "goal" in payload:  # A session's file: Holdfast's, or RAGit's.
            passed_over = set(map(json_key, Session.defaults)) - set(map(json_key, cls.defaults))
            fields = check_format(payload, "the session", FORMAT)
            return {"promotionCandidates": []} | {key: value for key, value in fields.items() if key not in passed_over}
        return {"promotionCandidates": [payload]} if "title" in payload else payload


class Promoted(Result):
    created_files: list[str]
    planned_files: Annotated[list[str], Doc("The files that a real run writes. Their ids are drawn afresh each run.")]
    source_head_sha: str | None
    ingested: Annotated[bool, Doc("Whether the index was brought up to date. If not, the next search does it.")]
    dry_run: bool
    records: Annotated[list[ShownRecord], Doc("The new records or proposals.")]
    candidate_ids: Annotated[list[str] | None, Doc("For an agent: what now waits in the inbox.")] = None

    def text(self) -> str:
        return WrittenResult(self.records, self.dry_run).text() if self.records else "Nothing new to promote."


@operation(effect=Effect.WRITE, example="holdfast promote --input candidates.json")
def promote(workspace: Workspace, request: Promote) -> Promoted:
    session = _session(workspace, request)
    session_id = session.session_id if session else request.source_session_id or request.session_id
    revision = request.source_head_sha or (session.source_head_sha if session else None)
    commit = cited_commit(workspace, workspace.found_repository, revision, "none is cited and nothing is indexed")
    candidates = request.promotion_candidates or (session.promotion_candidates if session else [])
    refuse_secrets({"promotionCandidates": candidates, "sourceSessionId": session_id})
    # A stored session may be somebody else's, and what it holds has not been reviewed.
    is_second_hand = workspace.actor.is_agent and not request.promotion_candidates and not request.checkpoint
    with workspace.writing("promote") as change:
        if session and request.checkpoint:
            drafts, where = [checkpoint_draft(workspace, session, request.scope or "project")], ""
        else:
            drafts = [candidate.draft(session_id=session_id, commit=commit) for candidate in candidates]
            drafts, where = _open_to_agents(workspace, drafts) if is_second_hand else drafts, "promotionCandidates"
        # A stored session cannot be corrected, so a link in it that has gone stale must not block it for ever.
        new = intake.submit(
            workspace, change, drafts, scope=request.scope, duplicates="skip", where=where, lenient=session is not None
        )
    if not drafts:
        workspace.warn("NO_CANDIDATES", "there was nothing to promote")
    files = [record.path for record in new.records if record.status == "active"]
    waiting = [record.id for record in (*new.records, *new.known) if record.status == "candidate"]
    records = [without_text(each) if is_second_hand and each.status == "candidate" else each for each in new.records]
    return Promoted(
        created_files=[] if workspace.dry_run else files,
        planned_files=files,
        source_head_sha=commit,
        ingested=bool(files) and not workspace.dry_run and _ingest(workspace),
        dry_run=workspace.dry_run,
        records=with_suggestions(workspace, records),
        candidate_ids=waiting if workspace.actor.is_agent else None,
    )


def _session(workspace: Workspace, request: Promote) -> Session | None:
    """The stored session that the request is about, unless it brings its own candidates."""
    name = request.session
    if name is None and (request.promotion_candidates is None or request.checkpoint):
        name = request.source_session_id or request.session_id
        if name is None and request.checkpoint and (resumed := resume(workspace)):
            name = resumed.thread.latest_session_id
        if name is None:
            hint = "give --input with candidates, or --session with the id that `wrap` printed."
            raise HoldfastError("INVALID_INPUT", "promotionCandidates is missing, and no session is named", hint)
    if name is None:
        return None
    return find_session(workspace.control, name.replace("\\", "/").rpartition("/")[2], workspace.warn)


def _open_to_agents(workspace: Workspace, drafts: list[RecordDraft]) -> list[RecordDraft]:
    """The drafts less those that are for people only, by their own word or by a reviewer's since the wrap."""
    inbox, hidden = inbox_of(workspace), StoredRecords(workspace).hidden()
    ids, digests = {summary.id for summary in hidden}, {summary.digest for summary in hidden}
    for name in inbox.ids:
        now = inbox.candidate(name)
        if now and (name in ids or is_human_only(now.proposal.record)) and (first := inbox.as_proposed(name)):
            digests.add(text_digest(first.record.title, first.record.body))
    return [each for each in drafts if not is_human_only(each) and text_digest(each.title, each.body) not in digests]


def _ingest(workspace: Workspace) -> bool:
    return (workspace.found_repository is None or workspace.found_repository.head() is not None) and refresh(workspace)
