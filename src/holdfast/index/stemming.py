"""Terms as the keyword tables spell them. SQLite's own stemmer is asked, so the two cannot disagree."""

import sqlite3
from collections.abc import Iterable
from functools import cache
from threading import Lock

from holdfast.index.database import TOKENIZER

_MOST_REMEMBERED = 50_000
_KNOWN: dict[str, str] = {}
_TURN = Lock()


def stems_of(terms: Iterable[str]) -> dict[str, str]:
    """The stem of each term."""
    found = {term: _KNOWN.get(term, "") for term in terms}
    if new := [term for term, stem in found.items() if not stem]:
        with _TURN:
            stemmer = _stemmer()
            stemmer.execute("INSERT INTO asked (asked) VALUES ('delete-all')")
            stemmer.execute("INSERT INTO asked (rowid, terms) VALUES (1, ?)", [" ".join(new)])
            by_place = dict(stemmer.execute("SELECT offset, term FROM places"))
        found |= {term: by_place.get(place, term) for place, term in enumerate(new)}
        if len(_KNOWN) > _MOST_REMEMBERED:
            _KNOWN.clear()
        _KNOWN.update(found)
    return found


@cache
def _stemmer() -> sqlite3.Connection:
    import atexit

    stemmer = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    atexit.register(stemmer.close)
    stemmer.execute(f"CREATE VIRTUAL TABLE asked USING fts5(terms, content = '', columnsize = 0, {TOKENIZER})")
    stemmer.execute("CREATE VIRTUAL TABLE places USING fts5vocab(asked, instance)")
    return stemmer
