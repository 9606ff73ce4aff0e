"""The words that keyword search compares: the same rule for a document and for a query.

A compound such as `load_user_prefs`, `src/app.py` or `4.12.0` gives its parts and also itself, so either
finds it and the exact one ranks first. Scripts written without spaces give characters and pairs of them.
Stemming comes later, in SQLite.
"""

import re
from functools import cache, lru_cache

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are aren't as at be because been before being below
    between both but by can can't cannot could couldn't did didn't do does doesn't doing don't down during each few
    for from further had hadn't has hasn't have haven't having he her here hers herself him himself his how i i'd i'll
    i'm i've if in into is isn't it its itself just let's me might more most must my myself no nor not now of off on
    once only or other our ours ourselves out over own same shall she should shouldn't so some such than that the
    their theirs them themselves then there these they they're this those through to too under until up us very was
    wasn't we we'll we're we've were weren't what when where which while who whom why will with won't would wouldn't
    you you'll you're you've your yours yourself yourselves""".split()  # noqa: SIM905
)
JOINERS = "-._/:+#"
_LONGEST_TERM = 64
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0002fa1f"
# Vowel signs of Indic scripts and Arabic are not letters to `re`, yet they are inside words.
_LETTER = r"(?:[^\W_]|[\u0300-\u0963])"
_ASCII_LETTER = "[A-Za-z0-9]"


def terms(text: str) -> list[str]:
    """The text's terms, in order."""
    found: list[str] = []
    for word in text.split():
        found += _word_terms(word)
    return found


@lru_cache(maxsize=1 << 16)
def _word_terms(word: str) -> tuple[str, ...]:
    if word.isascii():
        return tuple(_spaced_terms(word, _ASCII_LETTER))
    found: list[str] = []
    for place, run in enumerate(re.split(f"([{_UNSPACED}]+)", _without_accents(word))):
        if place % 2:
            found += [run[start : start + size] for size in (1, 2) for start in range(len(run) - size + 1)]
        else:
            found += _spaced_terms(run, _LETTER)
    return tuple(found)


def _spaced_terms(word: str, letter: str) -> list[str]:
    found: list[str] = []
    for compound in _compounds(letter).findall(word):
        whole = compound.casefold().removesuffix("'s")
        if whole in STOP_WORDS:
            continue
        pieces = [piece for piece in re.split("[-._/:+#']+", compound) if piece]
        parts = [part for piece in pieces for part in _humps(piece)]
        if "'" in whole or whole != compound.casefold():
            parts = [part for part in parts if len(part) > 1]
        found += [part for part in parts if part not in STOP_WORDS]
        if whole not in parts:
            found.append(whole.replace("'", ""))
    return [term[:_LONGEST_TERM] for term in found]


@cache
def _compounds(letter: str) -> re.Pattern[str]:
    return re.compile(rf"{letter}+(?:(?:[-._/']|::?|__){letter}+)*(?:\+\+|#(?!\w))?")


def _humps(piece: str) -> list[str]:
    """`parseHTTPHeader` as itself and its three words."""
    lower = piece.casefold()
    if piece[1:] == lower[1:] or piece.isupper():
        return [lower]
    humps = re.split("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", piece)
    return [lower] if len(humps) == 1 else [*(hump.casefold() for hump in humps), lower]


def _without_accents(word: str) -> str:
    from unicodedata import normalize

    bare = re.sub("[\u0300-\u036f\u00ad\u200b-\u200d]", "", normalize("NFKD", word))
    return normalize("NFC", bare).replace("\u2019", "'").replace("\u2011", "-")
