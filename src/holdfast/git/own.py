"""Repositories that Holdfast commits to itself. They work whatever the user's identity, signing and hooks."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from holdfast.git.command import GitError, git

_SETTINGS = {
    "commit.gpgsign": "false",
    "core.autocrlf": "false",
    "core.excludesFile": os.devnull,
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
}
OWN_OPTIONS = tuple(word for name, value in _SETTINGS.items() for word in ("-c", f"{name}={value}"))
_STALE_LOCK_SECONDS = 1.0


def identity(name: str, email: str) -> dict[str, str]:
    """The environment that signs a commit as this author."""
    return {
        "GIT_AUTHOR_NAME": name,
        "GIT_AUTHOR_EMAIL": email,
        "GIT_COMMITTER_NAME": "Holdfast",
        "GIT_COMMITTER_EMAIL": email,
    }


def own_git(root: Path, *arguments: str, stdin: bytes = b"", author: tuple[str, str] = ("Holdfast", "")) -> bytes:
    """Run git in the repository at `root`, never in one above it."""
    where = (f"--git-dir={root / '.git'}", f"--work-tree={root}")
    return git(root, *where, *OWN_OPTIONS, *arguments, stdin=stdin, environment=identity(*author))


def ensure_repository(root: Path) -> None:
    """Make the folder a repository, or finish making it one."""
    if not all((root / ".git" / name).exists() for name in ("HEAD", "objects", "refs")):
        git(root, *OWN_OPTIONS, "init", "--quiet", "--template=", "--initial-branch=main")


def commit_paths(root: Path, paths: Iterable[str], message: str, author: tuple[str, str]) -> None:
    """Commit the present state of some files. The caller holds the store's lock."""
    listed = b"".join(path.encode("utf-8", "surrogateescape") + b"\0" for path in paths)
    try:
        _commit(root, listed, message, author)
    except GitError as error:
        if ".lock" not in error.said and "could not lock" not in error.said:
            raise
        clear_stale_locks(root)
        _commit(root, listed, message, author)


def clear_stale_locks(root: Path) -> None:
    """Remove the lock files that a killed git left, after giving a running git time to release its own."""
    git_dir = root / ".git"
    locks = [*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")]
    deadline = time.monotonic() + _STALE_LOCK_SECONDS
    while any(lock.exists() for lock in locks) and time.monotonic() < deadline:
        time.sleep(0.05)
    for lock in locks:
        lock.unlink(missing_ok=True)


def _commit(root: Path, listed: bytes, message: str, author: tuple[str, str]) -> None:
    ensure_repository(root)
    own_git(root, "update-index", "--add", "--remove", "-z", "--stdin", stdin=listed)
    if own_git(root, "diff", "--cached", "--name-only", "--no-renames", "-z"):
        own_git(root, "commit", "--quiet", "--no-verify", "--file=-", stdin=message.encode(), author=author)
