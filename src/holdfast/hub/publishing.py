"""Write a repository's new snapshot: its passages and vectors a batch at a time, then the rest in one transaction.

The caller's connection holds the repository's lock, so an indexer that has lost the lock can write nothing.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from holdfast.hub.contents import RECIPE, Contents, NewFile
from holdfast.hub.database import Database, copy_rows
from holdfast.hub.model import vector_text
from holdfast.workspace import Progress

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder

_BATCH = 64

_COUNT_TERMS = """
INSERT INTO term_counts AS counted
SELECT stem, %(repository)s, %(sign)s * sum(chunks), %(sign)s * sum(documents), %(sign)s * sum(names) FROM (
    SELECT stem, count(*) AS chunks, count(DISTINCT document) AS documents, 0 AS names
    FROM chunks, unnest(tsvector_to_array(terms)) stem WHERE document = ANY(%(documents)s) GROUP BY stem
    UNION ALL
    SELECT stem, 0, 0, 1 FROM documents, unnest(tsvector_to_array(name)) stem WHERE id = ANY(%(documents)s)
) found GROUP BY stem
ON CONFLICT (stem, repository) DO UPDATE SET chunks = counted.chunks + excluded.chunks,
    documents = counted.documents + excluded.documents, names = counted.names + excluded.names
"""
_FINISH = """
UPDATE repositories SET commit = %(commit)s, recipe = %(recipe)s, core = %(core)s, paths = %(paths)s,
    problems = %(problems)s, indexed = now(), error = NULL,
    embedded = NOT EXISTS (SELECT FROM passages WHERE repository = %(id)s AND signs IS NULL),
    (documents, chunks, words, name_words) = (
        SELECT count(*), coalesce(sum(chunks), 0), coalesce(sum(words), 0), coalesce(sum(name_words), 0)
        FROM documents WHERE repository = %(id)s)
WHERE id = %(id)s
"""


def stored_keys(database: Database, repository: int) -> set[bytes]:
    """The keys of the files in a repository's present snapshot."""
    return {key for (key,) in database.execute("SELECT key FROM documents WHERE repository = %s", [repository])}


def stage(database: Database, repository: int, contents: Contents, model: "Embedder | None", progress: Progress) -> int:
    """Store the passages that a snapshot needs, and return how many were embedded. A killed run's are kept."""
    wanted = {chunk.hash: (chunk.headings, chunk.text) for file in contents.new for chunk in file.chunks}
    known = "SELECT hash FROM passages WHERE repository = %s AND hash = ANY(%s) AND (signs IS NOT NULL OR %s)"
    for (found,) in database.execute(known, [repository, list(wanted), model is None]):
        del wanted[found]
    if model:  # An earlier run may have had no model.
        bare = """SELECT hash, headings, passages.text FROM passages JOIN chunks USING (repository, hash)
            JOIN documents ON documents.id = document
            WHERE passages.repository = %s AND signs IS NULL AND key = ANY(%s)"""
        wanted |= {row[0]: row[1:] for row in database.execute(bare, [repository, list(contents.states)])}
    hashes, embedded = list(wanted), 0
    for start in range(0, len(hashes), _BATCH):
        batch = {key: wanted[key] for key in hashes[start : start + _BATCH]}
        elsewhere = "SELECT DISTINCT ON (hash) hash, vector::text, signs FROM passages WHERE hash = ANY(%s)"
        vectors = {row[0]: row[1:] for row in database.execute(f"{elsewhere} AND signs IS NOT NULL", [list(batch)])}
        if model:
            made = _embed(model, {key: passage for key, passage in batch.items() if key not in vectors})
            vectors, embedded = vectors | made, embedded + len(made)
            progress("Embedding", start + len(batch), len(hashes))
        with database.transaction():
            database.execute("DELETE FROM passages WHERE repository = %s AND hash = ANY(%s)", [repository, list(batch)])
            rows = [(repository, key, *passage, *vectors.get(key, (None, None))) for key, passage in batch.items()]
            copy_rows(database, "passages (repository, hash, headings, text, vector, signs)", rows)
    return embedded


def _embed(model: "Embedder", passages: dict[bytes, tuple[str, str]]) -> dict[bytes, tuple[str, bytes]]:
    from holdfast.index.vectors import embedded, signs_of, worker_count

    with ThreadPoolExecutor(worker_count()) as pool:
        made = pool.map(lambda passage: embedded(model, *passage), passages.values())
        stored = [(vector_text(each.vector.tolist()), signs_of(each.tokens)) for each in made]
    return dict(zip(passages, stored, strict=True))


def publish(database: Database, repository: int, contents: Contents, *, is_whole: bool) -> None:
    """Replace a repository's snapshot, touching only the files that differ. Its passages must be staged.

    One that is not whole is read again by every run, so that its fault is reported until it is mended.
    """
    with database.transaction():
        stored = database.execute("SELECT id, key, state::text FROM documents WHERE repository = %s", [repository])
        gone, changed = [], []
        for document, key, state in stored.fetchall():
            if key not in contents.states:
                gone.append(document)
            elif state != contents.states[key]:
                changed.append((contents.states[key], document))
        database.execute(_COUNT_TERMS, {"repository": repository, "sign": -1, "documents": gone})
        database.execute("DELETE FROM documents WHERE id = ANY(%s)", [gone])
        database.cursor().executemany("UPDATE documents SET state = %s WHERE id = %s", changed)
        added = _add(database, repository, contents)
        database.execute(_COUNT_TERMS, {"repository": repository, "sign": 1, "documents": added})
        database.execute("DELETE FROM term_counts WHERE repository = %s AND chunks = 0 AND names = 0", [repository])
        unused = "NOT EXISTS (SELECT FROM chunks WHERE chunks.repository = %(id)s AND chunks.hash = passages.hash)"
        database.execute(f"DELETE FROM passages WHERE repository = %(id)s AND {unused}", {"id": repository})
        facts = {"commit": contents.commit, "core": json.dumps(contents.core), "problems": contents.problems}
        database.execute(
            _FINISH, facts | {"id": repository, "paths": contents.paths, "recipe": RECIPE if is_whole else None}
        )


def _add(database: Database, repository: int, contents: Contents) -> list[int]:
    numbering = "SELECT nextval(pg_get_serial_sequence('documents', 'id')) FROM generate_series(1, %s)"
    ids = [number for (number,) in database.execute(numbering, [len(contents.new)])]
    files = list(zip(ids, contents.new, strict=True))
    columns = "path, record, kind, title, tags, expires, chunks, words, name_words, name, text"
    documents = ((number, repository, file.key, contents.states[file.key], *_values(file)) for number, file in files)
    copy_rows(database, f"documents (id, repository, key, state, {columns})", documents)
    chunks = (
        (repository, number, ordinal, chunk.first, chunk.last, chunk.words, chunk.hash, chunk.terms)
        for number, file in files
        for ordinal, chunk in enumerate(file.chunks)
    )
    copy_rows(database, "chunks (repository, document, ordinal, first, last, words, hash, terms)", chunks)
    return ids


def _values(file: NewFile) -> tuple[object, ...]:
    entry, sizes = file.entry, (len(file.chunks), sum(chunk.words for chunk in file.chunks), file.name_words)
    return entry.path, entry.record, entry.kind, entry.title, entry.tags, file.expires, *sizes, file.name, file.text
