"""Which names the code no longer has anywhere. After the first search, only changed files are read again."""

import re
from collections.abc import Iterable

from holdfast.anchors.following import is_ours
from holdfast.git.code import changed_paths
from holdfast.git.command import GitError
from holdfast.standing.documents.past import Past

_NOT_CODE = r"(?i)\.(?:mdx?|mdc|markdown|rst|adoc|asciidoc|txt|jsonl|log|svg|png|jpe?g|gif|pdf|mp4|woff2?)$|rules$"


def is_code(path: str) -> bool:
    """Whether a file may use a name, and not just talk of it."""
    return is_ours(path) and not re.search(_NOT_CODE, path)


def absent_from_code(past: Past, names: Iterable[str]) -> set[str]:
    """Those of the identifiers and file names that no file but a document has."""
    wanted = set(names)
    if not wanted:
        return set()
    key = ("words", past.tree.name)
    stored = past.cache.get(*key)
    head, were_uncommitted, known = stored or (past.head, [], {})
    try:
        changed = set() if head == past.head else changed_paths(past.repository, head, past.head)
    except GitError:  # That commit has been pruned.
        changed, known = set(), {}
    changed = changed.union(were_uncommitted, past.uncommitted)
    where: dict[str, str | None] = {name: path for name, path in known.items() if path not in changed}
    unsettled = {name for name in wanted if name not in where}
    where |= _search(past, sorted(changed), unsettled | {name for name, path in where.items() if path is None})
    where |= _search(past, past.files, {name for name in unsettled if where[name] is None})
    if (latest := [past.head, sorted(past.uncommitted), where]) != stored:
        past.cache.put(latest, *key)
    return {name for name in wanted if where[name] is None}


def _search(past: Past, paths: Iterable[str], names: set[str]) -> dict[str, str | None]:
    """A file that has each name, or None."""
    found: dict[str, str | None] = dict.fromkeys(names)
    words = {name: set(re.findall(rb"[\w\x80-\xff]+", name.encode("utf-8", "replace"))) for name in names}
    for path in filter(is_code, paths):
        if not words:
            break
        if file := past.tree.readable(path):
            for name in [name for name, parts in words.items() if parts <= file.words]:
                if name.encode("utf-8", "replace") in file.source:
                    found[name] = path
                    del words[name]
    return found
