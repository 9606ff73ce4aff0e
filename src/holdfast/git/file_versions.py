"""The past of one file: the graph of its versions, who wrote its lines, and what a commit did to it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from holdfast.git.command import GitError, git, names
from holdfast.git.repository import Repository, is_object_id
from holdfast.model.text import decode

_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--no-color")


class Version(NamedTuple):
    """A commit that changed a file, and the blob that it left, or None if it deleted the file.

    `earlier` are the commits that made the versions in its `parents`.
    """

    commit: str
    seconds: int
    blob: str | None
    earlier: list[str]
    parents: list[str]


class Replaced(NamedTuple):
    """A regular file's blob before a change, and after it unless it was deleted."""

    path: str
    blob: str
    after: str | None


def versions(repository: Repository, commit: str, path: str) -> list[Version]:
    """The versions that led to the file at a commit, each before those that it came from. No blob is read."""
    listed = repository.git("--literal-pathspecs", "rev-list", "--topo-order", "--parents", commit, "--", path)
    earlier = {each: rest for each, *rest in map(str.split, listed.decode().splitlines())}
    options = ["--stdin", "--always", "--root", "-r", "-c", "--format=%H %ct %P", *_RAW, "--", path]
    output = repository.git("--literal-pathspecs", "diff-tree", *options, stdin="\n".join([*earlier, ""]).encode())
    found: list[Version] = []
    fields = iter(names(output))
    for field in filter(None, map(str.strip, fields)):
        if not field.startswith(":"):
            commit, seconds, *parents = field.split()
            found.append(Version(commit, int(seconds), None, earlier[commit], parents))
        elif next(fields) == path:
            # The modes, then the blobs, each for every parent and then for the commit; and a status.
            words = field.split()
            found[-1] = found[-1]._replace(blob=_regular(words[len(words) // 2 - 1], words[-2]))
    return found


def replaced(repository: Repository, parent: str, commit: str | None) -> list[Replaced]:
    """The files of `parent` that a commit, or with None the uncommitted work, changed or deleted."""
    command = ["diff-tree", "-r", *_RAW, parent, commit] if commit else ["diff-index", *_RAW, parent]
    fields = names(repository.git(*command, "--"))
    found = []
    for field, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, _ = field.lstrip(":").split()
        if _regular(old_mode, old):
            found.append(Replaced(path, old, _regular(new_mode, new)))
    return found


def blamed(repository: Repository, path: str, first: int, last: int, seconds: float) -> list[str]:
    """The commits that last changed some lines of a file in the worktree, beyond spacing. None if git cannot say."""
    options = ["--incremental", "-w", "--root", "--no-textconv", f"-L{first},{last}"]
    try:
        output = git(repository.root, "blame", *options, "--", path, timeout=seconds)
    except GitError:
        return []
    words = (line.partition(" ")[0] for line in output.decode("utf-8", "replace").split("\n"))
    return list(dict.fromkeys(word for word in words if is_object_id(word) and word.strip("0")))


def hunks(repository: Repository, commits: Iterable[str], paths: Collection[str]) -> dict[str, list[list[str]]]:
    """What each commit did to a file of these names. A hunk's lines start with `+`, `-` or a space."""
    options = ["--stdin", "-r", "-p", "-M", "--format=%x00%H", "--no-ext-diff", "--no-textconv", "--no-color"]
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    output = repository.git("--literal-pathspecs", "diff-tree", *options, "--", *paths, stdin=asked) if paths else b""
    found = {}
    for patch in map(decode, output.split(b"\0")[1:]):
        parts = (hunk.partition("\ndiff --git ")[0] for hunk in patch.split("\n@@ ")[1:])
        found[patch.partition("\n")[0]] = [part.split("\n")[1:] for part in parts]
    return found


def _regular(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None
