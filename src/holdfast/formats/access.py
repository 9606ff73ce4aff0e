"""The one parser of `access`, for records, core files and documents. What it cannot understand is human-only."""

import json
import re
from typing import TYPE_CHECKING

from holdfast.model.records import Access

if TYPE_CHECKING:
    from holdfast.formats.front_matter import FrontMatter

_OPEN = ("all", "any", "agent", "agents", "everyone", "public")
_HUMAN = ("human", "humans")
_RESTRICTING_LINE = rf"""(?im)(?:^|[{{,])[ \t"']*+access[\s"']*+[:=\uff1a][\s"']*+(?!(?:{"|".join(_OPEN)})\b)"""
# In an entry that is not valid YAML: the key, or a merge key that could bring it in.
_UNREADABLE_KEY = r"(?im)^[^\w\n]*(?:access\b|<<)|\baccess[ \t\xa0\u202f\"']*+(?:[:=\uff1a]|human)"
# Front matter below a comment or a heading, or in TOML. No tool reads it, but its author meant it.
_MISPLACED = r"(?:(?![ \t]*+(?:```|~~~)).*+\n){0,10}?(---|\+\+\+)[ \t]*+\n((?:.++\n){1,60}?)\1[ \t]*+(?:\n|$)"
MISPLACED_REASON = "front matter must be YAML between --- lines, at the very top"
WITHHELD_NOTE = "; agents do not get it until that is mended"


def read_access(matter: "FrontMatter") -> tuple[Access, tuple[int, str] | None]:
    """Who may see a file. If it is human-only because of a mistake, also that mistake's line and description."""
    for flaw in matter.flaws:
        if re.search(_UNREADABLE_KEY, flaw.text):
            return "human", (flaw.line, flaw.reason)
    line, block = misplaced_front_matter(matter)
    if block and may_restrict(block):
        return "human", (line, MISPLACED_REASON)
    stated = matter.fields.get("access", "")
    if not isinstance(stated, str) or stated.strip().lower() not in ("", *_OPEN, *_HUMAN):
        line = next((entry.start + 1 for entry in matter.entries if entry.key == "access"), 1)
        return "human", (line, "`access` should be human or all")
    # Some tools keep an author's own keys under one such as `metadata`.
    nested = (value.get("access") for value in matter.fields.values() if isinstance(value, dict))
    words = (word for value in (stated, *nested) for word in (value if isinstance(value, list) else [value]))
    return "human" if any(isinstance(word, str) and word.strip().lower() in _HUMAN for word in words) else "all", None


def holds_human_only(stored_json: str) -> bool:
    """Whether a stored proposal, review or session holds a human-only record. One that cannot be parsed may."""
    stated: list[object] = []
    try:
        json.loads(stored_json or "{}", object_hook=lambda fields: stated.append(fields.get("access")))
    except (ValueError, RecursionError):
        return may_restrict(stored_json)
    return "human" in stated


def may_restrict(text: str) -> bool:
    """Whether text that cannot be parsed has an `access` key that does not plainly admit agents."""
    return re.search(_RESTRICTING_LINE, text) is not None


def misplaced_front_matter(matter: "FrontMatter") -> tuple[int, str]:
    """The line and text of front matter that is in TOML or not at the top. The text is empty if there is none."""
    text = matter.body
    block = re.match(_MISPLACED, text) if matter.body_line == 1 and ("---" in text or "+++" in text) else None
    return (text.count("\n", 0, block.start(1)) + 1, block[2]) if block else (0, "")
