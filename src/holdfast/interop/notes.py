"""Folders of Markdown that hold no core memory: ADRs, Cline's memory bank, Serena's memories, and Obsidian vaults."""

import re
from contextlib import suppress
from pathlib import Path

from holdfast.formats.document_matter import read_document_matter
from holdfast.formats.document_status import read_status
from holdfast.formats.record_file import LARGEST_FILE
from holdfast.interop.import_batch import ImportBatch, IncomingRecord
from holdfast.interop.markdown import foreign_note
from holdfast.interop.source import SourceFolder
from holdfast.model.documents import kind_of
from holdfast.model.errors import HoldfastError
from holdfast.model.records import APPROVED, Kind
from holdfast.model.text import decode
from holdfast.store.core_files import contents_of
from holdfast.store.places import read_file

CLINE_FOLDER = "memory-bank"
SERENA_FOLDER = ".serena/memories"
ADR_FOLDERS = ("docs/adr", "doc/adr", "docs/adrs", "docs/decisions", "docs/architecture/decisions", "adr", "decisions")

_CLINE_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("projectbrief.md", "productcontext.md", "systempatterns.md", "techcontext.md"), "fact"),
    **dict.fromkeys(("activecontext.md", "progress.md"), "checkpoint"),
}
_NOT_AN_ADR = r"(?i)(?:^|/)(?:readme|_?index|toc|(?:[^/]*adr[-_]|0+[-_])?template(?:-(?:bare|minimal))*)\.md$"
_TEMPLATES = r"(?i)(?:^|/)_?templates/"
_FILES_TO_TELL_BY = 10


def is_memory_bank(folder: Path) -> bool:
    """Whether a folder has the files of Cline's memory bank."""
    known = _CLINE_KINDS.keys() & map(str.lower, contents_of(folder).files)
    return len(known) >= (1 if folder.name == CLINE_FOLDER else 2)


def is_adr_folder(folder: Path) -> bool:
    """Whether a folder is named as one of ADRs is, or most of its files are numbered and state a status."""
    names = [name for name in contents_of(folder).files if not re.search(_NOT_AN_ADR, name)][:_FILES_TO_TELL_BY]
    if names and kind_of(f"{folder.name}/") == "adr":
        return True
    stated = 0
    for name in names:
        with suppress(OSError, HoldfastError):
            matter = read_document_matter(decode(read_file(folder / name, LARGEST_FILE) or b""))
            stated += bool(re.search(r"\d{3}", name) and read_status(matter, name).status)
    return 2 * stated > len(names)


def read_adrs(folder: Path) -> ImportBatch:
    """Each ADR as a decision with its status, linked to the one that it supersedes."""
    batch, texts = _read(folder, "ADR", _NOT_AN_ADR, "it is a template or an index")
    ids = {each.origin: each.record.id for each in batch.records}
    statuses = {name: read_status(read_document_matter(texts[name]), name) for name in ids}
    replaced = {name: set(stated.supersedes) for name, stated in statuses.items()}
    for name, stated in statuses.items():
        if stated.status == "superseded" and stated.successor in replaced:
            replaced[stated.successor].add(name)

    def decision(each: IncomingRecord) -> IncomingRecord:
        older = sorted(replaced[each.origin] & ids.keys() - {each.origin}) if each.record.status in APPROVED else []
        return each.replace(record=each.record.replace(kind="decision", supersedes=[ids[name] for name in older]))

    batch.records = list(map(decision, batch.records))
    return batch


def read_memory_bank(folder: Path) -> ImportBatch:
    """Each file as a fact, except the two about work in progress, which are checkpoints."""
    batch, _ = _read(folder, "Cline memory bank")
    batch.records = [_as_kind(each, _CLINE_KINDS.get(each.origin.lower())) for each in batch.records]
    return batch


def read_serena(folder: Path) -> ImportBatch:
    """Each memory as a fact, or as a procedure if its name says that it tells how to work."""
    batch, _ = _read(folder, "Serena memory")
    how_to = "command|convention|complet|checklist|workflow"
    batch.records = [_as_kind(each, "procedure" if re.search(how_to, each.origin) else None) for each in batch.records]
    return batch


def read_vault(folder: Path) -> ImportBatch:
    """The notes of an Obsidian vault."""
    return _read(folder, "Obsidian", _TEMPLATES, "it holds templates")[0]


def _read(folder: Path, tool: str, left_out: str = "", reason: str = "") -> tuple[ImportBatch, dict[str, str]]:
    batch, texts = ImportBatch(), {}
    source = SourceFolder(folder, batch)
    unwanted: dict[str, None] = {}

    def leave(name: str) -> bool:
        if found := left_out and re.search(left_out, name):
            unwanted[name[: found.end()]] = None  # A folder is listed once.
        return bool(found)

    names = source.names("", ".md", leave)
    for name in unwanted:
        batch.omissions.add(name, reason)
    for name in names:
        with batch.omissions.trying(name):
            texts[name] = decode(source.read(name, LARGEST_FILE) or b"")
            batch.records.append(foreign_note(batch, name, texts[name], tool, source.modified(name)))
    return batch, texts


def _as_kind(note: IncomingRecord, kind: Kind | None) -> IncomingRecord:
    return note.replace(record=note.record.replace(kind=kind)) if kind else note
