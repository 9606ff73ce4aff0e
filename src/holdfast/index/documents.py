"""What the index keeps of one file: its passages, with secrets masked, and the facts that filters ask about."""

import re
from typing import NamedTuple, get_args

from holdfast.formats.access import WITHHELD_NOTE, may_restrict, read_access
from holdfast.formats.core_file import may_be_restricted
from holdfast.formats.document_matter import read_document_matter, stated_title, words_about
from holdfast.formats.document_places import declared_record, files_named
from holdfast.formats.document_status import DocumentStatus, read_status
from holdfast.formats.front_matter import FrontMatter, read_front_matter
from holdfast.formats.markup import without_comments
from holdfast.formats.record_file import conflict_line, read_record
from holdfast.index import changelogs
from holdfast.index.chunks import Chunk, split
from holdfast.index.corpus import Problem
from holdfast.index.terms import terms
from holdfast.model.documents import CHANGELOG, INSTRUCTIONS, kind_of
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.proofs import without_proof
from holdfast.model.records import Anchor, Record, Status, expiry, is_id, kind_named
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import decode, masked_line, one_line

_LONGEST_TITLE = 300
# The share of control characters that a text may have. Random bytes have twice as many.
_MOST_STRAY = 0.05


class Document(NamedTuple):
    """A document or a record. `name` is the text that stands for the whole file.

    A document's `status` may go on with ` by ` and its successor, and its `supersedes` are paths.
    """

    chunks: list[Chunk]
    name: str = ""
    kind: str = "doc"
    title: str = ""
    record: str | None = None
    status: str = "active"
    access: str = "all"
    expires: float | None = None
    tags: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    problem: Problem | None = None
    masked: bool = False
    applies: tuple[str, ...] = ()


def from_record(data: bytes | str, path: str, scope: str) -> Document:
    """A record's file. One that cannot be served has a problem and no passages."""
    reading = read_record(data, path, scope)
    fault = reading.problem
    problem = Problem(fault.code, mask_secrets(str(fault)), fault.for_people) if fault else None
    record = reading.record
    if record is None:
        return Document([], problem=problem)
    prose = without_proof(record.body, keep_lines=True)
    title, body = masked_line(record.title, _LONGEST_TITLE), mask_secrets(prose)
    targets = record.places
    labels = mask_secrets("\n".join([*record.tags, *record.aliases, *targets, *_description(data)]))
    chunks = split(without_comments(body, path), path, first_line=reading.body_line, title=title)
    return Document(
        chunks=chunks or [Chunk((title,), title, 1, max(reading.body_line - 1, 1))],
        name=f"{title}\n{labels}\n{record.id}",
        kind=record.kind,
        title=title,
        record=record.id,
        status=record.status,
        access=record.access,
        expires=expiry(record),
        tags=tuple(map(mask_secrets, record.tags)),
        supersedes=tuple(record.supersedes),
        anchors=tuple(anchor for anchor in record.anchors if mask_secrets(anchor.target) == anchor.target),
        problem=problem,
        masked=body != prose,
        applies=tuple(map(mask_secrets, record.applies or ())),
    )


def _description(data: bytes | str) -> list[str]:
    """What a note from another tool says it is about. Records have no such field."""
    text = data if isinstance(data, str) else decode(data)
    fields = read_front_matter(text).fields if re.search("(?im)^(?:description|summary)", text) else {}
    return [value for key in ("description", "summary") if isinstance(value := fields.get(key), str)]


def from_page(data: bytes, path: str) -> Document:
    """A store's file that is not a record, such as core memory. Its status and expiry count as a record's do."""
    text, document = decode(data), from_document(data, path)
    if not may_be_restricted(text, read_front_matter(text)):
        return document
    as_record = from_record(text.encode("utf-8", "replace")[:RECORD_BYTES].decode("utf-8", "ignore"), path, "project")
    if as_record.record is None or as_record.status != "active":
        return Document([], problem=as_record.problem)
    problem = as_record.problem or document.problem
    return document._replace(access=as_record.access, expires=as_record.expires, problem=problem)


def from_document(data: bytes, path: str) -> Document:
    """Any other file of prose."""
    plain = decode(data)
    if "\0" in plain and len(re.findall(r"[\x00-\x08\x0e-\x1f]", plain)) > len(plain) * _MOST_STRAY:
        return Document([], problem=Problem("FILE_SKIPPED", f"{path} is not text"))
    plain = without_noise(plain)
    if line := _open_conflict(plain):
        reason = f"{path}:{line}: it has merge conflict markers"
        return Document([], problem=Problem("FILE_SKIPPED", reason, may_restrict(plain)))
    text = mask_secrets(plain)
    matter = read_front_matter(text)
    access, mistake = read_access(matter)
    stray = _stray_record(text, matter, path)
    if stray and stray.status != "active":
        return Document([])
    return _described(text, path)._replace(
        access=access,
        expires=expiry(stray) if stray else None,
        problem=mistake and Problem("RECORD_INVALID", f"{path}:{mistake[0]}: {mistake[1]}{WITHHELD_NOTE}", True),
        masked=text != plain,
    )


def without_noise(text: str) -> str:
    """The text without NULs and the colours of pasted terminal output. Either could hide a secret from the scanner."""
    return re.sub(r"\x1b\[[\d;]*m", "", text.replace("\0", ""))


def _stray_record(text: str, matter: FrontMatter, path: str) -> Record | None:
    """The record in a file that says it is one, although it lies outside the store."""
    said = {key: str(matter.fields.get(key) or "").strip().lower() for key in ("id", "kind", "status")}
    is_record = is_id(said["id"]) and kind_named(said["kind"]) and said["status"] in ("", *get_args(Status))
    if is_record or said["status"] == "candidate":
        return read_record(text[: RECORD_BYTES // 2], path).record
    return None


def _described(text: str, path: str) -> Document:
    """A document's passages, and what it says about itself."""
    matter = read_document_matter(text)
    body = without_comments(_without_listing(matter.body), path)
    stated, about = one_line(stated_title(matter), _LONGEST_TITLE), words_about(matter)
    listed = matter.fields.get("tags") or []
    tags = [tag.strip() for tag in (listed.split(",") if isinstance(listed, str) else listed) if isinstance(tag, str)]
    name = re.sub("[/_-]", " ", re.sub(r"(?<=[^/])\.\w+$", "", path))
    kind = kind_of(path, str(matter.fields.get("type") or matter.fields.get("kind") or ""))
    if kind == "doc" and (entries := changelogs.entries(body, path, matter.body_line)):
        return Document(entries, "\n".join([name, *tags]), CHANGELOG, tags=tuple(tags))
    chunks = split(body, path, first_line=matter.body_line, title=stated)
    chunks = [chunk for chunk in chunks if not _says_nothing(chunk, path)]
    if not chunks and (stated or about or tags):  # A note that is all front matter.
        chunks = split("\n".join(text.split("\n")[1 : matter.body_line - 2]), "", first_line=2, title=stated)
    title = next((chunk.headings[0] for chunk in chunks if chunk.headings), "")
    found = DocumentStatus() if kind == INSTRUCTIONS else read_status(matter, path)
    # A description mostly repeats the text, and would only dilute the title.
    said = set(terms(body)) if about else set()
    unsaid = [word for word in dict.fromkeys(" ".join(about).split()) if not said.issuperset(terms(word))]
    declared = declared_record(matter, path)
    return Document(
        chunks=chunks,
        name="\n".join([name, title, *tags, *unsaid]),
        kind=kind,
        title=title,
        status=f"{found.status} by {found.successor}" if found.successor else found.status or "active",
        tags=tuple(tags),
        supersedes=found.supersedes,
        anchors=tuple(declared.anchors if declared else ()),
        applies=(*((declared and declared.applies) or ()), *files_named(matter, path)),
    )


def _says_nothing(chunk: Chunk, path: str) -> bool:
    """Whether a passage is only markup, such as `:orphan:` or a label, or only the heading of a store's index."""
    if path.rpartition("/")[2] == "MEMORY.md" and (chunk.text,) == chunk.headings[-1:]:
        return True
    return all(re.fullmatch(r"\s*(?::[\w-]+:|\.\. _[^:]+:)?\s*", line[:200]) for line in chunk.text.split("\n"))


def _open_conflict(text: str) -> int | None:
    """The line of a merge conflict, unless it is only an example of one, in a code block."""
    line = conflict_line(text)
    if line is None or "\n=======" not in text or "\n>>>>>>> " not in text:
        return None
    fences = sum(above.lstrip().startswith(("```", "~~~")) for above in text.split("\n")[:line])
    return None if fences % 2 else line


def _without_listing(text: str) -> str:
    """The text with a generated index blanked: it only repeats titles, and would outlive the records it names."""
    start = text.find("<!-- holdfast:")
    end = text.find("<!-- holdfast:", start + 1)
    if start < 0 or end < 0 or "index" not in text[start : start + 40]:
        return text
    end = text.find("-->", end) + 3 if "-->" in text[end:] else len(text)
    return text[:start] + "\n" * text.count("\n", start, end) + text[end:]
