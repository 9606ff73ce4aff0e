"""Naming and checking the control plane's files that `sync` shares: sessions, proposals and reviews."""

import re
from typing import get_args

from holdfast.formats.payload import check_format, load_json
from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Decision, Proposal, Review
from holdfast.model.records import FORMAT, is_id
from holdfast.model.sessions import Session
from holdfast.model.shape import Shape
from holdfast.model.validation import parse
from holdfast.store.inbox import INBOX, REVIEWS
from holdfast.store.sessions import SESSION_BYTES, SESSIONS, decode_session

FOLDERS = (SESSIONS, INBOX, REVIEWS)
ENTRY_BYTES = SESSION_BYTES

Entry = Session | Proposal | Review

_SESSION = re.compile(rf"{SESSIONS}/([0-9A-Za-z][\w-]{{0,79}})\.json", re.ASCII)
_PROPOSAL = re.compile(rf"{INBOX}/([^/]+)\.json")
_REVIEW = re.compile(rf"{REVIEWS}/([^/]+)\.({'|'.join(get_args(Decision))})\.[0-9a-z]{{1,32}}\.json")


class Name(Shape):
    """What a file's name says: its folder, the id that it is about and, for a review, the decision."""

    folder: str
    id: str
    decision: str | None = None


def name_of(path: str) -> Name | None:
    """Parse a path in the control plane. `None` if it is not a file that `sync` shares."""
    if found := _SESSION.fullmatch(path):
        return Name(SESSIONS, found[1])
    if (found := _PROPOSAL.fullmatch(path)) and is_id(found[1]):
        return Name(INBOX, found[1])
    if (found := _REVIEW.fullmatch(path)) and is_id(found[1]):
        return Name(REVIEWS, found[1], found[2])
    return None


def decode_entry(name: Name, data: bytes) -> Entry:
    """A file's value. One that is damaged, newer, or not what its name says is refused."""
    entry: Entry
    if name.folder == SESSIONS:
        entry = decode_session(data, "it")
        said = Name(SESSIONS, entry.session_id)
    else:
        fields = check_format(load_json(data, "it", ENTRY_BYTES), "it", FORMAT)
        entry = parse(Proposal, fields) if name.folder == INBOX else parse(Review, fields)
        said = Name(INBOX, entry.id) if isinstance(entry, Proposal) else Name(REVIEWS, entry.proposal, entry.decision)
    if said != name:
        raise HoldfastError("INVALID_INPUT", "its content does not match its name", "give it its own name back.")
    return entry
