"""Reading Markdown files as records: complete Holdfast records, and the loose notes that agents keep."""

import re

from holdfast.formats.core_file import is_hidden
from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.index_block import authored
from holdfast.formats.links import relative_links
from holdfast.formats.record_file import APPLIES_KEYS, read_record
from holdfast.interop.import_batch import ImportBatch, IncomingRecord, invalid
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record, Source, derived_id, text_digest
from holdfast.model.text import decode, folded
from holdfast.model.times import timestamp, to_the_second

_CARRIED_KEYS = frozenset(
    ("name", "title", "description", "kind", "type", "status", "tags", "aliases", "sources", "anchors", "expires")
) | {"access", "created", "modified", "proposed_by", "proof", "triggers", "guard", *APPLIES_KEYS}
_POINTER = re.compile(r"[ \t]*+(?:[-*+]|\d++\.)[ \t]++[*_]{0,2}\[(?:[^\]\\\n]|\\.|(?!))*+\]\((?![a-zA-Z]++:)[^)\n]*+\)")
_YEAR_9000 = 221_845_392_000


def note_if_hidden(batch: ImportBatch, origin: str, text: str) -> None:
    """Remember a file that is for people only."""
    if is_hidden(text):
        batch.for_people.add(origin)


def whole_record(batch: ImportBatch, origin: str, data: bytes, name: str, scope: str = "project") -> Record:
    """Read the file as a store would under this name. Raises if it holds no record."""
    note_if_hidden(batch, origin, decode(data))
    reading = read_record(data, name, scope)
    if reading.record:
        return reading.record
    if reading.problem is None:
        raise invalid("it is empty")
    reason, hint = f"line {reading.problem.line}: {reading.problem.reason}", "mend the file."
    if reading.problem.code == "FORMAT_UNSUPPORTED":
        raise HoldfastError("FORMAT_UNSUPPORTED", reason, hint)
    raise HoldfastError("LIMIT_EXCEEDED" if reading.problem.code == "LIMIT_EXCEEDED" else "INVALID_INPUT", reason, hint)


def loose_note(
    batch: ImportBatch, name: str, text: str, tool: str, modified: float, known_keys: frozenset[str] = frozenset()
) -> IncomingRecord:
    """A note that nobody has reviewed. Its id follows its text, so a note that has changed arrives as a new one."""
    record = whole_record(batch, name, text.encode(), name)
    matter = read_front_matter(text)
    description, stated = matter.fields.get("description"), matter.fields.get("modified")
    body = record.body
    if isinstance(description, str) and folded(description).removesuffix("...") not in folded(f"{record.title} {body}"):
        body = f"{description.strip()}\n\n{body}".rstrip()
    if not body:
        raise invalid("it is empty")
    if unknown := sorted(matter.fields.keys() - _CARRIED_KEYS - known_keys):
        batch.omissions.partly(name, f"its front matter's {', '.join(unknown)} is left out")
    if matter.flaws:
        batch.omissions.partly(name, f"line {matter.flaws[0].line}: {matter.flaws[0].reason}")
    if any(relative_links(body)):
        batch.omissions.partly(name, "its relative links are kept as written, though the record has a new path")
    on_disk = to_the_second(timestamp(min(max(modified, 0), _YEAR_9000)))
    record = record.replace(
        id=derived_id(f"{name}:{text_digest(record.title, body)}"),
        body=body,
        path="",
        sources=[*record.sources, Source("conversation", f"{tool}: {name}")],
        supersedes=[],
        created=record.created or (stated if isinstance(stated, str) and stated else on_disk),
        approved_by=None,
    )
    return IncomingRecord(name, record, reviewed=False)


def index_prose(text: str) -> str:
    """What an index says besides pointing to the files around it, or nothing if that is only headings."""
    lines = [line for line in authored(text).split("\n") if not _POINTER.match(line)]
    has_prose = any(line.strip() and not line.startswith("#") for line in lines)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() + "\n" if has_prose else ""
