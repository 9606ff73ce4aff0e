"""What an audit finds."""

import shlex
from typing import Annotated, Literal

from holdfast.model.records import Record
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import masked_line

# In the order that an audit lists them.
FindingCode = Literal[
    "SECRET",
    "UNREADABLE",
    "VANISHED",
    "SHARED_ID",
    "REFUTED",
    "DOUBTED",
    "FORK",
    "CONTRADICTION",
    "DUPLICATE",
    "BROKEN_LINK",
    "BROKEN_SOURCE",
    "EXPIRED",
    "OLD_CHECKPOINT",
    "OLD_CANDIDATE",
    "NEVER_USEFUL",
    "UNANSWERED",
]


class Finding(Shape):
    """One problem that an audit found, and how to fix it."""

    code: FindingCode
    message: str
    fix: Annotated[str, Doc("The command that settles it.")]
    ids: Annotated[list[str], Doc("The records or candidates that it is about.")] = []
    path: str | None = None
    key: Annotated[str | None, Doc("Names a finding that is a matter of judgement, which a person may dismiss.")] = None


def about(record: Record, code: FindingCode, complaint: str, verb: str) -> Finding:
    """A finding on one record, which `holdfast VERB ID` fixes."""
    return Finding(code, f"{named(record)} {complaint}", command(verb, record.id), [record.id], record.path or None)


def in_file(path: str, code: FindingCode, complaint: str, ids: list[str]) -> Finding:
    """A finding that has to be fixed in an editor, because no command rewrites that part of a file."""
    return Finding(code, complaint, f"$EDITOR {shlex.quote('./' + path if path.startswith('-') else path)}", ids, path)


def named(record: Record) -> str:
    return f"{record.id} {quoted(record.title)}"


def quoted(text: str) -> str:
    return f'"{masked_line(text, 100)}"'


def command(*words: str) -> str:
    """A command line that is safe to paste, whatever a hand-written file has put in its words."""
    return shlex.join(["holdfast", *words])
