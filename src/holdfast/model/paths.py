"""Paths inside a repository or a store, and the globs that select them. Both are written with `/`."""

import re
from collections.abc import Iterable

from holdfast.model.errors import HoldfastError

# Names that some file system takes for `.git` once trailing dots, spaces and invisible characters go.
_GIT_FOLDER = (".git", "git~1")
_MOST_PATTERNS = 64
_IGNORED_BY_MACOS = dict.fromkeys([*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF])


def inside(path: str, where: str = "the path") -> str:
    """The clean spelling of a relative path. One that is absolute, climbs out or enters `.git` is refused."""
    spelled = path.replace("\\", "/")
    parts = [part for part in spelled.split("/") if part not in ("", ".")]
    if spelled.startswith(("/", "~/")) or spelled[1:2] == ":" or ".." in parts or "\0" in path or not parts:
        hint = "give it from the repository's root, with no leading / and no .. in it."
        raise HoldfastError("INVALID_INPUT", f"{where} must be a relative path that stays inside", hint)
    if any(_plain_name(part) in _GIT_FOLDER for part in parts):
        raise HoldfastError("INVALID_INPUT", f"{where} leads into .git", "name a path in the worktree.")
    return "/".join(parts)


def _plain_name(name: str) -> str:
    visible = name if name.isascii() else name.translate(_IGNORED_BY_MACOS)
    return visible.partition(":")[0].rstrip(". ").lower()


def listed_patterns(text: str) -> list[str]:
    """The globs in a text that may have commas between them, with `*.{ts,tsx}` spelled out as two."""
    patterns = [part.strip() for part in re.findall(r"(?:\{[^{}]*\}|[^,])+", text)]
    spelled: list[str] = []
    while patterns and len(spelled) < _MOST_PATTERNS:
        pattern = patterns.pop(0)
        if choice := re.search(r"\{([^{},]*+,[^{}]*+)\}", pattern):
            patterns[:0] = [
                pattern[: choice.start()] + each.strip() + pattern[choice.end() :] for each in choice[1].split(",")
            ]
        else:
            spelled.append(pattern)
    return [pattern for pattern in (*spelled, *patterns) if pattern]


class Globs:
    """Patterns with `*`, `?`, `[a-z]` and `**`. One that matches a folder matches all below it.

    As in `.gitignore`, a pattern with no `/` before its end matches at any depth, unless `rooted` is set.
    """

    def __init__(self, patterns: Iterable[str], *, rooted: bool = False, ignore_case: bool = False) -> None:
        expressions = [_expression(pattern, rooted) for pattern in patterns if pattern.strip()]
        self._match = re.compile("|".join(expressions) or "(?!)", re.DOTALL | (re.I if ignore_case else 0)).match

    def matches(self, path: str) -> bool:
        """Whether any pattern selects the path."""
        return self._match(path + "/") is not None


def _expression(pattern: str, rooted: bool) -> str:
    """A regular expression for the start of `path/`. Atomic groups keep hostile patterns from backtracking."""
    pattern = pattern.strip().replace("\\", "/")
    names = [name for name in pattern.split("/") if name not in ("", ".")]
    if not rooted and "/" not in pattern.rstrip("/"):
        names.insert(0, "**")
    runs = [""]
    for name in names:
        if name == "**":
            runs.append("")
        else:
            runs[-1] += _name_expression(name)
    return "(?:" + runs[0] + "".join(f"(?>(?:[^/]*/)*?{run})" for run in runs[1:]) + ")"


def _name_expression(name: str) -> str:
    runs = [""]
    for piece in re.findall(r"\*+|\[[!^]?[^\[\]]+\]|.", name, re.DOTALL):
        if piece[0] == "*":
            runs.append("")
        elif len(piece) > 1:
            runs[-1] += _class_expression(piece)
        else:
            runs[-1] += "[^/]" if piece == "?" else re.escape(piece)
    runs[-1] += "/"
    return runs[0] + "".join(f"(?>[^/]*?{run})" for run in runs[1:])


def _class_expression(piece: str) -> str:
    """A character class, or the same text taken literally, as in the folder `app/[id]`."""
    negated = piece[1] in "!^"
    spans = re.findall("(.)(?:-(.))?", piece[1 + negated : -1], re.DOTALL)
    body = "".join(f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in spans)
    chosen = f"(?!/)[{'^' * negated}{body}]|" if body else ""
    return f"(?>{re.escape(piece)}|{chosen}(?!))"


def cited_path(citation: str) -> str:
    """The file that a hit's citation names, such as `a.md` for `a.md:4-9@3f2a9c1`. Other text is kept."""
    return re.sub(r"(?i)(\.[a-z]+)(?::\d+(?:-\d+)?(?:@[0-9a-f]+)?|@[0-9a-f]{7})$", r"\1", citation)
