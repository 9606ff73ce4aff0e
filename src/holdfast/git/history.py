"""Questions about a repository's history: what changed between commits, and which commits hold a file."""

import os
from collections.abc import Sequence

from holdfast.git.command import git_line, names
from holdfast.git.repository import Repository, is_object_id

# About 30,000 files. Past that, looking at every file would take longer than all the rest of a recall.
_LARGE_INDEX_BYTES = 3_000_000
_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_PATHS_PER_COMMAND = 100  # Windows limits the length of a command line.


def commits_since(repository: Repository, base: str, head: str) -> list[tuple[str, str]]:
    """The id and subject of each commit that `head` has and `base` has not, newest first."""
    return _subjects(repository, f"{base}..{head}")


def branch_commits(repository: Repository) -> list[tuple[str, str]]:
    """As `commits_since`, for what HEAD has and the main branch has not. On that branch, what is not pushed."""
    head, own = repository.head(), f"refs/heads/{repository.branch()}"
    patterns = [f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in _MAIN_BRANCHES]
    refs = repository.git("for-each-ref", "--format=%(refname)", "refs/remotes/*/HEAD", *patterns)
    bases = [ref for ref in refs.decode("utf-8", "backslashreplace").splitlines() if ref != own]
    if own in patterns:  # An abandoned `master` beside `main` is no base for it.
        bases = [ref for ref in bases if ref.startswith("refs/remotes/")]
    return _subjects(repository, head, "--not", *bases) if head and bases else []


def _subjects(repository: Repository, *revisions: str) -> list[tuple[str, str]]:
    output = repository.git("rev-list", "--encoding=UTF-8", "--format=%s", *revisions, "--")
    entries = ("\n" + output.decode("utf-8", "replace")).split("\ncommit ")[1:]
    pairs = (entry.partition("\n")[::2] for entry in entries)
    return [(commit, subject.strip()) for commit, subject in pairs if is_object_id(commit)]


def files_between(repository: Repository, base: str, head: str) -> list[str]:
    """The paths that differ between two commits."""
    return names(repository.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head, "--"))


def edited_after(repository: Repository, moment: float, skipped_folder: str) -> list[str]:
    """The uncommitted paths that were touched after a moment. A very large worktree is not examined."""
    index = repository.git_dir / "index"
    if index.exists() and index.stat().st_size > _LARGE_INDEX_BYTES:
        return []
    from holdfast.git.status import differences

    paths = (path for path in differences(repository, ()).changed if not path.startswith(skipped_folder + "/"))
    return [path for path in paths if touched_at(os.path.join(repository.root, path)) >= moment]


def distance(repository: Repository, one: str, other: str) -> int | None:
    """How many commits only one of the two has, or `None` when this clone lacks one of them."""
    if not (is_object_id(one) and is_object_id(other)):
        return None
    count = "0" if one == other else git_line(repository.root, "rev-list", "--count", f"{one}...{other}", "--")
    return int(count) if count else None


def branches(repository: Repository) -> set[str]:
    """The names of the local branches, and of the remotes' without the remote."""
    output = repository.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
    refs = output.decode("utf-8", "backslashreplace")
    return {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs.splitlines()}


def touched_at(path: str) -> float:
    """A file's modification time, or for a deleted file its folder's."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime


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
