"""What a repository's history still holds."""

from collections.abc import Sequence

from holdfast.git.command import names
from holdfast.git.repository import Repository

_PATHS_PER_COMMAND = 100  # Windows limits the length of a command line.


def paths_ever_committed(repository: Repository, paths: Sequence[str]) -> set[str]:
    """Those of the paths that a commit on any branch or tag has added. A stash does not count."""
    refs = ["--branches", "--remotes", "--tags", *filter(None, [repository.head()])]
    found: set[str] = set()
    for start in range(0, len(paths), _PATHS_PER_COMMAND):
        options = ["--format=", "--name-only", "-z", "--no-renames", *refs]
        found.update(names(_log(repository, options, paths[start : start + _PATHS_PER_COMMAND])))
    return found & set(paths)


def commits_holding(repository: Repository, pathspecs: Sequence[str]) -> list[str]:
    """The commits, on any ref, that added or changed a file. Newest first, abbreviated."""
    options = ["--all", "--format=%h", "--no-patch", "--no-renames", "--diff-filter=AM"]
    return _log(repository, options, pathspecs, literal=False).decode().split()


def _log(repository: Repository, options: list[str], paths: Sequence[str], *, literal: bool = True) -> bytes:
    settings = ["-c", "log.showSignature=false", "-c", "log.follow=false", "-c", "log.showRoot=true"]
    return repository.git(
        *settings, *["--literal-pathspecs"] * literal, "log", "--full-history", *options, "--", *paths
    )
