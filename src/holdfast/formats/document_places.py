"""The code that a document is about: what its front matter declares, and the files that an ADR names."""

import re

from holdfast.formats.access import read_access
from holdfast.formats.document_matter import stated_title
from holdfast.formats.document_status import read_status
from holdfast.formats.front_matter import FrontMatter
from holdfast.formats.markup import headings
from holdfast.formats.mentions import mentions, places_of
from holdfast.formats.record_file import read_record
from holdfast.model.documents import kind_of, record_status
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.proofs import without_proof
from holdfast.model.records import Record
from holdfast.model.text import one_line

DECLARING_KEYS = ("anchors", "applies")
_TARGET = r"(?!\w+://)[^#\s]*(?:/|::|\.[a-z])[^#]*|Makefile|Dockerfile"
_MOST_NAMED = 300


def declared_record(matter: FrontMatter, path: str) -> Record | None:
    """A current document that declares `anchors` or `applies`, as a record with its path for an id, and no proof."""
    entries = [entry for entry in matter.entries if entry.key in DECLARING_KEYS]
    if not entries or not is_current(matter, path):
        return None
    head = [line for entry in entries for line in (f"{entry.key}: {entry.first}", *entry.rest)]
    if (stated := read_record("\n".join(["---", *head, "---", "Text"]), path).record) is None:
        return None
    # Site generators have a key `anchors` too, for the headings of a page.
    is_code = any(each.fingerprint or re.fullmatch(_TARGET, each.target) for each in stated.anchors)
    record = Record(
        id=path,
        kind="decision" if is_decision(matter, path) else "fact",
        title=title_of(matter, path),
        body=without_proof(matter.body[:RECORD_BYTES]).strip(),
        path=path,
        anchors=stated.anchors if is_code else [],
        applies=stated.applies,
        access=read_access(matter)[0],
    )
    return record if record.places else None


def files_named(matter: FrontMatter, path: str) -> list[str]:
    """The paths from the root that an ADR may be naming, other documents aside. Another document names none."""
    found = mentions(matter.body, path) if is_decision(matter, path) else []
    named = (each for each in found if each.kind in ("link", "path") and not each.name.endswith(("/", ".md", ".rst")))
    return list(dict.fromkeys(place for each in named for place in places_of(each, path)))[:_MOST_NAMED]


def is_decision(matter: FrontMatter, path: str) -> bool:
    """Whether a document is an ADR, and not the index or the template of a folder of them."""
    is_adr = kind_of(path, str(matter.fields.get("type") or matter.fields.get("kind") or "")) == "adr"
    return is_adr and not re.search(r"(?i)(?:/readme|/index|[/_-]template)\.\w+$", path)


def is_current(matter: FrontMatter, path: str) -> bool:
    """Whether a document says neither that it is retired nor that it is a proposal."""
    return record_status(read_status(matter, path).status) == "active"


def title_of(matter: FrontMatter, path: str) -> str:
    """The stated title, the first heading, or else the path."""
    first = next(headings(matter.body.split("\n"), path), None)
    return one_line(stated_title(matter) or (first.title if first else path), 300)
