"""Adding to a record what is shown beside it: its freshness, standing, review flags and suggested anchors."""

from collections.abc import Sequence

from holdfast.model.access import may_read
from holdfast.model.anchors import parse_target
from holdfast.model.proposals import Candidate
from holdfast.model.records import Record
from holdfast.records.candidates import record_of
from holdfast.records.catalog import StoredRecords
from holdfast.records.results import ShownRecord, shown_candidate, without_text
from holdfast.standing.assess import WHILE_READING, assess
from holdfast.workspace import Workspace

# Each suggestion searches the repository. Nobody reads them for a bulk load.
_MOST_TO_SUGGEST_FOR = 20
# Flags cost two searches for each candidate, and an import can leave thousands waiting.
_MOST_TO_FLAG = 100


def described(workspace: Workspace, records: StoredRecords, record: Record) -> ShownRecord:
    """A stored record with its freshness, its standing and its successors."""
    readable = record if may_read(record, is_agent=workspace.actor.is_agent) else without_text(record)
    successors = [each.id for each in records.successors(record)] if record.status == "superseded" else []
    return _assessed(workspace, ShownRecord.of(readable, superseded_by=successors or None), record)


def for_review(workspace: Workspace, candidates: Sequence[Candidate]) -> list[ShownRecord]:
    """Candidates with their freshness and, for a person, the gate's flags."""
    shown = [_assessed(workspace, shown_candidate(workspace, each), record_of(workspace, each)) for each in candidates]
    awaiting = [each.proposal.record for each in candidates if each.proposal.is_record and each.status == "candidate"]
    if workspace.actor.is_agent or not awaiting:
        return shown
    from holdfast.review.flags import flags_for

    if len(awaiting) > _MOST_TO_FLAG:
        text = f"only the oldest {_MOST_TO_FLAG} candidates were checked for flags; `show` and `review` check any"
        workspace.warn("FLAGS_LIMITED", text)
        del awaiting[_MOST_TO_FLAG:]
    flags = dict(zip((record.id for record in awaiting), flags_for(workspace, awaiting), strict=True))
    return with_suggestions(workspace, [record.replace(flags=flags.get(record.id)) for record in shown])


def with_suggestions(workspace: Workspace, records: list[ShownRecord]) -> list[ShownRecord]:
    """The records, with anchors suggested from their text and their wrap, where they have none or a whole file."""
    if workspace.found_repository is None or len(records) > _MOST_TO_SUGGEST_FOR:
        return records
    return [_with_suggestion(workspace, record) for record in records]


def _with_suggestion(workspace: Workspace, record: ShownRecord) -> ShownRecord:
    if record.proof and record.flags is None:
        from holdfast.review.proof_flags import proof_flags

        # These compare it with nothing, so whoever wrote the proof can be told at once.
        record = record.replace(flags=list(proof_flags(record.proof)) or None)
    if record.target or record.scope == "global":
        return record
    if record.anchors:
        return _with_narrower_anchors(workspace, record)
    files = _related_files(workspace, record)
    if not files and "`" not in record.body:
        return record
    from holdfast.anchors.current import code_of

    return record.replace(suggested_anchors=code_of(workspace).suggest(record.body, files) or None)


def _with_narrower_anchors(workspace: Workspace, record: ShownRecord) -> ShownRecord:
    """A proposal that is anchored to whole files, with the symbols in them that its text names."""
    if record.status != "candidate" and not workspace.actor.is_agent:
        return record
    from holdfast.anchors.current import code_of

    code, places = code_of(workspace), (parse_target(anchor.target) for anchor in record.anchors)
    files = [place.path for place in places if place.is_whole and code.tree.readable(place.path)]
    if not files:
        return record
    named = map(parse_target, code.suggest(f"{record.title}\n{record.body}", files))
    symbols = [str(target) for target in named if target.symbol and target.path in files]
    return record.replace(suggested_anchors=symbols or None, suggested_applies=files)


def _related_files(workspace: Workspace, record: ShownRecord) -> list[str]:
    """The `relatedFiles` in a cited wrap: of the decision or loop with the record's title, or else of them all."""
    cited = [
        each.reference.removeprefix("session ") for each in record.sources if each.reference.startswith("session ")
    ]
    if not cited:
        return []
    from holdfast.store.sessions import read_sessions, session_file, session_files

    names = sorted(set(map(session_file, cited)).intersection(session_files(workspace.control)))
    items = [
        (item.title.casefold(), item.related_files)
        for session in read_sessions(workspace.control, workspace.warn, names)
        for group in (session.decisions, session.open_loops)
        for item in group
    ]
    namesakes = [item for item in items if item[0] == record.title.casefold()]
    return list(dict.fromkeys(path for _, files in namesakes or items for path in files))


def _assessed(workspace: Workspace, shown: ShownRecord, record: Record) -> ShownRecord:
    """`record` is judged, because `shown` may lack its text. Evidence may quote that text, so it then goes too."""
    [now] = assess(workspace, [record], patience=WHILE_READING)
    return shown.replace(**(now if shown.body == record.body else now.replace(evidence=[])).shown())
