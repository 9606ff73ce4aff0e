"""Before Python 3.11.5, a possessive group that fails half way keeps the text it has passed. Debian 12 has 3.11.2.

A last alternative that always fails, `|(?!)`, puts the position back.
"""

import re
from pathlib import Path

import holdfast
from holdfast.model.secret_rules import RULES

UNGUARDED = re.compile(r"(?<!\\)(?<!\|\(\?!\))\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_every_possessive_group_ends_with_an_alternative_that_fails():
    sources = [path.read_text(encoding="utf-8") for path in Path(holdfast.__file__).parent.rglob("*.py")]
    lines = [line for text in (*sources, *(rule.pattern for rule in RULES)) for line in text.splitlines()]

    assert UNGUARDED.search("(?:ab)*+") and not UNGUARDED.search("(?:ab|(?!))*+")
    assert [line for line in lines if UNGUARDED.search(line)] == []
