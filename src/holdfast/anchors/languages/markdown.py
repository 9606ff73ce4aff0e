"""Headings in Markdown. A heading's code is its section, down to the next heading of its level."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from markdown_it import MarkdownIt
from markdown_it.token import Token

from holdfast.anchors.file_types import language_of
from holdfast.anchors.languages import read_outline
from holdfast.anchors.lines import Lines
from holdfast.anchors.outline import Key, Outline, Span, Symbol

_FRONT_MATTER = re.compile(rb"\A---[ \t]*\n(?:.*\n){0,200}?---[ \t]*$", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_EXTENSIONS = {"javascript": "js", "typescript": "ts", "python": "py"}
_MEANINGFUL = ("em", "strong", "s", "ol", "blockquote")
_NOT_A_WORD = re.compile(r"[\W_]+")


class Section(Symbol):
    """A heading and what is under it."""

    def __init__(self, titles: Key, blocks: list[Token], lines: list[bytes], span: Span, version: int) -> None:
        super().__init__(titles)
        self._version = version
        self._blocks = blocks
        self._lines = lines
        self._span = span

    @property
    def spans(self) -> list[Span]:
        return [self._span]

    @cached_property
    def tokens(self) -> list[bytes]:
        return [*self.head, *_spell(self._blocks, self._version)]

    @property
    def head(self) -> list[bytes]:
        return [_slug(self.parts[-1]).encode()]

    @property
    def text(self) -> bytes:
        return b"\n".join(self._lines[self._span[0] - 1 : self._span[1]]).rstrip()


class MarkdownOutline(Outline):
    """A document. A heading is named by its text or its slug, after those above it where that is needed."""

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._front = match[0] if (match := _FRONT_MATTER.match(source)) else b""
        body = b"\n" * self._front.count(b"\n") + source[len(self._front) :]
        self._blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(body.decode("utf-8", "replace"))

    def key(self, name: str) -> Key:
        # A dot between digits is part of a version, which a slug spells without it.
        return tuple(slug for part in re.split(r"\.(?!\d)|::| > ", name) if (slug := _slug(part)))

    @cached_property
    def tokens(self) -> list[bytes]:
        return [*self._front.split(), *_spell(self._blocks, self.version)]

    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        blocks, lines = self._blocks, self.source.split(b"\n")
        starts = [index for index, block in enumerate(blocks) if block.type == "heading_open" and block.level == 0]
        above: list[tuple[str, str]] = []
        seen: dict[Key, int] = {}
        for number, start in enumerate(starts):
            level = blocks[start].tag
            later = (starts[index] for index in range(number + 1, len(starts)))
            end = next((other for other in later if blocks[other].tag <= level), len(blocks))
            above = [heading for heading in above if heading[0] < level]
            title = "".join(child.content for child in blocks[start + 1].children or ()).strip()
            key = self.key(".".join((*(text for _, text in above), title)))
            seen[key] = seen.get(key, -1) + 1
            above.append((level, f"{title}-{seen[key]}" if seen[key] else title))
            titles = tuple(text for _, text in above)
            span = (_line(blocks[start]) + 1, _line(blocks[end]) if end < len(blocks) else len(lines))
            yield self.key(".".join(titles)), Section(titles, blocks[start + 3 : end], lines, span, self.version)


def _line(block: Token) -> int:
    return block.map[0] if block.map else 0


def _slug(title: str) -> str:
    return _NOT_A_WORD.sub("", title).casefold()


def _spell(blocks: list[Token], version: int) -> list[bytes]:
    return [word.encode("utf-8", "replace") for block in blocks for word in _words(block, version)]


def _words(token: Token, version: int) -> Iterator[str]:
    """What a reader sees: words, links and structure, but no choice of bullets, markers or line breaks."""
    if token.type in ("fence", "code_block"):
        yield from ("<code>", token.info.strip(), *_example(token.content, token.info, version))
    elif token.type.startswith("html"):
        yield from _COMMENT.sub("", token.content).split()
    elif token.nesting:
        yield ("<" if token.nesting > 0 else ">") + (token.tag if version > 1 and token.tag in _MEANINGFUL else "")
    elif not token.children:
        yield from token.content.split()
    yield from (str(token.attrs[name]) for name in ("href", "src") if name in token.attrs)
    for child in token.children or ():
        yield from _words(child, version)


def _example(code: str, info: str, version: int) -> list[str]:
    """A block of code, read as a file of its language, because formatters reach into fences."""
    name = "".join(info.lower().split()[:1])
    path = f"example.{_EXTENSIONS.get(name, name)}"
    source = code.encode("utf-8", "replace")
    outline = read_outline(path, source, version) if language_of(path) in ("javascript", "python") else None
    read = outline if outline and not outline.broken else Lines(path, source, comments=False, version=version)
    return [token.decode("utf-8", "replace") for token in read.tokens]


def read(source: bytes, extension: str) -> MarkdownOutline:
    """The outline of a Markdown file."""
    return MarkdownOutline(source)
