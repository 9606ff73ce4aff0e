"""Trees and blobs."""

from collections.abc import Iterable, Iterator
from itertools import islice

from holdfast.git.command import GitError, names
from holdfast.git.repository import Repository

_BATCH = 500


def tree(repository: Repository, commit: str, folder: str = "") -> dict[str, str]:
    """The blob of each regular file in a commit, by path. Symlinks and submodules are left out."""
    within = ["--", folder] if folder else []
    listing = repository.git("--literal-pathspecs", "ls-tree", "-r", "-z", commit, *within)
    entries = (entry.split("\t", 1) for entry in names(listing) if entry.startswith("100"))
    return {path: head.rpartition(" ")[2] for head, path in entries}


def file_sizes(repository: Repository, commit: str) -> dict[str, int]:
    """The size of each regular file in a commit, by path."""
    listing = names(repository.git("ls-tree", "-r", "-z", "--long", commit))
    entries = (entry.split("\t", 1) for entry in listing if entry.startswith("100"))
    return {path: int(head.split()[3]) for head, path in entries}


def sizes(repository: Repository, blob_ids: Iterable[str], kind: bytes = b"blob") -> dict[str, int]:
    """The size of each object of that kind that this clone has, by id. A blob may also be named as `COMMIT:PATH`."""
    asked = _lines(blob_ids)
    try:
        answers = repository.git("cat-file", "--batch-check", stdin=asked)
    except GitError:
        if not repository.is_partial:
            raise
        # Some versions of git stop at the first object that they may not fetch. `rev-list` can pass over those.
        options = ("--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
        answers = repository.git("cat-file", "--batch-check", stdin=repository.git("rev-list", *options, stdin=asked))
    found = (line.split() for line in answers.splitlines())
    return {words[0].decode(): int(words[2]) for words in found if len(words) == 3 and words[1] == kind}


def blobs(repository: Repository, blob_ids: Iterable[str], limit: int) -> Iterator[tuple[str, bytes]]:
    """Each blob's content, a batch at a time. One that is missing or larger than `limit` is left out."""
    wanted = iter([blob for blob, size in sizes(repository, blob_ids).items() if size <= limit])
    while batch := list(islice(wanted, _BATCH)):
        output, at = repository.git("cat-file", "--batch", stdin=_lines(batch)), 0
        for blob in batch:
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start].split()[2])
            yield blob, output[start:end]
            at = end + 1


def _lines(blob_ids: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blob_ids).encode("utf-8", "surrogateescape")
