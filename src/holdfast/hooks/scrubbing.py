"""Making what a person typed fit to keep in a trail.

A record with a secret is refused, so the scanner must be sure. A note loses little by a mask too many, so here
whatever might be a secret goes too.
"""

import re

from holdfast.hooks.framing import cut
from holdfast.model.secrets import MASK, mask_secrets
from holdfast.model.text import one_line, printable

_SCANNED = 16_000  # Characters: far more than is kept, so a secret that begins in the kept part is seen whole.
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "_pass")
_NAMES = (*_PASSWORDS, "pwd", "secret", "token", "key", "credential", "credentials")
_LINKS = ("is", "was", "to", "now", "=>")
_PUNCTUATION = "\"'`.,;:()[]{}<>"
_NAMED_WITHIN = 6  # Words, as in "the password for the staging database is ...".


def scrubbed(text: str, room: int, *, guess: bool = True) -> str:
    """The text masked, and only then put on one line and cut to `room` bytes. `guess` masks the doubtful too."""
    if len(text) > _SCANNED:
        text = "".join(text[:_SCANNED].rsplit(None, 1)[:-1]) + " ..."
    words = mask_secrets(text).split()[:room]
    return cut(printable(one_line(" ".join(_guessed(words) if guess else words))), room)


def _guessed(words: list[str]) -> list[str]:
    kept, named, named_at = [], "", -_NAMED_WITHIN - 1
    for at, word in enumerate(words):
        before, sign, value = word.partition("=" if "=" in word else ":")
        name = before.strip(_PUNCTUATION).lower()
        is_linked = 0 < at - named_at <= _NAMED_WITHIN and (words[at - 1] in _LINKS or words[at - 1][-1] in ":=")
        if name.endswith(_NAMES) and _might_be_secret(value, of_words=name.endswith(_PASSWORDS)):
            kept.append(before + sign + MASK)
        elif (is_linked or at - named_at == 1) and _might_be_secret(
            word, of_words=is_linked and named.endswith(_PASSWORDS)
        ):
            kept.append(MASK)
        else:
            kept.append(re.sub(r"[A-Za-z0-9+]{20,}", _unless_a_name, word) if len(word) >= 20 else word)
        if name.endswith(_NAMES):
            named, named_at = name, at
    return kept


def _might_be_secret(word: str, *, of_words: bool) -> bool:
    """Whether a value has digits or signs in it. A password may be plain words too, unless they describe it."""
    word = word.strip(_PUNCTUATION)
    is_odd = any(char.isdigit() or char in "!@#$%^&*+" for char in word) or word.count("-") > 1
    is_plain = of_words and not word.endswith(("ed", "ing")) and word not in ("correct", "incorrect", "invalid")
    return len(word) >= 6 and (is_odd or is_plain) and MASK.strip("[]") not in word


def _unless_a_name(run: re.Match[str]) -> str:
    return MASK if sum(map(str.isdigit, run[0])) > 1 else run[0]
