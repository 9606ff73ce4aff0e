"""Making what a person typed fit to keep in a trail.

A record with a secret is refused, so the scanner must be sure. A note loses little by a mask too many, so here
whatever might be a secret goes too.
"""

import re

from holdfast.hooks.framing import cut
from holdfast.model.secrets import MASK, mask_secrets
from holdfast.model.text import one_line, printable

_SCANNED = 16_000  # Characters: far more than is kept, so a secret that begins in the kept part is seen whole.
_NAMES = ("password", "passwd", "passphrase", "passcode", "pwd", "secret", "token", "key", "credential", "credentials")
_LINKS = ("is", "was", "to", "as", "now", "=", ":", "=>", "-")
_PUNCTUATION = "\"'`.,;:()[]{}<>"
_NAMED_WITHIN = 6  # Words, as in "the password for the staging database is ...".


def scrubbed(text: str, room: int, *, guess: bool = True) -> str:
    """The text masked, and only then put on one line and cut to `room` bytes. `guess` masks the doubtful too."""
    if len(text) > _SCANNED:
        text = "".join(text[:_SCANNED].rsplit(None, 1)[:-1]) + " ..."
    words = mask_secrets(text).split()[:room]
    return cut(printable(one_line(" ".join(_guessed(words) if guess else words))), room)


def _guessed(words: list[str]) -> list[str]:
    kept, named_at = [], -_NAMED_WITHIN - 1
    for at, word in enumerate(words):
        name, sign, value = word.partition("=" if "=" in word else ":")
        is_name = name.strip(_PUNCTUATION).lower().endswith(_NAMES)
        is_given = at - named_at == 1 or (at - named_at <= _NAMED_WITHIN and words[at - 1].lower() in _LINKS)
        if is_name and _might_be_chosen(value):
            kept.append(name + sign + MASK)
        elif is_given and _might_be_chosen(word):
            kept.append(MASK)
        else:
            kept.append(re.sub(r"[A-Za-z0-9+]{20,}", _unless_a_name, word) if len(word) >= 20 else word)
        named_at = at if is_name else named_at
    return kept


def _might_be_chosen(word: str) -> bool:
    """Whether a word that follows `password` or the like is more than a plain word, a name in code or a path."""
    word = word.strip(_PUNCTUATION)
    is_odd = any(char.isdigit() or char in "!@#$%^&*+" for char in word) or word.count("-") > 1
    return len(word) >= 6 and is_odd and MASK.strip("[]") not in word


def _unless_a_name(run: re.Match[str]) -> str:
    return MASK if sum(map(str.isdigit, run[0])) > 1 else run[0]
