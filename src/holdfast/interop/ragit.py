"""RAGit: the documents that it promoted, and the sessions in `.ragit/memory`."""

import re
from collections.abc import Iterator
from pathlib import Path

from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.index_block import is_index
from holdfast.formats.record_file import LARGEST_FILE, stored_fields
from holdfast.formats.record_rewrite import rewrite_fields
from holdfast.interop.import_batch import ImportBatch, IncomingRecord, invalid
from holdfast.interop.markdown import note_if_hidden, whole_record
from holdfast.interop.ragit_artifacts import add_artifacts
from holdfast.interop.ragit_sessions import LESSON_KINDS, Wrap, as_sessions, read_wrap, with_current
from holdfast.interop.source import SourceFolder
from holdfast.interop.toml_text import load_toml
from holdfast.model.limits import PAYLOAD_BYTES, RECORD_BYTES
from holdfast.model.paths import inside
from holdfast.model.promotion import session_sources
from holdfast.model.records import Record, derived_id, is_record_path, text_digest
from holdfast.model.text import decode, folded
from holdfast.model.times import to_the_second

HOME = ".ragit"

_PLACES = {
    "corpus_dir": "docs/memory",
    "session_dir": f"{HOME}/memory/sessions",
    "working_dir": f"{HOME}/memory/working",
}
_TYPED_FOLDERS = {"docs/adr": "decisions", "docs/plan": "plans", "docs/glossary": "glossary", "docs/pbd": "facts"}
_TITLE_PREFIX = re.compile(r"^(?:ADR|Glossary|Plan|PBD): +(?=\S)")
_ALIASES = re.compile(r"(?m)^- \*\*Aliases\*\*: (.+)")


def project_of(folder: Path) -> Path | None:
    """The project's root, given that folder, its `.ragit` or its `.ragit/memory`."""
    if folder.name == "memory" and folder.parent.name == HOME:
        return folder.parent.parent
    if folder.name == HOME:
        return folder.parent
    return folder if (folder / HOME).exists() else None


def read_project(project: Path, *, is_here: bool = False) -> ImportBatch:
    """Promoted documents as records, sessions as threads, and what was never promoted as candidates.

    `is_here` says that it is the repository which is imported into, so that its documents are searched already.
    """
    batch = ImportBatch()
    source = SourceFolder(project, batch)
    places = _places(source)
    documents = source.names(places["corpus_dir"], ".md", leave=is_index)
    session_files = source.names(places["session_dir"], ".json")
    for origin in documents:
        with batch.omissions.trying(origin):
            _add_document(batch, origin, origin[len(places["corpus_dir"]) + 1 :], source)
    in_place = _add_typed_documents(batch, source, places["corpus_dir"], is_here=is_here)
    wraps = []
    for origin in session_files:
        with batch.omissions.trying(origin):
            wraps.append(read_wrap(source.read(origin, PAYLOAD_BYTES) or b"", origin, batch.omissions))
    wraps.sort(key=lambda wrap: (wrap.created_at, wrap.session_id))
    with batch.omissions.trying(origin := f"{places['working_dir']}/current.json"):
        if (current := source.read(origin, PAYLOAD_BYTES)) is not None:
            wraps = with_current(wraps, read_wrap(current, origin, batch.omissions))
    batch.sessions = as_sessions(wraps)
    batch.records += list(_never_promoted(wraps, [*in_place, *(each.record for each in batch.records)]))
    add_artifacts(batch, source)
    return batch


def _places(source: SourceFolder) -> dict[str, str]:
    settings = f"{HOME}/config.toml"
    table = load_toml(decode(source.read(settings, RECORD_BYTES) or b""), settings).get("memory", {})
    places = {key: table.get(key, usual) if isinstance(table, dict) else None for key, usual in _PLACES.items()}
    for key, place in places.items():
        if not isinstance(place, str):
            raise invalid(f"memory.{key} in {settings} is not a path")
    return {key: inside(str(place), f"memory.{key} in {settings}") for key, place in places.items()}


def _add_document(batch: ImportBatch, origin: str, name: str, source: SourceFolder) -> None:
    if not is_record_path(name):
        batch.omissions.add(origin, "it is not a promoted document")
        return
    original = data = source.read(origin, LARGEST_FILE) or b""
    record = whole_record(batch, origin, original, name)
    fields = read_front_matter(decode(original)).fields
    if "promoted_at" in fields and "id" not in fields:
        record = _promoted(record, fields.get("source_session"))
        # RAGit's own keys and the text stay, so it can go on reading the file.
        data = rewrite_fields(
            original, {key: value for key, value in stored_fields(record).items() if key not in fields}
        )
    batch.records.append(IncomingRecord(origin, record, True, data, name, original, exact=True))


def _add_typed_documents(batch: ImportBatch, source: SourceFolder, corpus: str, *, is_here: bool) -> list[Record]:
    """Later versions promote into a folder for each type, among the team's own documents. Returns those left there."""
    left = []
    for folder, ours in _TYPED_FOLDERS.items():
        for origin in () if f"{folder}/".startswith(f"{corpus}/") else source.names(folder, ".md", leave=is_index):
            with batch.omissions.trying(origin):
                name, data = ours + origin.removeprefix(folder), source.read(origin, LARGEST_FILE) or b""
                note_if_hidden(batch, origin, decode(data))
                is_promoted = "promoted_at" in read_front_matter(decode(data)).fields
                if is_here:
                    batch.omissions.add(origin, "it is a document of this repository, and is searched where it is")
                    left += [_promoted(whole_record(batch, origin, data, name), None)] if is_promoted else []
                elif is_promoted:
                    _add_document(batch, origin, name, source)
                else:
                    batch.omissions.add(origin, "it is not a promoted document; copy it here, and search will find it")
    return left


def _promoted(record: Record, session: object) -> Record:
    aliases = _ALIASES.search(record.body) if record.kind == "glossary" else None
    return record.replace(
        title=_TITLE_PREFIX.sub("", record.title),
        aliases=record.aliases or [word.strip() for word in (aliases[1].split(",") if aliases else ()) if word.strip()],
        sources=record.sources or session_sources(session if isinstance(session, str) else None, None),
    )


def _never_promoted(wraps: list[Wrap], documents: list[Record]) -> Iterator[IncomingRecord]:
    promoted: dict[str, list[Record]] = {}
    for document in documents:
        promoted.setdefault(folded(document.title), []).append(document)
    for wrap in wraps:
        for number, candidate in enumerate(wrap.promotion_candidates):
            draft = candidate.draft(session_id=wrap.session_id, commit=wrap.source_head_sha)
            claim = folded(candidate.decision or candidate.definition or candidate.summary.partition("\n\n## ")[0])
            kinds = (draft.kind, "fact") if LESSON_KINDS.keys() & draft.tags else (draft.kind,)
            namesakes = [each for each in promoted.get(folded(draft.title), ()) if each.kind in kinds]
            if any(claim in folded(each.body) or each.sources[:1] == draft.sources[:1] for each in namesakes):
                continue
            written = {name: getattr(draft, name) for name in ("kind", "title", "body", "sources", "tags", "aliases")}
            record = Record(
                id=derived_id(f"ragit:{text_digest(draft.title, draft.body)}"),
                status="candidate",
                access=draft.access or "all",
                created=to_the_second(wrap.created_at),
                **written,
            )
            yield IncomingRecord(f"{wrap.origin}#promotionCandidates[{number}]", record, reviewed=False)
