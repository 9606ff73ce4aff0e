"""Stormbuffer: a store's `records/`, or the JSON that `sbuf export` writes. A record is TOML between `+++` lines."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, Literal

from holdfast.formats.payload import check_size
from holdfast.formats.record_file import LARGEST_FILE, render_record
from holdfast.formats.record_rewrite import rewrite_fields
from holdfast.interop.import_batch import ImportBatch, IncomingRecord, invalid
from holdfast.interop.source import SourceFolder, check_count
from holdfast.interop.toml_text import load_toml
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Kind, Record, Source, SourceKind, is_id, title_line
from holdfast.model.shape import Shape
from holdfast.model.text import decode, unix_lines
from holdfast.model.times import parse_time
from holdfast.model.validation import parse
from holdfast.store.core_files import markdown_in
from holdfast.store.places import read_file

PROJECT_STORE = ".sbuf"

_VERSION = 1
_FILES_TO_TELL_BY = 3
_SETTINGS = "store.toml"
_RECORD = re.compile(r"\+\+\+[ \t]*+\n(.*?)\n\+\+\+[ \t]*+(?:\n|\Z)(?:[ \t]*+\n|(?!))*+(.*)", re.DOTALL)
_OPEN_TO_AGENTS = re.compile(r"""(?m)^access *= *["']agent["']""")


class _Source(Shape):
    kind: SourceKind
    reference: str
    actor: str | None = None
    observed_at: str | None = None
    revision: str | None = None
    content_hash: str | None = None


class _Header(Shape):
    id: str
    title: str
    kind: Kind
    scope: str
    status: Literal["candidate", "active", "superseded", "archived"]
    access: Literal["human", "agent"]
    created_at: str
    updated_at: str | None = None
    tags: list[str] = []
    aliases: list[str] = []
    supersedes: list[str] = []
    sources: list[_Source] = []


def is_store(folder: Path) -> bool:
    """Whether a folder is a store, or a project that has one."""
    if (folder / PROJECT_STORE).exists() or ((folder / _SETTINGS).is_file() and (folder / "records").is_dir()):
        return True
    for name in markdown_in(folder / "records")[:_FILES_TO_TELL_BY]:
        with suppress(OSError, HoldfastError):
            if (read_file(folder / "records" / name, LARGEST_FILE) or b"").startswith(b"+++"):
                return True
    return False


def store_around(folder: Path) -> Path | None:
    """The store's root, given its `records` folder."""
    return folder.parent if folder.name == "records" and is_store(folder.parent) else None


def is_export(value: object) -> bool:
    """Whether JSON is Stormbuffer's export."""
    return isinstance(value, dict) and "format_version" in value and "records" in value


def read_store(folder: Path) -> ImportBatch:
    """The records of a store, or of the project's store below this folder."""
    batch = ImportBatch()
    source = SourceFolder(folder, batch)
    prefix = f"{PROJECT_STORE}/" if (folder / PROJECT_STORE).exists() else ""
    settings = load_toml(decode(source.read(prefix + _SETTINGS, RECORD_BYTES) or b""), _SETTINGS)
    _check_version(settings.get("format_version", _VERSION), "the store")
    # A project's store may have come with a clone, and must not reach the global one.
    may_be_global = not prefix and folder.name != PROJECT_STORE
    batch.is_private = settings.get("visibility") == "private"
    for name in source.names(f"{prefix}records", ".md"):
        with batch.omissions.trying(name):
            _add(batch, name, decode(source.read(name, LARGEST_FILE) or b""), may_be_global)
    return _without_refused_links(batch)


def read_export(value: Any) -> ImportBatch:
    """The records of an export. Their `path` is never used."""
    if not is_export(value) or not isinstance(value["records"], list):
        raise invalid("it is not a Stormbuffer export: it has no format_version, or no list of records")
    _check_version(value["format_version"], "the export")
    check_count(len(value["records"]))
    batch = ImportBatch()
    for number, item in enumerate(value["records"]):
        with batch.omissions.trying(origin := f"records[{number}]"):
            if not isinstance(item, dict) or not isinstance(item.get("markdown"), str):
                raise invalid("it has no markdown")
            _add(batch, origin, unix_lines(item["markdown"].encode("utf-8", "replace").decode()), True)
    return _without_refused_links(batch)


def _add(batch: ImportBatch, origin: str, text: str, may_be_global: bool) -> None:
    check_size(len(text), "it", RECORD_BYTES)
    if not (parts := _RECORD.match(text)):
        raise invalid("it does not open with TOML between +++ lines")
    if not _OPEN_TO_AGENTS.search(parts[1]):
        batch.for_people.add(origin)
    table = load_toml(parts[1], "its front matter")
    _check_version(table.pop("format_version", None), "it")
    unknown = sorted(table.keys() - _Header.defaults.keys())
    header = parse(_Header, _as_text({key: table[key] for key in table if key not in unknown}), python_names=True)
    record = _record(header, parts[2], "global" if may_be_global and header.scope == "global" else "project")
    # Holdfast has no use for these keys, but a record's file keeps them.
    sources = [{key: text for key, text in source.values().items() if text} for source in header.sources]
    data = rewrite_fields(render_record(record).encode(), {"sources": list(sources), "updated": header.updated_at})
    batch.records.append(IncomingRecord(origin, record, reviewed=header.status != "candidate", data=data))
    if unknown:
        batch.omissions.partly(origin, f"Holdfast does not know its {', '.join(unknown)}")


def _without_refused_links(batch: ImportBatch) -> ImportBatch:
    """Stormbuffer archives a rejected candidate. Here an archived record would still retire what it names."""
    retired = {each.record.id for each in batch.records if each.record.status == "superseded"}
    for number, item in enumerate(batch.records):
        links = [old for old in item.record.supersedes if old in retired]
        if item.record.status == "archived" and links != item.record.supersedes:
            batch.records[number] = item.replace(record=item.record.replace(supersedes=links))
            batch.omissions.partly(item.origin, "it never replaced what it names, so that link is left out")
    return batch


def _record(header: _Header, body: str, scope: str) -> Record:
    ids = [name.lower() for name in (header.id, *header.supersedes)]
    if not all(map(is_id, ids)):
        raise invalid("its id, or one that it supersedes, is not a UUID")
    parse_time(header.created_at, "created_at")
    return Record(
        id=ids[0],
        kind=header.kind,
        title=title_line(header.title),
        body=body.rstrip(),
        status=header.status,
        scope=scope,
        tags=header.tags,
        aliases=header.aliases,
        sources=[Source(source.kind, source.reference) for source in header.sources],
        supersedes=ids[1:],
        access="human" if header.access == "human" else "all",
        created=header.created_at,
        proposed_by=next((source.actor for source in header.sources if source.actor), None),
    )


def _as_text(value: object) -> object:
    """TOML's dates as the text that Stormbuffer itself writes, for a file that was edited by hand."""
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value


def _check_version(version: object, what: str) -> None:
    if not isinstance(version, int):
        raise invalid(f"{what} has no whole number as its format_version")
    if version != _VERSION:
        message = f"{what} is not in Stormbuffer's format {_VERSION}, the one that this version reads"
        raise HoldfastError("FORMAT_UNSUPPORTED", message, "upgrade Holdfast.")
