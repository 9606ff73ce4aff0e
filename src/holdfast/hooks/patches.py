"""The files that a patch changes: a unified diff, or the `apply_patch` format of Codex and others."""

from collections.abc import Iterator
from itertools import pairwise

_FILE_LINES = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def patched_files(patch: str) -> Iterator[str]:
    """Every path in the patch's headers: both ends of a move, and deleted files too."""
    for line, following in pairwise([*patch.splitlines(), ""]):
        if line.startswith(_FILE_LINES):
            yield line.partition(": ")[2].strip()
        elif line.startswith("--- ") and following.startswith("+++ "):
            yield from filter(None, (_diff_path(line, "a/"), _diff_path(following, "b/")))


def _diff_path(header: str, prefix: str) -> str | None:
    path = header[4:].partition("\t")[0].strip().strip('"')
    return None if path == "/dev/null" else path.removeprefix(prefix)
