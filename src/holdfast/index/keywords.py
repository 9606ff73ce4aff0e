"""The keyword tables. FTS5 stems and stores the terms; it does not score them.

Its own scoring counts every row it has ever been given, so old commits would bend the ranking of this one.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Literal

from holdfast.index.database import Index, select_in

Table = Literal["words", "names"]
"""`words` has a row for each chunk, and `names` one for each document."""


def add(index: Index, table: Table, rows: Iterable[tuple[int, str]]) -> None:
    """Store each row's terms, given with spaces between them."""
    index.executemany(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", rows)


def remove(index: Index, table: Table, rows: Iterable[tuple[int, str]]) -> None:
    """Undo `add`. The terms stay in the file, marked as deleted, until the table is merged."""
    index.executemany(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", rows)
    index.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def occurrences(index: Index, table: Table, stem: str) -> list[int]:
    """The row of each occurrence of a stem."""
    # One JSON array crosses into Python several times faster than as many rows do.
    return _numbers(index, f"SELECT json_group_array(doc) FROM {table}_places WHERE term = ?", stem)


def with_phrase(index: Index, table: Table, *terms: str) -> list[int]:
    """The rows in which the terms follow one another."""
    phrase = '"' + " ".join(terms).replace('"', " ") + '"'
    return _numbers(index, f"SELECT json_group_array(rowid) FROM {table} WHERE {table} MATCH ?", phrase)


def frequencies(index: Index, wanted: Sequence[str]) -> dict[str, int]:
    """How many chunks, of any commit, have each stem. A stem that none has is left out."""
    return dict(select_in(index, "SELECT term, doc FROM words_counts WHERE term IN", wanted))


def _numbers(index: Index, query: str, value: str) -> list[int]:
    numbers: list[int] = json.loads(index.execute(query, [value]).fetchone()[0])
    return numbers
