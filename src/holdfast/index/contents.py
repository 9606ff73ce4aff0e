"""Documents and passages in the index. A passage is stored once, however many files and commits have it."""

import json
import re
from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from holdfast.index import keywords
from holdfast.index.database import DamagedError, Index, VanishedError, select_in, transaction
from holdfast.index.digest import digest
from holdfast.index.terms import terms
from holdfast.model.shape import Shape
from holdfast.store.places import Store

if TYPE_CHECKING:
    from holdfast.index.chunks import Chunk
    from holdfast.index.documents import Document


class Entry(NamedTuple):
    """A stored document or record. The lists are JSON, as few callers want them."""

    id: int
    store: str
    path: str
    record: str | None
    kind: str
    title: str
    tags: str
    anchors: str


class Passage(NamedTuple):
    """A stored chunk."""

    headings: list[str]
    text: str
    first: int
    last: int


class Added(Shape):
    """A file to store, and the key that it is found by."""

    key: bytes
    store: str
    path: str
    document: "Document"


def add(index: Index, files: Iterable[Added]) -> None:
    """Store some files together."""
    prepared = [(file, [_terms_of(chunk.headings, chunk.text) for chunk in file.document.chunks]) for file in files]
    words: list[tuple[int, str]] = []
    names: list[tuple[int, str]] = []
    with transaction(index):
        for file, chunk_terms in prepared:
            name = " ".join(terms(file.document.name))
            document = _add_document(index, file, name)
            if document is None:
                continue
            names.append((document, name))
            layout = array("I", [len(name.split())])
            for chunk, text in zip(file.document.chunks, chunk_terms, strict=True):
                chunk_id, passage = _add_chunk(index, document, chunk)
                words.append((chunk_id, text))
                layout.extend((chunk_id, passage, text.count(" ") + 1))
            index.execute("UPDATE documents SET layout = ? WHERE id = ?", [layout.tobytes(), document])
        keywords.add(index, "words", words)
        keywords.add(index, "names", names)


def remove(index: Index, documents: Sequence[int]) -> None:
    """Take documents out, inside a transaction. Their passages and vectors stay, for another commit to reuse."""
    doomed = set(documents)
    chunks = [chunk for chunk, document in index.execute("SELECT id, document FROM chunks") if document in doomed]
    query = "SELECT chunks.id, headings, text FROM chunks JOIN passages ON passages.id = passage WHERE chunks.id IN"
    rows = select_in(index, query, chunks)
    keywords.remove(index, "words", [(chunk, _terms_of([headings], text)) for chunk, headings, text in rows])
    keywords.remove(index, "names", list(select_in(index, "SELECT id, name FROM documents WHERE id IN", documents)))
    list(select_in(index, "DELETE FROM chunks WHERE id IN", chunks))
    list(select_in(index, "DELETE FROM documents WHERE id IN", documents))
    index.execute("DELETE FROM anchors WHERE document NOT IN (SELECT id FROM documents)")


def entries(index: Index, documents: Sequence[int]) -> dict[int, Entry]:
    """Some stored documents, by id."""
    query = f"SELECT {', '.join(Entry._fields)} FROM documents WHERE id IN"
    found = {row[0]: Entry(*row) for row in select_in(index, query, documents)}
    if len(found) < len(set(documents)):
        raise VanishedError
    return found


def passage_of(index: Index, chunk: int) -> Passage:
    """A chunk's text, checked against its hash: SQLite does not notice a changed letter."""
    query = "SELECT hash, headings, text, first, last FROM chunks JOIN passages ON passages.id = passage"
    row = index.execute(f"{query} WHERE chunks.id = ?", [chunk]).fetchone()
    if row is None:
        raise VanishedError
    stored, headings, text, first, last = row
    if stored != _hash(headings, text):
        raise DamagedError
    return Passage(headings.split("\n") if headings else [], text, first, last)


def versions_of(index: Index, store: str, record: str) -> list[int]:
    """The documents that have held a record."""
    return [row[0] for row in index.execute("SELECT id FROM documents WHERE record = ? AND store = ?", [record, store])]


def store_name(store: Store) -> str:
    """How the index tells stores apart. It starts with the scope."""
    return f"attached:{store.label or ''}:{store.root.as_uri()}" if store.scope == "attached" else store.scope


def anchored_near(index: Index, path: str) -> list[int]:
    """Records with an anchor at a path, at a folder above it, or with a glob that starts in such a folder."""
    parts = path.split("/")
    places = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
    query = "SELECT document FROM anchors WHERE place = ? ORDER BY document DESC"
    return list(dict.fromkeys(row[0] for place in places for row in index.execute(query, [place])))


def _add_document(index: Index, file: Added, name: str) -> int | None:
    """The new row's id, or `None` when another process has stored the file meanwhile."""
    document = file.document
    lists = (document.tags, document.supersedes, [anchor.to_json() for anchor in document.anchors], document.problem)
    facts = (document.record, document.kind, document.title, document.status, document.access, document.expires)
    values = [file.key, file.store, file.path, *facts, *(json.dumps(items) if items else "" for items in lists)]
    cursor = index.execute(
        "INSERT OR IGNORE INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        [*values, document.masked, name],
    )
    if not cursor.rowcount:
        return None
    for anchor in document.anchors:
        index.execute("INSERT OR IGNORE INTO anchors VALUES (?, ?)", [_place(anchor.target), cursor.lastrowid])
    return cursor.lastrowid


def _place(target: str) -> str:
    """The file or folder that a target names, or the folder in which its glob starts."""
    from holdfast.model.anchors import parse_target

    fixed, *wild = re.split(r"[*?\[{]", parse_target(target).path, maxsplit=1)
    return (fixed.rpartition("/")[0] if wild else fixed).removeprefix("./").rstrip("/")


def _add_chunk(index: Index, document: int, chunk: "Chunk") -> tuple[int, int]:
    headings = "\n".join(chunk.headings)
    key = _hash(headings, chunk.text)
    if known := index.execute("SELECT id FROM passages WHERE hash = ?", [key]).fetchone():
        passage = known[0]
    else:
        passage = index.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", [key, headings, chunk.text]).lastrowid
    row = index.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)", [document, passage, chunk.first, chunk.last])
    return row.lastrowid or 0, passage


def last_passage(index: Index) -> int:
    """The id of the latest passage. Any that is stored later has a higher one."""
    return int(index.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'passages'").fetchone()[0])


def _terms_of(headings: Sequence[str], text: str) -> str:
    return " ".join(terms("\n".join([*headings, text])))


def _hash(headings: str, text: str) -> bytes:
    return digest(f"{headings}\0{text}".encode())
