"""What the index keeps of one file: its passages, with secrets masked, and the facts that filters ask about."""

import re
from typing import NamedTuple

from holdfast.formats.access import WITHHELD_NOTE, may_restrict, read_access
from holdfast.formats.core_file import may_be_restricted
from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.record_file import conflict_line, read_record
from holdfast.index.chunks import Chunk, split
from holdfast.index.corpus import Problem
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.proofs import without_proof
from holdfast.model.records import Anchor, expiry
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import decode, masked_line, one_line

_TYPES = ("adr", "prd", "srs", "spec", "plan", "ddd", "glossary", "pbd")
_TYPE_NAMES = {
    **{name: kind for kind in _TYPES for name in (kind, kind + "s")},
    "decision": "adr",
    "decisions": "adr",
    "specification": "spec",
}
_LONGEST_TITLE = 300
# The share of control characters that a text may have. Random bytes have twice as many.
_MOST_STRAY = 0.05


class Document(NamedTuple):
    """A document or a record. `name` is the text that stands for the whole file."""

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
    labels = mask_secrets("\n".join([*record.tags, *record.aliases, *targets]))
    chunks = split(body, path, first_line=reading.body_line, title=title)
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
    if "\0" in plain:
        if len(re.findall(r"[\x00-\x08\x0e-\x1f]", plain)) > len(plain) * _MOST_STRAY:
            return Document([], problem=Problem("FILE_SKIPPED", f"{path} is not text"))
        plain = plain.replace("\0", "")
    if line := _open_conflict(plain):
        reason = f"{path}:{line}: it has merge conflict markers"
        return Document([], problem=Problem("FILE_SKIPPED", reason, may_restrict(plain)))
    plain = re.sub(r"\x1b\[[\d;]*m", "", plain)  # The colours of pasted terminal output.
    text = mask_secrets(plain)
    matter = read_front_matter(text)
    access, mistake = read_access(matter)
    fields = {key: value for key, value in matter.fields.items() if isinstance(value, str)}
    stated = one_line(fields.get("title", ""), _LONGEST_TITLE)
    chunks = split(_without_listing(matter.body), path, first_line=matter.body_line, title=stated)
    chunks = [chunk for chunk in chunks if not _says_nothing(chunk, path)]
    title = next((chunk.headings[0] for chunk in chunks if chunk.headings), "")
    listed = matter.fields.get("tags") or []
    tags = [tag.strip() for tag in (listed.split(",") if isinstance(listed, str) else listed) if isinstance(tag, str)]
    return Document(
        chunks=chunks,
        name="\n".join([re.sub("[/_-]", " ", path.rpartition(".")[0]), title, *tags]),
        kind=_type_of(fields.get("type") or fields.get("kind") or "", path),
        title=title,
        access=access,
        problem=mistake and Problem("RECORD_INVALID", f"{path}:{mistake[0]}: {mistake[1]}{WITHHELD_NOTE}", True),
        tags=tuple(tags),
        masked=text != plain,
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


def _type_of(stated: str, path: str) -> str:
    *folders, file = path.lower().split("/")
    clues = [stated.strip().lower(), re.split(r"[\W_\d]", file)[0], *reversed(folders)]
    return next((_TYPE_NAMES[clue] for clue in clues if clue in _TYPE_NAMES), "doc")
