"""Listing a commit's files by suffix. Git does the filtering, so other files cost little."""

from collections.abc import Iterable
from hashlib import sha1, sha256

from holdfast.git.command import names
from holdfast.git.repository import Repository
from holdfast.git.status import patterns


def committed(repository: Repository, commit: str, suffixes: Iterable[str]) -> dict[str, str]:
    """The blob of each regular file in a commit that has one of the suffixes, by path."""
    nothing = _object_id(b"tree 0\0", like=commit)
    fields = names(repository.git("diff-tree", "-r", "-z", "--no-renames", nothing, commit, "--", *patterns(suffixes)))
    entries = zip(fields[::2], fields[1::2], strict=True)
    return {path: head.split()[3] for head, path in entries if head.startswith(":000000 100")}


def blob_id(data: bytes, *, like: str | None) -> str:
    """The object id that git would give this content, with the same hash algorithm as the commit id `like`."""
    return _object_id(b"blob %d\0%b" % (len(data), data), like)


def _object_id(content: bytes, like: str | None) -> str:
    return (sha256 if like and len(like) == 64 else sha1)(content, usedforsecurity=False).hexdigest()
