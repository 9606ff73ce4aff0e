"""Files of some kinds in a commit and in the worktree. Git does the choosing, so other files cost little."""

from collections.abc import Iterable
from hashlib import sha1, sha256
from typing import NamedTuple

from holdfast.git.command import names
from holdfast.git.repository import Repository

# About 20,000 files. Up to there, checking every file is no slower than matching each against a pattern.
_LARGE_INDEX_BYTES = 2_000_000


class Differences(NamedTuple):
    """Where the worktree departs from HEAD. An ignored folder is one entry, which ends in `/`."""

    changed: list[str]
    ignored: list[str]


def committed(repository: Repository, commit: str, suffixes: Iterable[str]) -> dict[str, str]:
    """The blob of each regular file in a commit that has one of the suffixes, by path."""
    nothing = _object_id(b"tree 0\0", like=commit)
    fields = names(repository.git("diff-tree", "-r", "-z", "--no-renames", nothing, commit, "--", *_patterns(suffixes)))
    entries = zip(fields[::2], fields[1::2], strict=True)
    return {path: head.split()[3] for head, path in entries if head.startswith(":000000 100")}


def differences(repository: Repository, suffixes: Iterable[str]) -> Differences:
    """What is edited, added, deleted or untracked. In a large repository only files with the suffixes count."""
    index = repository.git_dir / "index"
    large = index.exists() and index.stat().st_size > _LARGE_INDEX_BYTES
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    only = _patterns(suffixes) if large else []
    entries = names(repository.git("status", *options, "--ignore-submodules=all", "--", *only))
    return Differences(
        changed=list(dict.fromkeys(entry[3:] for entry in entries if entry[0] != "!")),
        ignored=[entry[3:] for entry in entries if entry[0] == "!"],
    )


def blob_id(data: bytes, *, like: str | None) -> str:
    """The name that git would give this content, in a repository that has the commit `like`."""
    return _object_id(b"blob %d\0%b" % (len(data), data), like)


def _object_id(content: bytes, like: str | None) -> str:
    return (sha256 if like and len(like) == 64 else sha1)(content, usedforsecurity=False).hexdigest()


def _patterns(suffixes: Iterable[str]) -> list[str]:
    return [f":(icase)*{suffix}" for suffix in suffixes]
