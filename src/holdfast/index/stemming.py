"""Terms as the keyword tables spell them. SQLite's own stemmer is asked, so the two cannot disagree."""

import sqlite3
from collections.abc import Iterable
from threading import Lock

from holdfast.index.database import TOKENIZER

_MOST_REMEMBERED = 50_000


class Stemmer:
    """Remembers the stems that it has found. Several threads may use it at once."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._lock = Lock()
        self._table = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._table.execute(f"CREATE VIRTUAL TABLE asked USING fts5(terms, content = '', columnsize = 0, {TOKENIZER})")
        self._table.execute("CREATE VIRTUAL TABLE places USING fts5vocab(asked, instance)")

    def __del__(self) -> None:
        self._table.close()

    def stems(self, terms: Iterable[str]) -> dict[str, str]:
        """The stem of each term."""
        found = {term: self._known.get(term, "") for term in terms}
        if new := [term for term, stem in found.items() if not stem]:
            with self._lock:
                self._table.execute("INSERT INTO asked (asked) VALUES ('delete-all')")
                self._table.execute("INSERT INTO asked (rowid, terms) VALUES (1, ?)", [" ".join(new)])
                by_place = dict(self._table.execute("SELECT offset, term FROM places"))
            found |= {term: by_place.get(place, term) for place, term in enumerate(new)}
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            self._known.update(found)
        return found
