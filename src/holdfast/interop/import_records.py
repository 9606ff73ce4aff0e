"""Importing records and proposals. Each is checked on its own, and nothing is overwritten."""

from holdfast.interop.import_batch import IncomingRecord, invalid
from holdfast.interop.import_files import RecordWriter
from holdfast.interop.import_run import ImportRun
from holdfast.model import lifecycle
from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Candidate, Proposal
from holdfast.model.records import APPROVED, Record, derived_id, is_id, text_digest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.text import decode
from holdfast.model.validation import parse
from holdfast.records import gate
from holdfast.records.candidates import branch_of, review_by, signature
from holdfast.records.results import ShownRecord, shown_candidate


def stage_records(run: ImportRun) -> None:
    """Stage the source's records, then its inbox."""
    importer, items = _RecordImporter(run), run.batch.records
    for item in run.open_items(items):
        with run.omissions.trying(item.origin):
            importer.take(item)
    for origin, candidate in run.batch.inbox:
        if not run.withholds(origin, candidate.proposal.record.access):
            with run.omissions.trying(origin):
                importer.restore(origin, candidate)
    importer.finish()


class _RecordImporter:
    def __init__(self, run: ImportRun) -> None:
        self._run = run
        self._workspace = run.workspace
        self._inbox = run.lookup.inbox
        self._repeats = gate.Repeats(run.lookup)
        self._writer = RecordWriter(run)
        self._texts: set[str] = set()
        self._new: dict[str, Record] = {}
        self._waiting: list[tuple[str, Candidate]] = []
        self._retired = {
            (each.record.scope, old)
            for each in run.batch.records
            for old in lifecycle.retired_by(each.record.id, each.record.status, each.record.supersedes)
        }

    def take(self, item: IncomingRecord) -> None:
        """Write a record, or propose it, or count it as already present."""
        run = self._run
        record = item.record.replace(scope=run.scope or item.record.scope)
        is_retired = (item.record.scope, record.id) in self._retired
        status = lifecycle.settled_status(record.status, has_successor=is_retired)
        waits = not run.may_skip_review(reviewed=item.reviewed)
        waits = waits or (status == "candidate" and not item.name) or (not item.reviewed and self._is_edited(record))
        refuse_secrets(record)
        refuse_secrets(decode(item.data or b""), "its file")
        if self._is_stored(item, record, waits) or self._is_settled(record.id, waits):
            return
        if waits and status not in ("active", "candidate"):
            run.omissions.add(item.origin, f"it is {status}, so there is nothing to review")
            return
        if waits or item.name is None:
            record = _checked(record)
        if not item.exact and status in ("active", "candidate") and self._is_repeat(record, waits):
            run.known += 1
        elif waits:
            self._waiting.append((item.origin, Candidate(Proposal("add", record, branch_of(self._workspace)))))
            if item.data and not item.name:
                run.omissions.partly(item.origin, "a candidate keeps only the kind and reference of each source")
        else:
            self._publish(item, record if item.exact else record.replace(status=status))

    def restore(self, origin: str, candidate: Candidate) -> None:
        """Restore a pending or rejected proposal from an archive's inbox."""
        proposal, verdict = candidate.proposal, candidate.verdict
        record = proposal.record
        if not is_id(record.id) or record.scope not in ("project", "global", "local"):
            raise invalid("it has no valid id and scope")
        if verdict and verdict.decision != "rejected":
            raise invalid("its verdict is not a rejection")
        refuse_secrets(candidate)
        if self._workspace.actor.is_agent and (verdict or not proposal.is_record):
            raise HoldfastError("NOT_PERMITTED", "only a person may import a verdict or a change", "ask a person.")
        if self._run.lookup.records.with_id(record.id):
            self._run.known += 1
        elif not self._is_settled(record.id, waits=True):
            if proposal.is_record:
                record = _checked(record.replace(scope=self._run.scope or record.scope))
            self._waiting.append((origin, candidate.replace(proposal=proposal.replace(record=record))))

    def finish(self) -> None:
        """Retire the superseded records, then propose the unreviewed ones, whose links can now be resolved."""
        self._writer.finish(self._new.values())
        for origin, candidate in self._waiting:
            with self._run.omissions.trying(origin):
                self._propose(origin, candidate)

    def _is_edited(self, record: Record) -> bool:
        """Whether an earlier import left it in the inbox, and a reviewer has reworded it there."""
        candidate = self._inbox.candidate(record.id) if record.id in self._inbox.ids else None
        return candidate is not None and candidate.proposal.record.draft() != _checked(record).draft()

    def _is_stored(self, item: IncomingRecord, record: Record, waits: bool) -> bool:
        run = self._run
        stored = [each for each in run.lookup.records.with_id(record.id) if each.scope != "attached"]
        if not stored:
            return False
        contents = [run.lookup.records.content_of(each) for each in stored]
        if item.data and item.data != item.original and item.original in contents:
            if not waits:
                converted = self._writer.convert(stored[contents.index(item.original)], record, item.data)
                run.records.append(ShownRecord.of(converted))
                return True
        elif item.reviewed and item.data not in contents and all(_differs(each, record) for each in stored):
            run.omissions.add(item.origin, f"{record.id} is here and differs; the one here is kept", "CONFLICT")
            return True
        run.known += 1
        return True

    def _is_settled(self, record_id: str, waits: bool) -> bool:
        """Whether the inbox already has an outcome for this id, so that it must not be imported again."""
        record_id = self._unused_id(record_id) if waits else record_id
        verdicts = self._inbox.verdicts(record_id)
        if "forgotten" in verdicts:
            raise HoldfastError("CONFLICT", "it was forgotten here, and nothing brings that back", "add it anew.")
        settled = verdicts == {"rejected"} or (waits and bool(verdicts or record_id in self._inbox.ids))
        self._run.known += settled
        return settled

    def _unused_id(self, record_id: str) -> str:
        """The id to propose under. A proposal that `undo` withdrew keeps its id, so a new import derives another."""
        while self._inbox.verdicts(record_id) == {"withdrawn"}:
            record_id = derived_id(f"again:{record_id}")
        return record_id

    def _is_repeat(self, record: Record, waits: bool) -> bool:
        digest = text_digest(record.title, record.body)
        if digest in self._texts and not record.supersedes:
            return True
        self._texts.add(digest)
        known = self._repeats.of(record.draft(), retired_too=waits)
        return known is not None and (waits or (known.status != "candidate" and not record.supersedes))

    def _publish(self, item: IncomingRecord, record: Record) -> None:
        run, workspace = self._run, self._workspace
        if record.id in self._new and not item.exact:
            raise _repeated_id(record)
        if not item.reviewed and record.status != "candidate":
            record = record.replace(approved_by=workspace.author)
        record = self._writer.write(item, record)
        if record.id in self._inbox.ids and not self._inbox.verdicts(record.id) and record.status in APPROVED:
            self._inbox.review(run.change, review_by(workspace, "approved", record))
        self._new[record.id] = record
        run.records.append(ShownRecord.of(record))

    def _propose(self, origin: str, candidate: Candidate) -> None:
        run, workspace, proposal = self._run, self._workspace, candidate.proposal
        record = proposal.record
        if record.id in self._new:
            raise _repeated_id(record)
        run.lookup.records.files_in(record.scope)
        proposed_by = signature(workspace) if workspace.actor.is_agent else record.proposed_by or signature(workspace)
        record = record.replace(status="candidate", path="", proposed_by=proposed_by, approved_by=None)
        if proposal.is_record:
            # A link to what is not active here would make every approval fail.
            replaced = [old for old in record.supersedes if candidate.verdict or self._is_active(old, record.scope)]
            record = record.replace(supersedes=replaced)
            proposal = proposal.replace(action="replace" if replaced else "add")
        proposal = proposal.replace(record=record.replace(id=self._unused_id(record.id)))
        self._inbox.propose(run.change, proposal)
        if verdict := candidate.verdict and candidate.verdict.replace(proposal=proposal.id, record=None):
            self._inbox.review(run.change, verdict)
        self._new[record.id] = record
        run.records.append(shown_candidate(workspace, Candidate(proposal, verdict)))
        if record.supersedes != candidate.proposal.record.supersedes:
            run.omissions.partly(origin, "what it replaces is not active here, so that link is left out")

    def _is_active(self, record_id: str, scope: str) -> bool:
        found = [self._new[record_id]] if record_id in self._new else self._run.lookup.records.with_id(record_id)
        return any(each.status == "active" and each.scope == scope for each in found)


def _checked(record: Record) -> Record:
    """The record as Holdfast writes it, unless it could not be read back."""
    draft = gate.checked_draft(record.draft(), "")
    record = parse(Record, record.replace(title=draft.title, body=draft.body, tags=draft.tags, aliases=draft.aliases))
    gate.check_fits(record, "it")
    return record


def _repeated_id(record: Record) -> HoldfastError:
    return HoldfastError("CONFLICT", f"the source has the id {record.id} twice", "remove one.")


def _differs(here: Record, incoming: Record) -> bool:
    statuses = {here.status, incoming.status}
    is_same_text = text_digest(here.title, here.body) == text_digest(incoming.title, incoming.body)
    return not is_same_text or here.access != incoming.access or (len(statuses) > 1 and here.status != "superseded")
