"""The words that keyword search compares: the same rule for a document and for a query.

A compound such as `load_user_prefs`, `src/app.py` or `4.12.0` gives its parts and also itself, so either
finds it and the exact one ranks first. Scripts written without spaces give characters and pairs of them.
Stemming comes later, in SQLite.
"""

import re
from functools import lru_cache
from itertools import groupby
from math import log

from holdfast.index.irregular import BASE_FORMS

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
# Thai and Lao, Burmese, Khmer, kana, Han, Hangul, and Han's extensions: first and last character of each.
_UNSPACED = (
    "\u0e00\u0eff",
    "\u1000\u109f",
    "\u1780\u17ff",
    "\u3040\u30ff",
    "\u3400\u9fff",
    "\uac00\ud7a3",
    "\U00020000\U0002fa1f",
)
# Anything but ASCII's punctuation: by the time this is used, all other punctuation is gone.
_LETTER = r"[^\x00-/:-@\[-`{-\x7f]"
_COMPOUND = re.compile(rf"{_LETTER}+(?:(?:[-._/']|::?|__){_LETTER}+)*(?:\+\+|#(?!\w))?")


def terms(text: str) -> list[str]:
    """The text's terms, in order."""
    found: list[str] = []
    for word in text.split():
        found += word_terms(word)
    return found


def rarity(found_in: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return log(1 + (among - found_in + 0.5) / (found_in + 0.5))


@lru_cache(maxsize=1 << 16)
def word_terms(word: str) -> tuple[str, ...]:
    """The terms of a run of characters that has no space in it."""
    if word.isascii():
        bare = word.rstrip(".,")
        if bare.isalpha() and bare[1:].islower():  # Most words are as plain as this.
            bare = bare.lower()
            return () if bare in STOP_WORDS else (BASE_FORMS.get(bare) or bare[:_LONGEST_TERM],)
        return tuple(_spaced_terms(word))
    found: list[str] = []
    for unspaced, characters in groupby(_plain(word), _is_unspaced):
        run = "".join(characters)
        if unspaced:
            found += [run[start : start + size] for size in (1, 2) for start in range(len(run) - size + 1)]
        else:
            found += _spaced_terms(run)
    return tuple(found)


def _spaced_terms(word: str) -> list[str]:
    found: list[str] = []
    for compound in _COMPOUND.findall(word):
        whole = compound.casefold().removesuffix("'s")
        if whole in STOP_WORDS:
            continue
        parts = [part for piece in re.split("[-._/:+#']+", compound) if piece for part in _humps(piece)]
        shortest = 2 if "'" in compound or whole[-1] in "+#" else 1
        found += [part for part in parts if len(part) >= shortest and part not in STOP_WORDS]
        if whole not in found[-1:]:
            found.append(whole.replace("'", ""))
    return [BASE_FORMS.get(term) or term[:_LONGEST_TERM] for term in found]


def _humps(piece: str) -> list[str]:
    """`parseHTTPHeader` as its three words and itself."""
    lower = piece.casefold()
    if piece[1:] == lower[1:] or piece.isupper():
        return [lower]
    humps = re.split("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", piece)
    return [lower] if len(humps) == 1 else [*(hump.casefold() for hump in humps), lower]


def _plain(word: str) -> str:
    """The word without accents and invisible characters, and with a space for each symbol outside ASCII."""
    from unicodedata import category, normalize

    spelled = normalize("NFKD", word).replace("\u2019", "'").replace("\u2010", "-")
    bare = "".join(char for char in spelled if not "\u0300" <= char <= "\u036f" and category(char) != "Cf")
    return "".join(char if char.isascii() or category(char)[0] in "LMN" else " " for char in normalize("NFC", bare))


def _is_unspaced(char: str) -> bool:
    return char >= "\u0e00" and any(span[0] <= char <= span[1] for span in _UNSPACED)
