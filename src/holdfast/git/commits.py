"""The commits that touched a folder, with the files that each changed."""

import os
from collections.abc import Iterator

from holdfast.git.command import names
from holdfast.git.repository import Repository
from holdfast.model.shape import Shape

_FIRST_PAGE = 64
_FIELDS = ("%H", "%ct", "%an", "%ae", "%s", "%(trailers:key=Holdfast-Change,valueonly,separator=%x20)")
# Whatever the user's settings say about `git log`, this is the output that is parsed here.
_PLAIN = ("-c", "log.showSignature=false", "-c", "log.follow=false", "-c", "log.showRoot=true", "--literal-pathspecs")
_OPTIONS = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-merges", "--no-color", "--no-notes", "--encoding=UTF-8")


class FileChange(Shape):
    """A regular file's blob before and after a commit. `None` is no such file."""

    path: str
    before: str | None
    after: str | None


class Commit(Shape):
    """`change` is the id of the Holdfast change that made it, if one did."""

    id: str
    seconds: float
    name: str
    email: str
    subject: str
    change: str
    files: list[FileChange]


def commits_touching(repository: Repository, path: str = "") -> Iterator[Commit]:
    """The commits of HEAD that changed a file or folder, newest first. Git is asked for more only as they are used."""
    head, skipped, page = repository.head(), 0, _FIRST_PAGE
    while head:
        found = _log(repository, [f"--skip={skipped}", f"--max-count={page}", head], path)
        yield from found
        if len(found) < page:
            return
        skipped, page = skipped + page, 4 * page


def commit_named(repository: Repository, name: str, path: str = "") -> Commit | None:
    """The commit that an id or its start names, if it changed the file or folder."""
    commit = None if name.strip("0123456789abcdef") else repository.find_commit(name)
    found = _log(repository, ["--max-count=1", commit], path) if commit and commit.startswith(name) else []
    return found[0] if found and found[0].id == commit else None


def _log(repository: Repository, options: list[str], path: str) -> list[Commit]:
    output = repository.git(*_PLAIN, "log", *_OPTIONS, f"--format={'%x00'.join(_FIELDS)}", *options, "--", path or ".")
    found: list[Commit] = []
    words = iter(names(output))
    for word in words:
        if word.lstrip("\n").startswith(":"):
            old_mode, new_mode, old, new, _ = word.lstrip("\n:").split()
            found[-1].files.append(FileChange(next(words), _blob(old_mode, old), _blob(new_mode, new)))
        else:
            seconds, name, email, subject, change = (next(words) for _ in _FIELDS[1:])
            found.append(Commit(word, _moment(repository, word, int(seconds or 0)), name, email, subject, change, []))
    return found


def _blob(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None


def _moment(repository: Repository, commit: str, seconds: int) -> float:
    """A commit's time. Git keeps whole seconds, so for a local commit its object file's time gives the fraction."""
    try:
        written = os.stat(repository.common_dir / "objects" / commit[:2] / commit[2:]).st_mtime
    except OSError:
        return seconds
    return written if seconds <= written < seconds + 2 else seconds
