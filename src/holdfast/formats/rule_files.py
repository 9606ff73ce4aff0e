"""Agent hosts' instruction and rule files: where a rule applies, and which hosts load it in every conversation."""

import re

from holdfast.formats.front_matter import FrontMatter

GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_EVERYWHERE = ("*", "**", "**/*")
_COPILOT = r"AGENTS\.md|CLAUDE\.md|\.github/(?:copilot-instructions\.md|instructions/.+\.instructions\.md)"
# By the actor's name. Files in subfolders are left out: a host loads them only once it works there, if at all.
_READ_BY = {
    "claude-code": r"(?:\.claude/)?CLAUDE\.md|CLAUDE\.local\.md|\.claude/rules/.+\.md",
    "codex": r"AGENTS(?:\.override)?\.md",
    "cursor": r"AGENTS\.md|CLAUDE\.md|\.cursorrules|\.cursor/rules/.+\.mdc",
    "gemini": r"GEMINI\.md",
    "opencode": r"AGENTS\.md",
    "vscode": _COPILOT,
    "copilot": _COPILOT,
}


def is_read_by(host: str, path: str) -> bool:
    """Whether a host looks for instructions at this path of the repository."""
    return host in _READ_BY and re.fullmatch(_READ_BY[host], path) is not None


def always_applies(matter: FrontMatter, path: str) -> bool:
    """Whether a host that reads this file loads it unconditionally, and not for some files or on request."""
    if path.endswith(".mdc"):
        return str(matter.fields.get("alwaysapply")).lower() == "true"
    if mode := matter.fields.get("trigger") or matter.fields.get("inclusion"):  # Windsurf's and Kiro's.
        return mode in ("always_on", "always")
    globs = rule_globs(matter)
    return any(glob in _EVERYWHERE for glob in globs) or not (globs or path.endswith(".instructions.md"))


def rule_globs(matter: FrontMatter) -> list[str]:
    """The globs that a rule is for. Cursor writes them bare, with commas between, which is often not YAML."""
    given = {entry.key: [entry.first, *entry.rest] for entry in matter.entries} | matter.fields
    values = [given[key] for key in GLOB_KEYS if key in given]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    parts = [part for item in items if isinstance(item, str) for part in re.findall(r"(?:\{[^{}]*\}|[^,])+", item)]
    globs = [part.strip().removeprefix("- ").strip("\"' ") for part in parts]
    return list(dict.fromkeys(glob for glob in globs if glob not in ("", "null", "~")))
