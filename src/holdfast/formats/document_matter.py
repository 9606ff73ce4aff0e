"""A document's front matter, which may also be Hugo's and Zola's TOML, and the fields that describe the document."""

import re
from collections.abc import Iterator

from holdfast.formats.front_matter import FrontMatter, read_front_matter
from holdfast.formats.toml_keys import has_deep_key
from holdfast.formats.yaml_values import Value
from holdfast.model.limits import RECORD_BYTES

_TOML = r"(?s)\s*+\+\+\+[ \t]*+\n(.*?\n)\+\+\+[ \t]*+(?:\n|$)"
# Keys that say how a page is shown or kept, and not what it is about.
_NOT_ABOUT_IT = (
    r"title|tags|type|kind|status|access|format|id|layout|template|hide|parent|slug|permalink|url|icon|image|lang"
    r"|globs|paths|applyto|applies|trigger|anchors|(?:sidebar|nav|css|menu|redirect|super[sc]ede|replace).*"
)
_LONGEST_VALUE = 400
_MOST_VALUES = 40


def read_document_matter(text: str) -> FrontMatter:
    """Like `read_front_matter`. TOML has no `entries`, because it is never rewritten."""
    block = re.match(_TOML, text[:RECORD_BYTES]) if "+++" in text else None
    if block is None or has_deep_key(block[1]):
        return read_front_matter(text)
    import tomllib

    try:
        table = tomllib.loads(block[1])
    except (ValueError, RecursionError):
        return read_front_matter(text)
    inner = [table[key] for key in ("params", "extra", "taxonomies") if isinstance(table.get(key), dict)]
    fields: dict[str, Value] = {
        key.lower(): [str(item) for item in value] if isinstance(value, list) else str(value)
        for each in (*inner, table)
        for key, value in each.items()
        if not isinstance(value, dict)
    }
    return FrontMatter(fields, text[block.end() :], block[0].count("\n") + 1, [], [])


def words_about(matter: FrontMatter) -> list[str]:
    """The values that a document can be found by besides its title and tags, such as its description and aliases."""
    return list(_values(matter))[:_MOST_VALUES]


def _values(matter: FrontMatter) -> Iterator[str]:
    for key, value in matter.fields.items():
        for item in () if re.fullmatch(_NOT_ABOUT_IT, key) else value if isinstance(value, list) else [value]:
            if isinstance(item, str) and not re.fullmatch(r"(?i)true|false|null|[\W\dTZ]*|https?://\S+", item):
                yield item[:_LONGEST_VALUE]


def stated_title(matter: FrontMatter) -> str:
    """The title in the front matter, or in a header like a PEP's."""
    if isinstance(title := matter.fields.get("title"), str):
        return title
    header = matter.body[:RECORD_BYTES].partition("\n\n")[0] if re.match(r"[\w-]+: ", matter.body[:80]) else ""
    return found[1] if (found := re.search(r"(?m)^Title: +(.+)", header)) else ""
