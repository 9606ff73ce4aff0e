"""Holdfast's own stems in PostgreSQL's `tsvector` and `tsquery`. No parser or dictionary of the server's is used."""

import re
from collections.abc import Iterable

_LAST_POSITION = 16_383


def vector_of(stems: list[str]) -> str:
    """The `tsvector` of a text's stems, which are in order."""
    return " ".join(f"{query_of([stem])}:{position}" for position, stem in enumerate(stems[:_LAST_POSITION], 1))


def query_of(stems: Iterable[str], operator: str = "|") -> str:
    """The `tsquery` for any of some stems, or with `&` for all."""
    return f" {operator} ".join("'" + re.sub(r"['\\]", r"\\\g<0>", stem) + "'" for stem in stems)


def only_asked(column: str) -> str:
    """SQL for the part of a `tsvector` that has the parameter `stems`."""
    return f"ts_filter(setweight({column}, 'A', %(stems)s::text[]), '{{a}}')"


def positions_in(asked: str) -> dict[str, list[int]]:
    """The positions of each stem in the value of `only_asked`."""
    entries = (entry.rpartition(":") for entry in asked.split())
    return {stem[1:-1]: [int(position[:-1]) for position in positions.split(",")] for stem, _, positions in entries}
