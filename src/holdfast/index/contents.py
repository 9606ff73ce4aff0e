"""Documents and passages in the index. A passage is stored once, however many files and commits have it."""

import json
import re
from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from holdfast.index.database import Index, select_in, transaction
from holdfast.index.terms import terms
from holdfast.model.shape import Shape
from holdfast.store.places import Store

if TYPE_CHECKING:
    from holdfast.index.chunks import Chunk
    from holdfast.index.documents import Document


class Added(Shape):
    """A file to store, and the key that it is found by."""

    key: bytes
    store: str
    path: str
    document: "Document"


def add(index: Index, files: Iterable[Added]) -> None:
    """Store some files together."""
    prepared = [(file, [terms_of(chunk.headings, chunk.text) for chunk in file.document.chunks]) for file in files]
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
        _add_terms(index, "words", words)
        _add_terms(index, "names", names)


def remove(index: Index, documents: Sequence[int]) -> None:
    """Take documents out, inside a transaction. Their passages and vectors stay, for another commit to reuse."""
    doomed = set(documents)
    chunks = [chunk for chunk, document in index.execute("SELECT id, document FROM chunks") if document in doomed]
    query = "SELECT chunks.id, headings, text FROM chunks JOIN passages ON passages.id = passage WHERE chunks.id IN"
    rows = select_in(index, query, chunks)
    _remove_terms(index, "words", [(chunk, terms_of([headings], text)) for chunk, headings, text in rows])
    _remove_terms(index, "names", list(select_in(index, "SELECT id, name FROM documents WHERE id IN", documents)))
    list(select_in(index, "DELETE FROM chunks WHERE id IN", chunks))
    list(select_in(index, "DELETE FROM documents WHERE id IN", documents))
    index.execute("DELETE FROM anchors WHERE document NOT IN (SELECT id FROM documents)")


def store_name(store: Store) -> str:
    """How the index tells stores apart. It starts with the scope."""
    return f"attached:{store.label or ''}:{store.root.as_uri()}" if store.scope == "attached" else store.scope


def _add_terms(index: Index, table: str, rows: Iterable[tuple[int, str]]) -> None:
    index.executemany(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", rows)


def _remove_terms(index: Index, table: str, rows: Iterable[tuple[int, str]]) -> None:
    index.executemany(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", rows)
    index.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")  # Until then they are only marked as deleted.


def _add_document(index: Index, file: Added, name: str) -> int | None:
    """The new row's id, or `None` when another process has stored the file meanwhile."""
    document = file.document
    places = [anchor.to_json() for anchor in document.anchors]
    places += [{"target": pattern, "applies": True} for pattern in document.applies]
    lists = (document.tags, document.supersedes, places, document.problem)
    facts = (document.record, document.kind, document.title, document.status, document.access, document.expires)
    values = [file.key, file.store, file.path, *facts, *(json.dumps(items) if items else "" for items in lists)]
    cursor = index.execute(
        "INSERT OR IGNORE INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        [*values, document.masked, name],
    )
    if not cursor.rowcount:
        return None
    for place in places:
        index.execute("INSERT OR IGNORE INTO anchors VALUES (?, ?)", [_place(place["target"]), cursor.lastrowid])
    return cursor.lastrowid


def _place(target: str) -> str:
    """The file or folder that a target names, or the folder in which its glob starts."""
    from holdfast.model.anchors import parse_target

    fixed, *wild = re.split(r"[*?\[{]", parse_target(target).path, maxsplit=1)
    return (fixed.rpartition("/")[0] if wild else fixed).removeprefix("./").rstrip("/")


def _add_chunk(index: Index, document: int, chunk: "Chunk") -> tuple[int, int]:
    headings = "\n".join(chunk.headings)
    key = passage_hash(headings, chunk.text)
    if known := index.execute("SELECT id FROM passages WHERE hash = ?", [key]).fetchone():
        passage = known[0]
    else:
        passage = index.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", [key, headings, chunk.text]).lastrowid
    row = index.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)", [document, passage, chunk.first, chunk.last])
    return row.lastrowid or 0, passage


def last_passage(index: Index) -> int:
    """The id of the latest passage. Any that is stored later has a higher one."""
    return int(index.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'passages'").fetchone()[0])


def terms_of(headings: Sequence[str], text: str) -> str:
    """A passage's terms, with a space between them."""
    return " ".join(terms("\n".join([*headings, text])))


def passage_hash(headings: str, text: str) -> bytes:
    """What a passage is stored under."""
    from hashlib import sha256  # It loads OpenSSL, which hooks do not need.

    return sha256(f"{headings}\0{text}".encode()).digest()[:16]
