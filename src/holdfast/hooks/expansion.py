"""What a shell makes of a word that names files, as far as that can be told without running anything."""

import os
import re
from itertools import islice

_MOST = 20


def resolved(word: str, folder: str) -> str:
    """The path that a word means in a folder, which may start from `~`, `$HOME` or `$PWD`."""
    first, slash, rest = word.partition("/")
    if first in ("~", "$HOME", "${HOME}"):
        return os.path.expanduser("~") + slash + rest
    return folder + slash + rest if first in ("$PWD", "${PWD}") else os.path.join(folder, word)


def expanded(word: str, folder: str) -> list[str]:
    """The first few paths that `*.py` or `{a,b}.py` stands for. A file of that very name comes first."""
    path = resolved(word, folder)
    if not any(char in word for char in "*?[{") or os.path.lexists(path):
        return [path]
    before, brace, rest = word.partition("{")
    choices, closed, after = rest.partition("}")
    if brace and closed and "," in choices:
        words = [before + choice + after for choice in choices.split(",")[:_MOST]]
        return [match for each in words for match in _matches(each, folder)]
    return _matches(word, folder)


def _matches(word: str, folder: str) -> list[str]:
    import glob

    try:
        found = sorted(islice(glob.iglob(resolved(word, glob.escape(folder))), _MOST))
    except (ValueError, RecursionError, re.error):
        found = []
    return found or [resolved(word, folder)]
