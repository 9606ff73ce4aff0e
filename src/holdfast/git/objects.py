"""Trees and blobs."""

from collections.abc import Iterable, Iterator
from itertools import islice

from holdfast.git.command import names
from holdfast.git.repository import Repository

_BATCH = 500


def tree(repository: Repository, commit: str, folder: str = "") -> dict[str, str]:
    """The blob of each regular file in a commit, by path. Symlinks and submodules are left out."""
    within = ["--", folder] if folder else []
    listing = repository.git("--literal-pathspecs", "ls-tree", "-r", "-z", commit, *within)
    entries = (entry.split("\t", 1) for entry in names(listing) if entry.startswith("100"))
    return {path: head.rpartition(" ")[2] for head, path in entries}


def sizes(repository: Repository, blob_ids: Iterable[str]) -> dict[str, int]:
    """The size of each blob that this clone has."""
    lines = repository.git("cat-file", "--batch-check", stdin=_lines(blob_ids)).decode().splitlines()
    return {parts[0]: int(parts[2]) for line in lines if len(parts := line.split()) == 3}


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
    return "".join(f"{blob}\n" for blob in blob_ids).encode()
