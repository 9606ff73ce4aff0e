"""Reading Markdown files as records: complete Holdfast records, and the loose notes that agents keep."""

import re

from holdfast.formats.access import read_access
from holdfast.formats.core_file import is_hidden
from holdfast.formats.document_matter import read_document_matter
from holdfast.formats.document_status import read_status
from holdfast.formats.front_matter import FrontMatter, read_front_matter
from holdfast.formats.index_block import authored, is_index
from holdfast.formats.links import relative_links
from holdfast.formats.markup import headings, without_comments
from holdfast.formats.record_file import APPLIES_KEYS, read_record
from holdfast.formats.yaml_values import Value
from holdfast.interop.import_batch import ImportBatch, IncomingRecord, invalid
from holdfast.model.documents import RETIRED, record_status
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record, Source, derived_id, kind_named, seconds_at, text_digest
from holdfast.model.text import decode, folded
from holdfast.model.times import timestamp, to_the_second

_CARRIED_KEYS = frozenset(
    ("name", "title", "description", "kind", "type", "status", "tags", "aliases", "sources", "anchors", "expires")
) | {"access", "created", "modified", "proposed_by", "proof", "triggers", "guard", *APPLIES_KEYS}
_FOREIGN_KEYS = ("title", "name", "description", "tags", "aliases", "access", "expires", "created")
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
    _note_losses(batch, name, matter, body, frozenset())
    # It may be an ADR that does not say so.
    if not matter.fields.get("status") and (in_text := read_status(matter, name).status) in RETIRED:
        record = record.replace(status=record_status(in_text))
    record = record.replace(
        id=derived_id(f"{name}:{text_digest(record.title, body)}"),
        title=record.title if _names_itself(matter, name) else _name_as_title(name),
        body=body,
        path="",
        sources=[*record.sources, Source("conversation", f"{tool}: {name}")],
        supersedes=[],
        created=record.created or (stated if isinstance(stated, str) and stated else _date(modified)),
        approved_by=None,
    )
    return IncomingRecord(name, record, reviewed=False)


def foreign_note(
    batch: ImportBatch, name: str, text: str, tool: str, modified: float, known_keys: frozenset[str] = frozenset()
) -> IncomingRecord:
    """A document that was never meant as a record. Its keys mean what its author likes, so they follow its text."""
    access, _ = read_access(read_front_matter(text))
    if access == "human":
        batch.for_people.add(name)
    matter = read_document_matter(text)
    lists = {key: _texts(value) for key, value in matter.fields.items() if key not in known_keys}
    first = {key: values[0] for key, values in lists.items() if values}
    heading = next(headings(without_comments(matter.body, name).split("\n"), name), None)
    own_title = heading.title if heading and heading.level == 1 else _name_as_title(name)
    title = first.get("title") or first.get("name") or own_title
    others = [f"- {key}: {', '.join(lists[key])}" for key in first if key not in _FOREIGN_KEYS]
    body = "\n\n".join(filter(None, [first.get("description"), matter.body.strip("\n").rstrip(), "\n".join(others)]))
    if not body:
        raise invalid("it is empty")
    _note_losses(batch, name, matter, body, known_keys)
    if nested := [key for key, value in matter.fields.items() if isinstance(value, dict) and value]:
        batch.omissions.partly(name, f"its front matter's {', '.join(nested)} is left out")
    dates = (first[key] for key in ("created", "date") if key in first and seconds_at(first[key]) is not None)
    record = Record(
        id=derived_id(f"{name}:{text_digest(title, body)}"),
        kind=kind_named(first.get("kind") or first.get("type") or "") or "fact",
        title=title,
        body=body,
        status=record_status(read_status(matter, name).status),
        tags=[tag.strip(" #") for tags in lists.get("tags", ()) for tag in tags.split(",")],
        aliases=lists.get("aliases", []),
        sources=[Source("document", f"{tool}: {name}")],
        expires=first.get("expires"),
        access=access,
        created=next(dates, _date(modified)),
    )
    return IncomingRecord(name, record, reviewed=False)


def _texts(value: Value) -> list[str]:
    items = value if isinstance(value, list) else [value]
    texts = [text for item in items for text in (_texts(item) if isinstance(item, list) else [item])]
    return [text.strip() for text in texts if isinstance(text, str) and text.strip() not in ("", "null", "~")]


def _note_losses(batch: ImportBatch, name: str, matter: FrontMatter, body: str, known_keys: frozenset[str]) -> None:
    if flaws := [flaw for flaw in matter.flaws if flaw.text.partition(":")[0].lower() not in known_keys]:
        batch.omissions.partly(name, f"line {flaws[0].line}: {flaws[0].reason}")
    if any(relative_links(body)):
        batch.omissions.partly(name, "its relative links are kept as written, though the record has a new path")


def _names_itself(matter: FrontMatter, name: str) -> bool:
    """Whether a note has a title. A first heading such as `## Owner` is only that of a section."""
    is_section = re.match(r"\s*+#{2,6}[ \t]", matter.body)
    return bool(matter.fields.get("title") or matter.fields.get("name") or not is_section or is_index(name))


def _name_as_title(name: str) -> str:
    return re.sub(r"[-_. ]+", " ", re.sub(r"(?i)(?:\.instructions)?\.mdc?$", "", name.rpartition("/")[2])).strip()


def _date(modified: float) -> str:
    return to_the_second(timestamp(min(max(modified, 0), _YEAR_9000)))


def index_prose(text: str) -> str:
    """What an index says besides pointing to the files around it, or nothing if that is only headings."""
    lines = [line for line in authored(text).split("\n") if not _POINTER.match(line)]
    has_prose = any(line.strip() and not line.startswith("#") for line in lines)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() + "\n" if has_prose else ""
