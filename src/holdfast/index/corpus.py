"""A corpus: which stored documents one search is about, packed so that loading it costs next to nothing.

Term statistics and statuses are worked out within it, so other commits in the index change no answer.
"""

import json
import os
import zlib
from array import array
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from holdfast.index.database import DamagedError, Index, VanishedError, select_in
from holdfast.model.documents import CHANGELOG, INSTRUCTIONS, record_status, with_successors
from holdfast.model.lifecycle import Succession
from holdfast.model.records import Status

_KEPT = 8
_COLUMNS = ("documents", "sizes", "name_sizes", "firsts", "chunks", "owners", "passages", "lengths")


class Problem(NamedTuple):
    """The warning about a file that is left out or read in part. `for_people` keeps its name from agents.

    `awaited` is what the clone lacked and may have later: the ids of blobs, or the path of a Git LFS object.
    """

    code: str
    text: str
    for_people: bool = False
    awaited: Sequence[str] = ()


class Mark(NamedTuple):
    """A document's status, its successor's name, and that one's place if it is in the corpus."""

    status: str
    successor: str
    successor_place: int | None


class Corpus:
    """Parallel columns. A document or a chunk is known here by its place in them.

    For each document: `documents` (its id), `sizes` and `name_sizes` (in terms), and `firsts` (its first chunk).
    For each chunk: `chunks` (its id), `owners` (its document's place), `passages` (its text's id) and `lengths`.
    """

    def __init__(self, columns: Mapping[str, "array[int]"], facts: dict[str, Any]) -> None:
        self._columns, self._facts = columns, facts
        self.documents, self.sizes, self.name_sizes, self.firsts = (columns[name] for name in _COLUMNS[:4])
        self.chunks, self.owners, self.passages, self.lengths = (columns[name] for name in _COLUMNS[4:])
        self.records: int = facts["records"]
        """Records come first, and there are this many."""
        self.retired: dict[int, str] = dict(facts["retired"])
        """The true status of each record that is not active."""
        self.expiries: dict[int, float] = dict(facts["expiries"])
        self.for_people: set[int] = set(facts["forPeople"])
        self.uncommitted: set[int] = set(facts["uncommitted"])
        # A hook may meet a corpus that an earlier version stored, which has none of the next three.
        self.marks = {place: Mark(*mark) for place, *mark in facts.get("marks", ())}
        """The documents that are retired, in whole or in part, or not accepted."""
        self.changelogs: set[int] = set(facts.get("changelogs", ()))
        self.instructions: dict[int, str] = dict(facts.get("instructions", ()))
        """The paths of agents' instruction and rule files."""
        self.problems = [Problem(*problem) for problem in facts["problems"]]
        self.masked: int = facts["masked"]

    @cached_property
    def chunk_places(self) -> dict[int, int]:
        """The place of each chunk, by id."""
        return dict(zip(self.chunks, range(len(self.chunks)), strict=True))

    @cached_property
    def document_places(self) -> dict[int, int]:
        """The place of each document, by id."""
        return dict(zip(self.documents, range(len(self.documents)), strict=True))

    def chunks_of(self, document: int) -> range:
        """The places of the chunks of the document at a place."""
        following = self.firsts[document + 1] if document + 1 < len(self.firsts) else len(self.chunks)
        return range(self.firsts[document], following)

    def withheld(self, *, is_agent: bool, now: float, statuses: Sequence[str] = ()) -> set[int]:
        """The places of the documents hidden from this reader, who asks for `statuses` or else active ones."""
        expired = {place: "expired" for place, end in self.expiries.items() if end <= now}
        inactive = expired | self.retired
        wanted = set(statuses or ["active"])
        hidden = {place for place, status in inactive.items() if status not in wanted and "all" not in wanted}
        if not wanted & {"active", "all"}:
            marked = {place for place, mark in self.marks.items() if record_status(mark.status) in wanted}
            hidden |= set(range(len(self.documents))) - inactive.keys() - marked
        if is_agent:
            hidden |= self.for_people
            hidden |= {place for place, status in inactive.items() if status in ("candidate", "rejected")}
        return hidden

    def packed(self) -> bytes:
        """The corpus as it is stored."""
        header = json.dumps([self._facts, [len(self._columns[name]) for name in _COLUMNS]]).encode()
        body = b"".join([header, b"\n", *(self._columns[name].tobytes() for name in _COLUMNS)])
        return zlib.crc32(body).to_bytes(4) + body


def load(index: Index, key: str) -> Corpus | None:
    """The stored corpus with this key, if there is one."""
    row = index.execute("SELECT packed FROM corpora WHERE key = ?", [key]).fetchone()
    return _unpacked(row[0]) if row else None


def stored_id(index: Index, key: str) -> int | None:
    """The row of the corpus with this key, if it is stored. While it is, so are all its documents."""
    row = index.execute("SELECT id FROM corpora WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


def has_snapshot(index: Index, commit: str) -> bool:
    """Whether a commit has been indexed. Its map from path to blob is git's own tree, so no copy is kept."""
    return index.execute("SELECT 1 FROM snapshots WHERE commit_id = ?", [commit]).fetchone() is not None


def save(index: Index, key: str, commit: str | None, corpus: Corpus) -> None:
    """Store a corpus, inside a transaction, and drop older ones that no worktree is at."""
    if commit:
        index.execute("INSERT OR IGNORE INTO snapshots VALUES (?)", [commit])
    index.execute("INSERT OR REPLACE INTO corpora VALUES (NULL, ?, ?)", [key, corpus.packed()])
    newest = "SELECT id FROM corpora ORDER BY id DESC LIMIT ?"
    index.execute(
        f"DELETE FROM corpora WHERE id NOT IN ({newest}) AND key NOT IN (SELECT corpus FROM worktrees)", [_KEPT]
    )


def last_seen(index: Index, root: os.PathLike[str]) -> tuple[str, int]:
    """The key of the corpus that a worktree was last read as, and when that was, in nanoseconds."""
    row = index.execute("SELECT corpus, seen FROM worktrees WHERE root = ?", [os.fsencode(root)]).fetchone()
    return row or ("", 0)


def assemble(index: Index, members: Mapping[bytes, bool], problems: list[Problem]) -> Corpus:
    """The corpus of some stored documents, given by key, each with whether it is uncommitted."""
    fields = "key, id, layout, store, record, status, supersedes, access, expires, problem, masked, kind, path"
    rows = list(select_in(index, f"SELECT {fields} FROM documents WHERE key IN", list(members)))
    if len(rows) < len(members):
        raise VanishedError
    problems = [*problems, *(json.loads(row[9]) for row in rows if row[9])]
    # The order settles ties, so it must not depend on what the index saw first.
    rows = sorted((row for row in rows if len(row[2]) > array("I").itemsize), key=lambda row: (not row[4], row[0]))
    facts = {
        "records": sum(1 for row in rows if row[4]),
        "retired": _retired(
            [_Link(row[3], row[4], row[5], json.loads(row[6]) if row[6] else []) for row in rows if row[4]]
        ),
        "forPeople": [place for place, row in enumerate(rows) if row[7] == "human"],
        "expiries": [(place, row[8]) for place, row in enumerate(rows) if row[8] is not None],
        "uncommitted": [place for place, row in enumerate(rows) if members[row[0]]],
        "marks": _marks(rows),
        "changelogs": [place for place, row in enumerate(rows) if row[11] == CHANGELOG],
        "instructions": [(place, row[12]) for place, row in enumerate(rows) if row[11] == INSTRUCTIONS],
        "problems": problems,
        "masked": sum(row[10] for row in rows),
    }
    return Corpus(columns_of([row[1] for row in rows], [array("I", row[2]) for row in rows]), facts)


def columns_of(documents: list[int], layouts: list["array[int]"]) -> dict[str, "array[int]"]:
    """A layout is the size of a document's name, then the id, passage and length of each of its chunks."""
    triples, owners, firsts = array("I"), array("I"), array("I")
    for place, layout in enumerate(layouts):
        firsts.append(len(owners))
        triples.extend(layout[1:])
        owners.extend([place] * (len(layout) // 3))
    return {
        "documents": array("I", documents),
        "sizes": array("I", [sum(layout[3::3]) for layout in layouts]),
        "name_sizes": array("I", [layout[0] for layout in layouts]),
        "firsts": firsts,
        "chunks": triples[0::3],
        "owners": owners,
        "passages": triples[1::3],
        "lengths": triples[2::3],
    }


class _Link(NamedTuple):
    store: str
    id: str
    status: Status
    supersedes: list[str]


def _retired(records: list[_Link]) -> list[tuple[int, str]]:
    stores = {name: Succession(one for one in records if one.store == name) for name in {one.store for one in records}}
    statuses = (stores[one.store].status(one) for one in records)
    return [(place, status) for place, status in enumerate(statuses) if status != "active"]


def _marks(rows: list[Any]) -> list[tuple[int, str, str, int | None]]:
    """A human-only document retires none, since the mark would name it."""
    places = {row[12]: place for place, row in enumerate(rows) if not row[4] and row[3] == "project"}
    documents = {path: rows[place] for path, place in places.items()}
    stated = {path: row[5].partition(" by ")[::2] for path, row in documents.items()}
    supersedes = {path: json.loads(row[6]) for path, row in documents.items() if row[6] and row[7] != "human"}
    return [
        (places[path], status, successor, places.get(successor))
        for path, (status, successor) in with_successors(stated, supersedes).items()
        if status not in ("active", "accepted")
    ]


def _unpacked(packed: bytes) -> Corpus:
    if not isinstance(packed, bytes) or zlib.crc32(packed[4:]).to_bytes(4) != packed[:4]:
        raise DamagedError
    header, _, body = packed[4:].partition(b"\n")
    facts, counts = json.loads(header)
    numbers, columns, start = array("I", body), {}, 0
    for name, count in zip(_COLUMNS, counts, strict=True):
        columns[name] = numbers[start : start + count]
        start += count
    return Corpus(columns, facts)
