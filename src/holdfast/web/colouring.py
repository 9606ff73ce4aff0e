"""Syntax colours for the lines of a listing, from the grammars that anchors use."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import groupby
from operator import itemgetter

from tree_sitter import Language, Node, Parser

from holdfast.anchors.file_types import language_of
from holdfast.web.listings import Line, Part

_MOST_CHARACTERS = 30_000
# A listing is a fragment, so where a language has several grammars this is the most lenient one.
_GRAMMARS = {
    **{name: (name, "language") for name in ("python", "go", "rust", "java", "ruby", "kotlin")},
    "javascript": ("typescript", "language_tsx"),
    "c": ("cpp", "language"),
    "csharp": ("c_sharp", "language"),
    "php": ("php", "language_php_only"),
}
_TONES = re.compile(
    r"(?P<comment>\w*comment)|(?P<string>(\w+_)?(string|char|character|rune)(_literal)?)"
    r"|(?P<literal>\w*(integer|float|number|int|real|boolean|null)(ing_point)?(_literal)?|true|false|none|nil)"
)
_DEFINING = ("_definition", "_declaration", "_item", "method", "class")


def coloured(lines: list[Line], path: str) -> list[Line]:
    """The same text, with tones where the file's name tells its language. A diff's two sides are read apart."""
    grammar = _GRAMMARS.get(language_of(path) or "")
    if grammar is None or sum(len(line.text) for line in lines) > _MOST_CHARACTERS:
        return lines
    shown = list(lines)
    for side in ("removed", "added") if any(line.kind == "removed" for line in lines) else ("added",):
        places = [at for at, line in enumerate(lines) if line.kind in ("same", side)]
        tones = _tones(_language(*grammar), "".join(lines[at].text + "\n" for at in places))
        for at in places:
            shown[at] = _painted(lines[at], tones)
            next(tones)
    return shown


@cache
def _language(wheel: str, entry: str) -> Language:
    return Language(getattr(import_module(f"tree_sitter_{wheel}"), entry)())


def _tones(language: Language, text: str) -> Iterator[str]:
    """A colour for each character. Non-ASCII ones are parsed as a letter, so that byte offsets line up."""
    tones = [""] * len(text)
    waiting = [Parser(language).parse(re.sub(r"[^\x01-\x7f]", "x", text).encode()).root_node]
    while waiting:
        node = waiting.pop()
        if tone := _tone(node):
            tones[node.start_byte : node.end_byte] = [tone] * (node.end_byte - node.start_byte)
        else:
            waiting += node.children
        if node.type.endswith(_DEFINING) and (name := node.child_by_field_name("name")):
            tones[name.start_byte : name.end_byte] = ["name"] * (name.end_byte - name.start_byte)
    return iter(tones)


def _tone(node: Node) -> str:
    if not node.is_named:
        return "keyword" if node.type.isalpha() else ""
    return (found.lastgroup or "") if (found := _TONES.fullmatch(node.type)) else ""


def _painted(line: Line, tones: Iterator[str]) -> Line:
    characters = [(character, part.changed, next(tones)) for part in line.parts for character in part.text]
    runs = groupby(characters, key=itemgetter(1, 2))
    return line._replace(parts=[Part("".join(each[0] for each in run), *style) for style, run in runs])
