"""What kind of document a file is, and what its status means."""

import re
from collections.abc import Mapping, Sequence

from holdfast.model.records import Status

CHANGELOG = "changelog"
INSTRUCTIONS = "instructions"

RETIRED = ("superseded", "deprecated", "rejected", "withdrawn")
UNACCEPTED = ("proposed", "draft", "deferred")

_TYPES = ("adr", "prd", "srs", "spec", "plan", "ddd", "glossary", "pbd")
_TYPE_NAMES = {
    **{name: kind for kind in _TYPES for name in (kind, kind + "s")},
    **dict.fromkeys(("decision", "decisions", "decision-records", "architecture-decisions"), "adr"),
    **dict.fromkeys(("architecture-decision-records", "architectural-decisions"), "adr"),
    "specification": "spec",
}
_INSTRUCTION_FILE = (
    r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI)(?:\.local|\.override)?\.md|\.(?:cursor|cline|windsurf|roo)rules"
    r"|\.github/(?:copilot-instructions\.md|instructions/.+)|\.junie/guidelines\.md|\.clinerules/.+|\.kiro/steering/.+"
    r"|\.(?:claude|cursor|windsurf|roo|continue|amazonq|augment|agents?)/rules(?:-[\w-]+)?/.+)$"
)
_CHANGELOG_NAME = r"(?i)(?:^|/)(?:change[-_ ]?logs?|changes|history|news|release[-_ ]?notes|releases)(?:[-_./]|$)"
_DATED_PATH = r"(?i)(?:^|/)(?:(?:_?posts|blog|rfcs?|peps?|proposals|post-?mortems)/|\d{4}-?\d\d-?\d\d[^/]*$)"


def record_status(status: str) -> Status:
    """The status of a record that corresponds to a document's."""
    if status in RETIRED:
        return "superseded" if status == "superseded" else "archived"
    return "candidate" if status in UNACCEPTED else "active"


def with_successors(
    stated: Mapping[str, tuple[str, str]], supersedes: Mapping[str, Sequence[str]]
) -> dict[str, tuple[str, str]]:
    """Each document's status and successor, by path, given what each states of itself and what it says it supersedes.

    One is also superseded when another that was accepted says so, though nobody went back to mark it.
    """
    found = dict(stated)
    for path, older in supersedes.items():
        for old in older if stated[path][0] in ("accepted", "superseded") else ():
            if old in found:
                status, successor = found[old]
                found[old] = (status if status in (*RETIRED, "partly superseded") else "superseded", successor or path)
    return found


def kind_of(path: str, stated: str = "") -> str:
    """A document's kind, from its front matter's `type`, its name or a folder. Only its text shows a changelog."""
    if is_instruction_file(path):
        return INSTRUCTIONS
    *folders, file = path.lower().replace("_", "-").split("/")
    clues = [stated.strip().lower(), re.split(r"[\W\d]", file)[0], *reversed(folders)]
    return next((_TYPE_NAMES[clue] for clue in clues if clue in _TYPE_NAMES), "doc")


def may_state_access(path: str) -> bool:
    """Whether a file is of a type whose front matter can keep it from agents."""
    return path.lower().endswith((".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".asciidoc"))


def is_instruction_file(path: str) -> bool:
    """Whether some agent host reads the file at this path as instructions or as a rule."""
    return re.search(_INSTRUCTION_FILE, path) is not None


def may_be_changelog(path: str) -> bool:
    """Whether a file or its folder is named as changelogs are."""
    return re.search(_CHANGELOG_NAME, path) is not None


def is_dated(path: str, kind: str) -> bool:
    """Whether a document describes its own day, as an ADR, a changelog, a proposal or a post does."""
    return kind in ("adr", CHANGELOG) or (kind != INSTRUCTIONS and re.search(_DATED_PATH, path) is not None)
