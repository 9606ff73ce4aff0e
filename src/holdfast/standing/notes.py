"""What the authors of a change said about it: in its messages, in the changelog, and in the tests."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from holdfast.git.changes import Patch, messages, patches
from holdfast.git.command import GitError
from holdfast.git.repository import Repository

_CHANGELOGS = ("**/change*", "**/history*", "**/news*", "**/release*notes*", "**/.changeset/*", "**/change*/*")
_TESTS = ("**/test*/**", "**/__tests__/**", "**/spec/**", "**/test_*", "**/*_test.*", "**/*.test.*", "**/*.spec.*")
_PROSE = re.compile(r"(?i)(?:^|/)[^./]+$|\.(?:md|mdx|markdown|rst|txt|adoc|rdoc)$")
_ENTRY_START = re.compile(r"\n\s*\n|\n(?=\s*[-*+] )")
_TRAILER = re.compile(r"(?im)^(?:[a-z]+(?:-[a-z]+)+: .*|Merge (?:pull request|branch|remote-tracking) .*)$")
_LONGEST_NOTE = 600
_MOST_NOTES = 400


class Note(NamedTuple):
    """A paragraph of a `message`, a new `changelog` entry, or the lines of a `test` that were replaced or added."""

    kind: str
    text: str
    commit: str | None
    path: str | None = None


def notes_on(repository: Repository, commit: str | None) -> list[Note]:
    """The notes of a commit, its subject first, or with None those of the uncommitted work."""
    notes = []
    for own, message in messages(repository, commit) if commit else []:
        notes += [Note("message", entry, own) for entry in _entries(_TRAILER.sub("", message))]
    try:
        found = patches(repository, commit, (*_CHANGELOGS, *_TESTS))
    except GitError:  # The commit has no parent, or a partial clone lacks a blob.
        found = []
    for patch in sorted(found, key=lambda patch: not _PROSE.search(patch.path)):
        notes += _in_patch(patch, commit)
    return list({note.text: note for note in notes}.values())[:_MOST_NOTES]


def _in_patch(patch: Patch, commit: str | None) -> Iterator[Note]:
    if _PROSE.search(patch.path):
        old = set(_entries("\n".join(patch.removed)))
        new = (entry for entry in _entries("\n".join(patch.added)) if entry not in old)
        yield from (Note("changelog", entry, commit, patch.path) for entry in new)
        return
    old_words, new_words = (re.findall(r"\w+", " ".join(lines)) for lines in (patch.removed, patch.added))
    if old_words != new_words:
        if patch.removed:
            yield Note("test", _joined(" ".join([patch.heading, *patch.removed])), commit, patch.path)
        yield from (Note("new test", entry, commit, patch.path) for entry in _entries("\n".join(patch.added)))


def _entries(text: str) -> list[str]:
    return [entry for part in _ENTRY_START.split(text) if (entry := _joined(part).lstrip("-*+ "))]


def _joined(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_NOTE]
