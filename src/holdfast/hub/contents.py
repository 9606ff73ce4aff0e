"""What the hub keeps of a commit: the part of its local snapshot that an agent may have, with its standing."""

import json
import time
from collections.abc import Container
from hashlib import sha256
from typing import Any, NamedTuple

from holdfast.core_memory.loading import core_files, within_budget
from holdfast.formats.index_block import authored
from holdfast.git.objects import blobs
from holdfast.hub.checkouts import Checkout
from holdfast.hub.results import State
from holdfast.hub.text_search import vector_of
from holdfast.index.building import blob_in
from holdfast.index.contents import passage_hash, terms_of
from holdfast.index.documents import from_page, without_noise
from holdfast.index.selection import PARSER_VERSION
from holdfast.index.snapshot import Entry
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.records import Record
from holdfast.model.secrets import mask_secrets, masked
from holdfast.model.text import decode, printable
from holdfast.model.version import VERSION
from holdfast.search.hit_standing import document_behind, record_behind
from holdfast.search.packages import package_of
from holdfast.search.prefetch import selection_of
from holdfast.search.snapshots import file_problems, read_snapshot
from holdfast.standing.assess import assess
from holdfast.standing.governing import places_of

RECIPE = f"{VERSION} {PARSER_VERSION}"
"""A commit is read again when this changes, since another release may mask or withhold more. Vectors are kept."""
_STANDING_SECONDS = 300.0


class NewChunk(NamedTuple):
    """A passage of a new file. `terms` is a `tsvector`, of so many `words`."""

    hash: bytes
    headings: str
    text: str
    first: int
    last: int
    words: int
    terms: str


class NewFile(NamedTuple):
    """A document or record that the hub does not have yet. `name` is a `tsvector`."""

    key: bytes
    entry: Entry
    expires: float | None
    name_words: int
    name: str
    text: str
    chunks: list[NewChunk]


class Contents(NamedTuple):
    """`states` has every file to be served, by key, `core` the always-loaded ones, and `paths` the code too."""

    commit: str
    states: dict[bytes, str]
    new: list[NewFile]
    core: list[dict[str, Any]]
    paths: list[str]
    problems: list[str]


def contents_of(checkout: Checkout, stored: Container[bytes]) -> Contents:
    """The commit's contents. Files whose keys are `stored` are not read again."""

    def read(index: SqliteSnapshot, _sources: object) -> Contents:
        corpus = index.corpus
        withheld = corpus.withheld(is_agent=True, now=time.time())
        places = [place for place in range(len(corpus.documents)) if place not in withheld]
        entries, names = index.entries(places), index.names(places)
        keys = [sha256(RECIPE.encode() + key).digest()[:16] for key, _ in names]
        unseen = [at for at, key in enumerate(keys) if key not in stored]
        files = dict(blobs(checkout.repository, {blob_in(names[at][0]) for at in unseen}, DOCUMENT_BYTES))
        new = [
            NewFile(
                keys[at],
                entries[at],
                corpus.expiries.get(places[at]),
                corpus.name_sizes[places[at]],
                _vector(index, names[at][1]),
                # A generated listing may still name a record that has since been kept from agents.
                mask_secrets(authored(without_noise(decode(files[blob_in(names[at][0])])))),
                [_chunk(index, chunk) for chunk in corpus.chunks_of(places[at])],
            )
            for at in unseen
        ]
        states = (
            state.replace(status=mark.status, successor=mark.successor or None) if mark else state
            for state, mark in zip(_standings(checkout, entries), map(corpus.marks.get, places), strict=True)
        )
        by_key = {key: json.dumps(state.to_json()) for key, state in zip(keys, states, strict=True)}
        core = _core(checkout)
        checkout.warn_of(file_problems(checkout, corpus))
        return Contents(
            checkout.commit,
            by_key,
            new,
            core,
            _paths(checkout, entries),
            [_storable(str(warning)) for warning in checkout.warnings],
        )

    return read_snapshot(checkout, read, at=checkout.commit)


def _vector(index: SqliteSnapshot, terms: str) -> str:
    stems = index.stems(spoken := terms.split())
    return vector_of([stems[term] for term in spoken])


def _chunk(index: SqliteSnapshot, chunk: int) -> NewChunk:
    headings, text, first, last = index.passage(chunk)
    joined, terms = "\n".join(headings), _vector(index, terms_of(headings, text))
    return NewChunk(passage_hash(joined, text), joined, text, first, last, index.corpus.lengths[chunk], terms)


def _standings(checkout: Checkout, entries: list[Entry]) -> list[State]:
    """How each file stands against the commit's code. No proof is run."""
    states = [
        State(freshness="unanchored" if entry.record else None, places=entry.places() or None) for entry in entries
    ]
    records: dict[int, Record] = {}
    for at, entry in enumerate(entries):
        behind = record_behind if entry.record else document_behind
        if entry.anchors and (record := behind(checkout, entry, None)):
            records[at] = record
    assessed = assess(checkout, list(records.values()), patience=_STANDING_SECONDS)
    for (at, record), now in zip(records.items(), assessed, strict=True):
        anchored = [str(place) for anchor in now.freshness.anchors for place in places_of(anchor)]
        state = State(**now.shown(), package=package_of(checkout, record), places=[*anchored, *(record.applies or ())])
        # The notice ends with a command to run, which a reader with no clone of this repository cannot.
        states[at] = masked(state.replace(notice=state.notice and state.notice.partition("; see ")[0]))
    return states


def _core(checkout: Checkout) -> list[dict[str, Any]]:
    kept, _ = within_budget(checkout, core_files(checkout), [])
    return [
        {
            "path": file.path,
            "text": file.text,
            "description": file.description,
            "expires": from_page(file.file.read_bytes(), file.path).expires,
        }
        for file in kept
    ]


def _paths(checkout: Checkout, served: list[Entry]) -> list[str]:
    """The commit's files, less the documents that are not served: a record's file is named after its title."""
    suffixes = selection_of(checkout).suffixes
    code = (path for path in checkout.paths if not path.lower().endswith(suffixes))
    return [*map(_storable, code), *(entry.path for entry in served)]


def _storable(text: str) -> str:
    return printable(text.encode("utf-8", "replace").decode())
