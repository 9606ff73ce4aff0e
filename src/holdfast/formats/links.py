"""The relative links of a Markdown file."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from holdfast.formats.front_matter import read_front_matter
from holdfast.model.shape import Shape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


class Link(Shape):
    """`target` is a path from the linking file's folder, with no fragment and no escapes. `line` counts from 1."""

    target: str
    line: int


def relative_links(text: str) -> Iterator[Link]:
    """Every link and image that names a file by a relative path. What stands in code is no link."""
    if "](" not in text and "]:" not in text:
        return
    matter = read_front_matter(text)
    for block in _parser().parse(matter.body):
        line = matter.body_line + (block.map[0] if block.map else 0)
        for token in block.children or ():
            line += token.type in ("softbreak", "hardbreak")
            address = str(token.attrs.get("href") or token.attrs.get("src") or "")
            if (path := re.split("[#?]", address)[0]) and not re.match(r"/|[A-Za-z][A-Za-z0-9+.-]*:", path):
                yield Link(unquote(path, errors="surrogateescape"), line)


def link_between(source: str, target: str) -> str:
    """How the file at one path links to the file at another. Both are given from the same folder."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}")), errors="surrogateescape")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table")
