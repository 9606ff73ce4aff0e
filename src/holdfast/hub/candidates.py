"""Find the chunks that are worth ranking for one search. Their number does not grow with the hub."""

from collections.abc import Mapping
from itertools import accumulate, combinations
from typing import Any, NamedTuple

from holdfast.hub.database import Database
from holdfast.hub.text_search import query_of
from holdfast.index.snapshot import TermCounts, Totals
from holdfast.index.terms import rarity

_CONTENDERS = 1000
_COMMON_STEMS = 4
_SCORED_STEMS = 12
# An exact search compares every vector in scope. HNSW visits more vectors the smaller the scope's share of the hub
# is, and may give up. The two cost about the same when the scope's size squared is this many times the hub's.
_EXACT_FACTOR = 1000
_NEAREST_FOR_EACH = 3

_SPREAD = """
SELECT id, document FROM (
    SELECT *, row_number() OVER (PARTITION BY document ORDER BY score DESC, id) AS in_document,
        row_number() OVER (PARTITION BY hash ORDER BY score DESC, id) AS copy
    FROM ({scored}) scored
) numbered WHERE in_document <= 4 AND copy <= 4 ORDER BY score DESC, id LIMIT %(count)s
"""
_EXACTLY_NEAREST = """
SELECT id, document, hash, -(vector <#> %(vector)s::halfvec) AS score
FROM chunks JOIN passages USING (repository, hash) WHERE {within} ORDER BY score DESC, id LIMIT 4 * %(nearest)s
"""
_ROUGHLY_NEAREST = """
SELECT id, document, hash, -(vector <#> %(vector)s::halfvec) AS score FROM passages, LATERAL (
    SELECT id, document FROM chunks WHERE repository = passages.repository AND hash = passages.hash AND {within} LIMIT 4
) chunk WHERE repository = ANY(%(repositories)s) ORDER BY vector <#> %(vector)s::halfvec LIMIT %(nearest)s
"""


class Found(NamedTuple):
    """A chunk and its document, by id."""

    chunk: int
    document: int


class Within(NamedTuple):
    """Where to look: in some repositories, and with a filter only in some `documents`. They have so many `chunks`."""

    repositories: list[int]
    documents: list[int] | None
    chunks: int

    def test(self, document: str) -> str:
        """SQL that holds for a row within it. `document` is the column with a document's id."""
        return "repository = ANY(%(repositories)s)" + f" AND {document} = ANY(%(documents)s)" * (
            self.documents is not None
        )


def by_words(
    database: Database, within: Within, counts: Mapping[str, TermCounts], totals: Totals, count: int
) -> list[Found]:
    """The best chunks by roughly BM25, with only a few from any one document and a few copies of each."""
    found_in = {stem: each.chunks for stem, each in counts.items() if each.chunks}
    if not found_in:
        return []
    contenders, values = _contenders(
        "id, document, hash, words, terms FROM chunks", "terms", within.test("document"), found_in
    )
    score, weights = _score("terms", "words", found_in, totals.chunks, totals.words)
    query = _SPREAD.format(scored=f"SELECT id, document, hash, {score} AS score FROM ({contenders}) contenders")
    return [Found(*row) for row in database.execute(query, within._asdict() | values | weights | {"count": count})]


def by_names(
    database: Database, within: Within, counts: Mapping[str, TermCounts], totals: Totals, count: int
) -> list[int]:
    """The documents with the best paths, titles and tags."""
    found_in = {stem: each.names for stem, each in counts.items() if each.names}
    if not found_in:
        return []
    contenders, values = _contenders("id, name_words, name FROM documents", "name", within.test("id"), found_in)
    score, weights = _score("name", "name_words", found_in, totals.documents, totals.name_words)
    query = f"SELECT id FROM ({contenders}) contenders ORDER BY {score} DESC, id LIMIT %(count)s"
    return [row[0] for row in database.execute(query, within._asdict() | values | weights | {"count": count})]


def by_meaning(database: Database, within: Within, vector: str, count: int) -> list[Found]:
    """The nearest chunks, spread in the same way. In a small scope they are exact."""
    nearest = _NEAREST_FOR_EACH * count
    [(in_hub, *_)] = database.execute(
        """SELECT sum(chunks), set_config('hnsw.ef_search', %s, true),
        set_config('hnsw.iterative_scan', 'relaxed_order', true) FROM repositories""",
        [str(min(nearest, 1000))],
    )
    scored = _EXACTLY_NEAREST if within.chunks**2 <= _EXACT_FACTOR * in_hub else _ROUGHLY_NEAREST
    query = _SPREAD.format(scored=scored.format(within=within.test("document")))
    values = within._asdict() | {"vector": vector, "nearest": nearest, "count": count}
    return [Found(*row) for row in database.execute(query, values)]


def _contenders(rows: str, column: str, within: str, found_in: Mapping[str, int]) -> tuple[str, dict[str, Any]]:
    """SQL for every row with one of the query's rare stems, and a limited number with most of the common ones."""
    stems = sorted(found_in, key=lambda stem: (found_in[stem], stem))
    rare = [
        stem for stem, total in zip(stems, accumulate(sorted(found_in.values())), strict=True) if total <= _CONTENDERS
    ]
    common = stems[len(rare) :][:_COMMON_STEMS]
    at_least = [
        " | ".join(query_of(some, "&") for some in combinations(common, size)) for size in range(len(common), 0, -1)
    ]
    select = f"SELECT {rows} WHERE {within} AND {column} @@"
    parts = [f"({select} %(rare)s::tsquery)"] * bool(rare)
    if common:  # PostgreSQL runs these in order, and stops at the limit.
        tiers = " UNION ALL ".join(f"{select} %(tier{tier})s::tsquery" for tier in range(len(at_least)))
        parts.append(f"({tiers} LIMIT {_CONTENDERS})")
    values = {"rare": query_of(rare)} | {f"tier{tier}": query for tier, query in enumerate(at_least)}
    return f"SELECT DISTINCT ON (id) * FROM ({' UNION ALL '.join(parts)}) matching", values


def _score(column: str, length: str, found_in: Mapping[str, int], texts: int, words: int) -> tuple[str, dict[str, Any]]:
    """SQL for a score that, like BM25, rises with rarity, levels off with repeats and falls with length."""
    stems = sorted(found_in, key=lambda stem: (found_in[stem], stem))[:_SCORED_STEMS]
    parts = (
        f"{rarity(found_in[stem], texts)} * ts_rank({column}, %(stem{at})s::tsquery)" for at, stem in enumerate(stems)
    )
    values = {f"stem{at}": query_of([stem]) for at, stem in enumerate(stems)}
    return f"({' + '.join(parts)}) / (2 + {length} * {texts / words}::real)", values
