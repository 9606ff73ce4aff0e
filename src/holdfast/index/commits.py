"""The commit index: a SQLite file of its own, beside that of the documents.

A commit's rows depend on that commit alone, so they are written once and are right on every branch. Which commits
count is a separate matter: an `Ancestry`, kept for the last few commits that were asked about.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from holdfast.git.log import Change
from holdfast.index import database
from holdfast.index.database import TOKENIZER, Index, Schema, select_in, transaction
from holdfast.model.errors import Warn

# Raise it with any change to the tables, or to how a commit becomes rows.
_VERSION = 2
_TABLES = f"""
CREATE TABLE identity (token TEXT);
INSERT INTO identity VALUES (hex(randomblob(8)));
CREATE TABLE commits (
    id INTEGER PRIMARY KEY, sha TEXT UNIQUE, parents TEXT, seconds INTEGER, rank INTEGER, kind TEXT, mark INTEGER
);
CREATE TABLE messages (id INTEGER PRIMARY KEY, subject TEXT, body TEXT);
CREATE INDEX messages_by_subject ON messages (subject);
CREATE TABLE changes (id INTEGER, path TEXT, status TEXT, source TEXT, PRIMARY KEY (id, path)) WITHOUT ROWID;
CREATE INDEX changes_by_path ON changes (path, status);
CREATE INDEX changes_by_source ON changes (source) WHERE source IS NOT NULL;
CREATE TABLE reverts (id INTEGER, sha TEXT, subject TEXT);
CREATE VIRTUAL TABLE words USING fts5(terms, content = '', columnsize = 0, {TOKENIZER});
CREATE VIRTUAL TABLE words_places USING fts5vocab(words, instance);
CREATE TABLE ancestries (id INTEGER PRIMARY KEY, sha TEXT UNIQUE, frontier TEXT, marks BLOB);
CREATE TABLE notices (code TEXT PRIMARY KEY) WITHOUT ROWID;
PRAGMA user_version = {_VERSION};
"""
_SCHEMA = Schema("commits.sqlite", _VERSION, _TABLES, "DELETE FROM ancestries")
_KEPT_ANCESTRIES = 16
_NEIGHBOURS = 256
_Answer = TypeVar("_Answer")


class NewCommit(NamedTuple):
    """A commit's rows. Each of `reverts` is a commit id or a subject, or both, of a commit that this one undid."""

    sha: str
    parents: list[str]
    seconds: int
    rank: int
    kind: str
    subject: str
    body: str
    terms: list[str]
    changes: list[Change]
    reverts: list[tuple[str, str]]


class Node(NamedTuple):
    """A commit's place in the graph. `parents` are joined by spaces."""

    sha: str
    id: int
    parents: str
    rank: int
    mark: int


class Commit(NamedTuple):
    """An indexed commit, with its secrets masked. `rank` orders the commits of one second."""

    id: int
    sha: str
    seconds: int
    rank: int
    kind: str
    subject: str
    body: str

    @property
    def date(self) -> str:
        """The day it was committed, in UTC."""
        return time.strftime("%Y-%m-%d", time.gmtime(self.seconds))

    @property
    def order(self) -> tuple[int, int]:
        """Sorts oldest first."""
        return self.seconds, self.rank


class Touch(NamedTuple):
    """One commit's change to one file."""

    seconds: int
    rank: int
    id: int
    kind: str
    path: str
    status: str
    source: str | None

    @property
    def order(self) -> tuple[int, int]:
        """Sorts oldest first."""
        return self.seconds, self.rank


class Ancestry(NamedTuple):
    """The ancestors of a commit that are indexed so far, and where to go on: commit ids, with the rank each is due.

    `marks` has a byte for each row id: 0 for a commit that is no ancestor, and else 1 plus its number of terms.
    """

    marks: bytes
    frontier: dict[str, int]


def using_commits(cache: Path, work: Callable[["CommitIndex"], _Answer], warn: Warn) -> _Answer:
    """Do some work on the commit index, which is made or replaced if need be."""
    return database.using(cache, lambda index: work(CommitIndex(index)), warn, schema=_SCHEMA)


def using_existing_commits(cache: Path, work: Callable[["CommitIndex"], _Answer]) -> _Answer | None:
    """The same for a hook: `None` if the index is missing, damaged or busy."""
    if os.path.isfile(path := cache / _SCHEMA.file):
        with suppress(sqlite3.Error), closing(database.read_only(path, 0.02, _SCHEMA)) as index:
            index.execute("PRAGMA synchronous = NORMAL")
            return work(CommitIndex(index))
    return None


def using_commits_if_any(
    cache: Path, work: Callable[["CommitIndex"], _Answer], warn: Warn, *, dry_run: bool
) -> _Answer | None:
    """As `using_commits`, but none is made. A dry run works on a copy."""
    if not os.path.isfile(cache / _SCHEMA.file):
        return None
    if not dry_run:
        return using_commits(cache, work, warn)
    with closing(database.scratch_copy(cache, _SCHEMA)) as copy:
        return work(CommitIndex(copy))


@contextmanager
def scratch_commits() -> Iterator["CommitIndex"]:
    """An empty index in memory."""
    with closing(database.in_memory(_SCHEMA)) as index:
        yield CommitIndex(index)


class CommitIndex:
    """Every commit that was ever indexed, on any branch. The caller keeps to the ancestors."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def add(self, commits: Sequence[NewCommit]) -> None:
        """Store commits, but for those that another process has stored meanwhile."""
        with transaction(self._index):
            known, many = self.ids([commit.sha for commit in commits]), self._index.executemany
            new = list(enumerate((one for one in commits if one.sha not in known), self.last_id() + 1))
            many(
                "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (id, one.sha, " ".join(one.parents), one.seconds, one.rank, one.kind, min(len(one.terms) + 1, 255))
                    for id, one in new
                ),
            )
            many("INSERT INTO messages VALUES (?, ?, ?)", ((id, one.subject, one.body) for id, one in new))
            many(
                "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?)",
                ((id, *change) for id, one in new for change in one.changes),
            )
            many("INSERT INTO reverts VALUES (?, ?, ?)", ((id, *old) for id, one in new for old in one.reverts))
            many(
                "INSERT INTO words (rowid, terms) VALUES (?, ?)",
                ((id, " ".join(one.terms)) for id, one in new if one.terms),
            )

    def shas(self) -> set[str]:
        """Every commit that is indexed, or whose ancestry is kept."""
        return {sha for (sha,) in self._index.execute("SELECT sha FROM commits WHERE sha NOT NULL")} | self.tips()

    def remove(self, shas: Sequence[str], terms_of: Callable[[str, str], list[str]]) -> int:
        """Remove commits that no other leads to, and return the bytes freed. `terms_of` takes a subject and a body."""
        before, run, many = database.pages_size(self._index), self._index.execute, self._index.executemany
        with transaction(self._index):
            last, ids = self.last_id(), [(id,) for id in self.ids(shas).values()]
            many("DELETE FROM ancestries WHERE sha = ?", ((sha,) for sha in shas))
            for table in ("commits", "messages", "changes"):
                many(f"DELETE FROM {table} WHERE id = ?", ids)
            run("DELETE FROM reverts WHERE id NOT IN (SELECT id FROM commits)")
            # An empty row keeps the ids from being used again, since a running process may have marked them.
            run("DELETE FROM commits WHERE sha IS NULL")
            run("INSERT OR IGNORE INTO commits (id) VALUES (?)", [last])
            run("INSERT INTO words (words) VALUES ('delete-all')")
            kept = run("SELECT id, subject, body FROM messages JOIN commits USING (id) WHERE mark > 1")
            many("INSERT INTO words (rowid, terms) VALUES (?, ?)", ((id, " ".join(terms_of(*m))) for id, *m in kept))
        database.compact(self._index)
        return max(before - database.pages_size(self._index), 0)

    def last_id(self) -> int:
        """The highest row id."""
        return int(self._index.execute("SELECT coalesce(max(id), 0) FROM commits").fetchone()[0])

    def ids(self, shas: Sequence[str]) -> dict[str, int]:
        """The row id of each commit that is indexed."""
        return dict(select_in(self._index, "SELECT sha, id FROM commits WHERE sha IN", shas))

    def nodes_from(self, sha: str) -> list[Node]:
        """A commit and those stored just after it, which are mostly its ancestors. None if it is not indexed."""
        query = """SELECT sha, id, parents, rank, mark FROM commits
                   WHERE id >= (SELECT id FROM commits WHERE sha = ?) ORDER BY id LIMIT ?"""
        return list(map(Node._make, self._index.execute(query, [sha, _NEIGHBOURS])))

    def commits(self, ids: Iterable[int]) -> dict[int, Commit]:
        """The commits with these row ids."""
        query = "SELECT id, sha, seconds, rank, kind, subject, body FROM commits JOIN messages USING (id) WHERE id IN"
        return {row[0]: Commit(*row) for row in select_in(self._index, query, list(ids))}

    def dates(self, ids: Iterable[int]) -> dict[int, tuple[int, str]]:
        """The time and the commit id of each row id."""
        rows = select_in(self._index, "SELECT id, seconds, sha FROM commits WHERE id IN", list(ids))
        return {id: (seconds, sha) for id, seconds, sha in rows}

    def newest(self, kind: str) -> list[int]:
        """The row ids of all commits of one kind, newest first."""
        query = "SELECT id FROM commits WHERE kind = ? ORDER BY seconds DESC, rank DESC"
        return [id for (id,) in self._index.execute(query, [kind])]

    def named(self, sha: str, subject: str) -> list[int]:
        """The commits whose id starts with `sha`, or else those with this subject. Either may be empty."""
        if sha:
            rows = self._index.execute("SELECT id FROM commits WHERE sha >= ?1 AND sha < ?1 || 'g'", [sha])
        else:
            rows = self._index.execute("SELECT id FROM messages WHERE subject = ? AND subject != ''", [subject])
        return [id for (id,) in rows]

    def reverts(self) -> list[tuple[int, str, str]]:
        """Each revert, with the commit id and the subject that its message names."""
        return self._index.execute("SELECT id, sha, subject FROM reverts").fetchall()

    def reverts_at(self, paths: Iterable[str]) -> list[tuple[int, str, str]]:
        """The same for the reverts that changed files of these names."""
        query = "SELECT DISTINCT id, sha, subject FROM reverts CROSS JOIN changes USING (id) WHERE path IN"
        return list(select_in(self._index, query, list(paths)))

    def touches_of(self, ids: Iterable[int]) -> list[Touch]:
        """What these commits changed."""
        return self._touches("id", list(ids))

    def touches_at(self, paths: Iterable[str], among: Iterable[int] | None = None) -> list[Touch]:
        """The changes to files of these names, by any commit or by some."""
        only = "" if among is None else f"id IN ({', '.join(map(str, among))}) AND "
        return self._touches(f"{only}path", list(paths))

    def arrivals(self, path: str) -> list[Touch]:
        """The changes that gave a file this name."""
        return self._touches("status IN ('A', 'R') AND path", [path])

    def departures(self, path: str) -> list[Touch]:
        """The renames that took a file away from this name."""
        return self._touches("source", [path])

    def _touches(self, column: str, values: Sequence[object]) -> list[Touch]:
        query = "SELECT seconds, rank, id, kind, path, status, source FROM changes JOIN commits USING (id) WHERE"
        return list(map(Touch._make, select_in(self._index, f"{query} {column} IN", values)))

    def occurrences(self, stem: str, *, below: int) -> list[int]:
        """A commit's row id for each time that its message has the stem. Another process may be adding higher ids."""
        query = "SELECT json_group_array(doc) FROM words_places WHERE term = ? AND doc < ?"
        found: list[int] = json.loads(self._index.execute(query, [stem, below]).fetchone()[0])
        return found

    def tips(self) -> set[str]:
        """The commits whose ancestry is kept."""
        return {sha for (sha,) in self._index.execute("SELECT sha FROM ancestries")}

    def ancestry(self, sha: str) -> Ancestry | None:
        """A commit's ancestry, if it is kept."""
        row = self._index.execute("SELECT marks, frontier FROM ancestries WHERE sha = ?", [sha]).fetchone()
        try:
            return Ancestry(bytes(row[0]), dict(json.loads(row[1]))) if row else None
        except (TypeError, ValueError):
            raise database.DamagedError from None

    def keep(self, sha: str, ancestry: Ancestry) -> None:
        """Keep a commit's ancestry, in place of the one that was kept longest ago."""
        with transaction(self._index):
            query = "INSERT OR REPLACE INTO ancestries (sha, frontier, marks) VALUES (?, ?, ?)"
            self._index.execute(query, [sha, json.dumps(ancestry.frontier), ancestry.marks])
            query = "DELETE FROM ancestries WHERE id NOT IN (SELECT id FROM ancestries ORDER BY id DESC LIMIT ?)"
            self._index.execute(query, [_KEPT_ANCESTRIES])

    def is_first_notice(self, code: str) -> bool:
        """True once for each code."""
        if self._index.execute("SELECT 1 FROM notices WHERE code = ?", [code]).fetchone():
            return False
        return bool(self._index.execute("INSERT OR IGNORE INTO notices VALUES (?)", [code]).rowcount)
