"""The index's SQLite file. It is a cache: a damaged one is replaced, and an unwritable one is copied."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from holdfast.index.terms import JOINERS
from holdfast.model.errors import HoldfastError

# Raise it with any change to the tables, or to how a file becomes passages and terms.
VERSION = 1
FILE = "index.sqlite"
TOKENIZER = f'''tokenize = "porter ascii tokenchars '{JOINERS}'"'''

# Ids are never reused, so what a running process remembers about one cannot come to mean another.
_TABLES = f"""
CREATE TABLE identity (token TEXT);
INSERT INTO identity VALUES (hex(randomblob(8)));
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE, store TEXT, path TEXT, record TEXT, kind TEXT, title TEXT,
    status TEXT, access TEXT, expires REAL, tags TEXT, supersedes TEXT, anchors TEXT, problem TEXT, masked INTEGER,
    name TEXT, layout BLOB
);
CREATE INDEX documents_by_record ON documents (record);
CREATE INDEX unanchored_by_kind ON documents (kind) WHERE anchors = '';
CREATE TABLE anchors (place TEXT, document INTEGER, PRIMARY KEY (place, document)) WITHOUT ROWID;
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER, passage INTEGER, first INTEGER, last INTEGER
);
CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB UNIQUE, headings TEXT, text TEXT);
CREATE VIRTUAL TABLE words USING fts5(terms, content = '', columnsize = 0, {TOKENIZER});
CREATE VIRTUAL TABLE names USING fts5(terms, content = '', columnsize = 0, {TOKENIZER});
CREATE VIRTUAL TABLE words_places USING fts5vocab(words, instance);
CREATE VIRTUAL TABLE names_places USING fts5vocab(names, instance);
CREATE VIRTUAL TABLE words_counts USING fts5vocab(words, row);
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT, passage INTEGER, vector BLOB, UNIQUE (passage, model)
);
CREATE TABLE token_vectors (id INTEGER PRIMARY KEY, signs BLOB);
CREATE TABLE snapshots (commit_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE corpora (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, packed BLOB);
CREATE TABLE worktrees (root BLOB PRIMARY KEY, corpus TEXT, seen INTEGER) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
"""
_WAIT_SECONDS = 15.0
_BATCH = 900
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
_REBUILD = "run `holdfast ingest`, which rebuilds it. Nothing is lost: the index is a cache."

Index = sqlite3.Connection
_Answer = TypeVar("_Answer")


class Schema(NamedTuple):
    """One SQLite file of the cache. `tables` includes `identity`, and `retry` runs before a second attempt."""

    file: str
    version: int
    tables: str
    retry: str


DOCUMENTS = Schema(FILE, VERSION, _TABLES, "DELETE FROM corpora")


class DamagedError(sqlite3.DatabaseError):
    """The index holds something that Holdfast did not write."""


class IncompatibleError(DamagedError):
    """Another version of Holdfast wrote the index."""


class VanishedError(DamagedError):
    """Rows are missing. Most likely another process has just cleared them away, so the work is tried again."""


def using(
    cache: Path,
    work: Callable[[Index], _Answer],
    warn: Callable[[str, str], None],
    *,
    heal: bool = True,
    schema: Schema = DOCUMENTS,
) -> _Answer:
    """Do some work on the index. If that is damaged or unwritable, start over on a new file or a copy."""
    with suppress(_UnusableError, sqlite3.OperationalError):
        return _healing(cache / schema.file, work, warn, heal, schema)
    with suppress(_UnusableError, sqlite3.OperationalError):
        return _healing(_private_copy(cache, schema), work, warn, heal, schema)
    with closing(in_memory(schema)) as index:
        return work(index)


class _UnusableError(Exception):
    """No index can be kept at a place."""


def _healing(
    path: Path, work: Callable[[Index], _Answer], warn: Callable[[str, str], None], heal: bool, schema: Schema
) -> _Answer:
    for attempt in range(4):
        opened = _inode(path)
        try:
            with closing(_connect(path, schema)) as index:
                if attempt:
                    index.execute(schema.retry)
                return work(index)
        except sqlite3.DatabaseError as error:
            if isinstance(error, VanishedError) and attempt < 2:
                continue
            if not is_damage(error):
                raise
            fault = "is from another version" if isinstance(error, IncompatibleError) else "is damaged"
            if not heal:
                if isinstance(error, IncompatibleError):
                    raise HoldfastError("SNAPSHOT_INCOMPATIBLE", f"the index {fault}", _REBUILD) from None
                raise HoldfastError("SNAPSHOT_INVALID", f"the index {fault}", _REBUILD) from None
            _discard(path, opened)
            warn("INDEX_REBUILT", f"the index {fault}, so a new one was built")
    raise _UnusableError


def is_damage(error: sqlite3.Error) -> bool:
    """Whether a failure is due to what the file holds, and not to where it is or who else has it open."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)  # Text that is not UTF-8 comes with no code.
    return not isinstance(error, sqlite3.ProgrammingError) and code & 0xFF in _DAMAGE


def in_memory(schema: Schema = DOCUMENTS) -> Index:
    """An empty index that lasts as long as its connection."""
    index = sqlite3.connect(":memory:", isolation_level=None)
    try:
        index.executescript(schema.tables)
    except sqlite3.OperationalError as error:
        hint = "install Holdfast with a Python whose SQLite has FTS5, as those from python.org and uv do."
        raise HoldfastError("IO_ERROR", f"SQLite cannot make a search index: {error}", hint) from None
    return index


def scratch_copy(cache: Path, schema: Schema = DOCUMENTS) -> Index:
    """A copy of the index that lasts as long as its connection, for a dry run."""
    copy = sqlite3.connect("", isolation_level=None)
    with closing(_seed(cache / schema.file, schema)) as source:
        source.backup(copy)
    copy.execute("UPDATE identity SET token = hex(randomblob(8))")
    return copy


def read_only(path: Path, wait: float, schema: Schema = DOCUMENTS) -> Index:
    """The index as it stands, with nothing created, repaired or waited for past `wait` seconds."""
    try:
        return _checked(
            sqlite3.connect(f"{path.as_uri()}?mode=rw", timeout=wait, isolation_level=None, uri=True), schema
        )
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
    # Where nothing may be written, SQLite cannot make the side files through which readers and writers agree.
    return _checked(
        sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", timeout=wait, isolation_level=None, uri=True), schema
    )


@contextmanager
def transaction(index: Index) -> Iterator[None]:
    """Write all or nothing. Slow work belongs outside, because other writers wait meanwhile."""
    index.execute("BEGIN IMMEDIATE")
    with index:
        yield


def select_in(index: Index, query: str, values: Sequence[Any], *first: Any) -> Iterator[Any]:
    """The rows of a query that ends in `IN`, for any number of values."""
    for start in range(0, len(values), _BATCH):
        batch = values[start : start + _BATCH]
        yield from index.execute(f"{query} ({','.join('?' * len(batch))})", [*first, *batch]).fetchall()


def identity(index: Index) -> str:
    """A random token that differs once the index is replaced."""
    return str(index.execute("SELECT max(token) FROM identity").fetchone()[0])


def is_sound(index: Index) -> bool:
    """Whether SQLite finds every page in order. It reads the whole file."""
    return bool(index.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok" and identity(index))


def compact(index: Index) -> None:
    """Give the free pages back, and leave no deleted row in the file or its log."""
    index.execute("VACUUM")
    index.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def pages_size(index: Index) -> int:
    """The bytes that the index takes, without its log."""
    return int(index.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def side_files(path: Path) -> list[Path]:
    """The file and those that SQLite keeps beside it."""
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "-journal", "")]


def private_file(cache: Path) -> Path:
    """Where this user's copy of an unwritable index goes."""
    from hashlib import sha256
    from tempfile import gettempdir

    user = os.getuid() if hasattr(os, "getuid") else "user"
    return Path(gettempdir(), f"holdfast-{user}-{sha256(os.fsencode(cache)).hexdigest()[:16]}", FILE)


def _connect(path: Path, schema: Schema) -> Index:
    if _inode(path) is None:
        _create(path, schema)
    index = _checked(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None), schema)
    index.execute("PRAGMA synchronous = NORMAL")
    return index


def _checked(index: Index, schema: Schema) -> Index:
    try:
        version = index.execute("PRAGMA user_version").fetchone()[0]
        if version != schema.version:
            raise IncompatibleError if version else DamagedError
    except sqlite3.Error:
        index.close()
        raise
    return index


def _create(path: Path, schema: Schema, original: Path | None = None) -> None:
    """Make the file under another name first, so that nobody opens a half-made one."""
    with _replacing(path):
        if _inode(path) is not None:
            return
        draft = path.with_suffix(".new")
        for leftover in (*side_files(draft), *side_files(path)):
            leftover.unlink(missing_ok=True)
        with closing(_seed(original, schema)) as source, closing(sqlite3.connect(draft)) as target:
            target.execute("PRAGMA synchronous = OFF")
            source.backup(target)
            target.execute("UPDATE identity SET token = hex(randomblob(8))")
            target.commit()
            target.execute("PRAGMA journal_mode = WAL")
        draft.replace(path)


def _seed(original: Path | None, schema: Schema) -> Index:
    """What a new file starts from: a sound index if there is one, so that its vectors need not be made again."""
    if original:
        with suppress(sqlite3.Error):
            source = read_only(original, 0.1, schema)
            with suppress(sqlite3.Error):
                if is_sound(source):
                    return source
            source.close()
    return in_memory(schema)


def _discard(path: Path, inode: int | None) -> None:
    with _replacing(path):
        if _inode(path) == inode:  # Otherwise another process has replaced it already.
            for file in side_files(path):
                file.unlink(missing_ok=True)


@contextmanager
def _replacing(path: Path) -> Iterator[None]:
    from holdfast.store.locks import LockBusyError, locked

    try:
        with locked(path.with_suffix(".lock"), _WAIT_SECONDS):
            yield
    except (OSError, LockBusyError) as error:
        raise _UnusableError from error


def _private_copy(cache: Path, schema: Schema) -> Path:
    try:
        path = private_file(cache).with_name(schema.file)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        folder = path.parent.lstat()
    except OSError as error:
        raise _UnusableError from error
    # The temporary folder is shared, so somebody else may have made this one first.
    if hasattr(os, "getuid") and (folder.st_uid != os.getuid() or folder.st_mode & 0o077):
        raise _UnusableError
    if _inode(path) is None:
        _create(path, schema, cache / schema.file)
    return path


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
