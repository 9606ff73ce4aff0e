"""Passages' vectors: stored by model and content, made a few at a time, and cached in memory."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from holdfast.index.corpus import Corpus
from holdfast.index.database import DamagedError, Index, VanishedError, select_in, transaction
from holdfast.index.embedder import Embedder, Embedding, Floats

_SAVE_EVERY = 16
_MOST_WORKERS = 8
_BLOCK = 16
_MOST_PASSAGES = 16  # Their unpacked bits stay in the processor's cache.


class Matrix:
    """Every vector of one model in one index, in memory."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._last = 0
        self._rows = np.full(1, -1)
        """The row of each passage in the matrix, by id, or -1. The last entry stands for all later ids."""
        self._matrix: Floats = np.zeros((0, 0), np.float32)

    def current(self, index: Index, model: str) -> tuple[NDArray[np.intp], Floats]:
        """The row of each passage, and the matrix, with the vectors that have been stored since the last call."""
        select = "SELECT id, passage, vector FROM vectors WHERE id > ? AND model = ? ORDER BY id"
        with self._lock:
            if found := index.execute(select, [self._last, model]).fetchall():
                self._append(found)
            return self._rows, self._matrix

    def _append(self, found: list[tuple[int, int, bytes]]) -> None:
        ids, passages, blobs = zip(*found, strict=True)
        try:
            fresh = np.frombuffer(b"".join(blobs), np.float16).reshape(len(blobs), -1).astype(np.float32)
            matrix = np.concatenate([self._matrix, fresh]) if self._last else fresh
            rows: NDArray[np.intp] = np.full(max(len(self._rows), max(passages) + 2), -1)
        except (ValueError, TypeError, MemoryError):
            raise DamagedError from None
        rows[: len(self._rows)] = self._rows
        rows[list(passages)] = np.arange(len(self._matrix), len(matrix))
        self._last, self._rows, self._matrix = ids[-1], rows, matrix


class Vectors:
    """One model's vectors for one corpus. Once none is `missing`, it is the corpus's `Similarity`."""

    def __init__(self, index: Index, corpus: Corpus, embedder: Embedder, matrix: Matrix) -> None:
        self._index, self._corpus, self.embedder, self._held = index, corpus, embedder, matrix
        self._passages = np.asarray(corpus.passages, dtype=np.intp)
        self.baseline = embedder.baseline

    def missing(self) -> list[int]:
        """The ids of the passages that have no vector yet, the latest to be indexed first."""
        rows, self._matrix = self._held.current(self._index, self.embedder.key)
        self._rows = rows.take(self._passages, mode="clip")
        return sorted(set(self._passages[self._rows < 0].tolist()), reverse=True)

    def nearest(self, text: str, hidden: set[int]) -> list[int]:
        # Not `@`: BLAS would start threads, which cost more than they save on a busy machine.
        order = np.argsort(-np.einsum("ij,j->i", self._matrix, self.embedder.query(text).vector)[self._rows])
        if hidden:
            order = order[~np.isin(np.asarray(self._corpus.owners)[order], list(hidden))]
        return list(order.tolist())

    def cosines(self, text: str, chunks: Sequence[int]) -> list[float]:
        rows = self._matrix[self._rows[list(chunks)]]
        return list(np.einsum("ij,j->i", rows, self.embedder.query(text).vector).tolist())

    def token_matches(self, text: str, chunks: Sequence[int]) -> list[float]:
        passages = [self._corpus.passages[chunk] for chunk in chunks]
        select = "SELECT passage, signs FROM vectors JOIN token_vectors USING (id) WHERE model = ? AND passage IN"
        stored = dict(select_in(self._index, select, passages, self.embedder.key))
        if len(stored) < len(set(passages)):
            raise VanishedError
        return matches_of(self.embedder.query(text).tokens, [stored[passage] for passage in passages])

    def fill(self, progress: Callable[[str, int, int], None], deadline: float | None = None) -> tuple[int, int]:
        """Embed the missing passages, until the deadline if there is one. Return how many were done and are left."""
        if not (passages := self.missing()):
            return 0, 0
        done, left = self._embed(self._index, passages, progress, deadline), len(self.missing())
        if left and deadline is None:
            raise VanishedError
        return done, left

    def _embed(
        self, index: Index, passages: list[int], progress: Callable[[str, int, int], None], deadline: float | None
    ) -> int:
        def embed(row: tuple[int, str, str]) -> tuple[int, Embedding] | None:
            if deadline is not None and time.monotonic() > deadline and row[0] != passages[0]:
                return None
            return row[0], embedded(self.embedder, row[1], row[2])

        workers, done = worker_count(), 0
        step = _SAVE_EVERY * workers
        # Another process may be at the same work, so each batch leaves out what has been done meanwhile.
        undone = "NOT EXISTS (SELECT 1 FROM vectors WHERE passage = passages.id AND model = ?)"
        select = f"SELECT id, headings, text FROM passages WHERE {undone} AND id IN"
        with ThreadPoolExecutor(workers) as pool:

            def started(start: int) -> Iterator[tuple[int, Embedding] | None]:
                return pool.map(embed, select_in(index, select, passages[start : start + step], self.embedder.key))

            batch = started(0)
            for end in range(step, len(passages) + step, step):
                following = started(end)  # The workers go on while this batch is saved.
                done += self._save(index, [made for made in batch if made])
                batch = following
                if deadline is None:
                    progress("Embedding", min(end, len(passages)), len(passages))
                elif time.monotonic() > deadline:
                    break
            return done + self._save(index, [made for made in batch if made])

    def _save(self, index: Index, made: list[tuple[int, Embedding]]) -> int:
        if not made:
            return 0
        # The passage may have been purged while it was being embedded.
        insert = "INSERT OR IGNORE INTO vectors SELECT NULL, ?, id, ? FROM passages WHERE id = ?"
        with transaction(index):
            for passage, (vector, tokens) in made:
                row = index.execute(insert, [self.embedder.key, vector.astype(np.float16).tobytes(), passage])
                if row.rowcount:
                    index.execute("INSERT INTO token_vectors VALUES (?, ?)", [row.lastrowid, signs_of(tokens)])
        return len(made)


def embedded(embedder: Embedder, headings: str, text: str) -> Embedding:
    """The embedding of a stored passage, whose headings are one to a line."""
    return embedder.passage(headings.replace("\n", " > ") + "\n" + text)


def signs_of(tokens: Floats) -> bytes:
    """Token vectors as they are stored. A number's sign ranks as well as it does, in a thirty-second of the space."""
    return np.packbits(tokens > 0, axis=1).tobytes()


def matches_of(asked: Floats, signs: list[bytes]) -> list[float]:
    """For each passage's signs, how well its nearest token matches each asked token, on average."""
    if len(signs) > _MOST_PASSAGES:
        parts = (signs[start : start + _MOST_PASSAGES] for start in range(0, len(signs), _MOST_PASSAGES))
        return [match for part in parts for match in matches_of(asked, part)]
    count, width = asked.shape
    size = (width + 7) // 8
    if not all(isinstance(one, bytes) and one and not len(one) % size for one in signs):
        raise DamagedError
    ends = np.cumsum([0, *(len(one) // size for one in signs)])
    # In small blocks, for which BLAS starts no threads: they cost more than they save on a busy machine.
    padded = b"".join([*signs, bytes(-int(ends[-1]) % _BLOCK * size)])
    bits = np.unpackbits(np.frombuffer(padded, np.uint8).reshape(-1, _BLOCK, size), axis=2, count=width)
    products = (bits.astype(np.float32) @ np.ascontiguousarray(asked.T)).reshape(-1, count)
    nearest = np.maximum.reduceat(products[: ends[-1]], ends[:-1])
    # A bit stands for plus or minus one over the root of the width.
    matches: list[float] = ((2 * nearest.sum(axis=1) - asked.sum()) / (count * width**0.5)).tolist()
    return matches


def worker_count() -> int:
    """How many passages to embed at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)
