"""A changelog as passages: one for each entry, headed by its version."""

import re

from holdfast.index.chunks import Chunk, split
from holdfast.model.documents import may_be_changelog

_VERSION = r"(?i)\d+\.[\dx]+|\bv\d|\d{4}-\d\d-\d\d|\bunreleased\b"
_LINK_TARGET = r"(?<=\])\([^)]*\)|[\[\]]"
_LINK_DEFINITION = r"\s*(?:\[[^\]]+\]|\.\. _[^:]+): +\S+\s*"


def entries(text: str, path: str, first_line: int) -> list[Chunk]:
    """The entries, or none if this is no changelog: a `history.md` with no versions is an ordinary document."""
    if not may_be_changelog(path):
        return []
    own_version = [name for name in [path.rpartition("/")[2].rpartition(".")[0]] if re.search(_VERSION, name)]
    chunks, versioned = [], 0
    for chunk in split(text, path, first_line=first_line, by_item=True):
        if all(re.fullmatch(_LINK_DEFINITION, line) for line in chunk.text.split("\n") if line):
            continue
        names = [re.sub(_LINK_TARGET, "", name) for name in chunk.headings]
        places = [place for place, name in enumerate(names) if re.search(_VERSION, name)]
        # The title may name a series, such as "Changelog 0.4.x", above the versions themselves.
        start = places[len(places) > 1 and places[0] == 0] if places else 0
        names = names[start:] if places else own_version + names
        versioned += bool(places or own_version)
        chunks.append(chunk._replace(headings=(": ".join(names),) if names else ()))
    return chunks if 2 * versioned >= len(chunks) else []
