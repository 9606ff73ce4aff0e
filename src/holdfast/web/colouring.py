"""Syntax colours for the lines of a listing."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype

from holdfast.web.listings import Line, Part

_MOST_CHARACTERS = 30_000
_TONES = (
    (Comment, "comment"),
    (String.Doc, "comment"),
    (String, "string"),
    (Number, "literal"),
    (Keyword.Constant, "literal"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    *((kind, "name") for kind in (Name.Function, Name.Class, Name.Decorator, Name.Tag)),
)


def coloured(lines: list[Line], path: str) -> list[Line]:
    """The same text, with tones where the file's name tells its language. A diff's two sides are read apart."""
    language = find_lexer_class_for_filename(path)
    if language is None or sum(len(line.text) for line in lines) > _MOST_CHARACTERS:
        return lines
    lexer, shown = language(startinline=True), list(lines)
    for side in ("removed", "added") if any(line.kind == "removed" for line in lines) else ("added",):
        places = [at for at, line in enumerate(lines) if line.kind in ("same", side)]
        tones = _tones(lexer, "".join(lines[at].text + "\n" for at in places))
        for at in places:
            shown[at] = _painted(lines[at], tones)
            next(tones)
    return shown


def _tones(lexer: Lexer, text: str) -> Iterator[str]:
    """One for each character. The text itself never passes through the lexer, so none of it can be lost."""
    tones = [""] * len(text)
    for start, kind, token in lexer.get_tokens_unprocessed(text):
        tone = next((tone for family, tone in _TONES if is_token_subtype(kind, family)), "")
        tones[start : start + len(token)] = [tone] * len(token)
    return iter(tones)


def _painted(line: Line, tones: Iterator[str]) -> Line:
    characters = [(character, part.changed, next(tones)) for part in line.parts for character in part.text]
    runs = groupby(characters, key=itemgetter(1, 2))
    return line._replace(parts=[Part("".join(each[0] for each in run), *style) for style, run in runs])
