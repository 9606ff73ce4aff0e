"""History in pages: commits with their messages, and the files that each changed."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from holdfast.git.command import GitError
from holdfast.git.repository import Repository

# A replacement can be added or removed at any time, and what is read here is kept by commit id.
_PLAIN = ("--no-replace-objects", "-c", "log.showSignature=false")
_LATEST = 1 << 34  # A damaged date may be any number.
_FORMAT = "--format=%H%x00%P%x00%ct%x00%an <%ae>%x00%B"
_DIFF = ("diff-tree", "--stdin", "--root", "-r", "-z", "--name-status", "--ignore-submodules")
# Similar files are compared by content, which a partial clone may lack. Identical ones need only their ids.
_RENAMES = (("-M", "-l1000"), ("-M100%",))


class Logged(NamedTuple):
    """A commit as `git log` gives it. `seconds` is the time of committing."""

    sha: str
    parents: list[str]
    seconds: int
    author: str
    message: str


class Change(NamedTuple):
    """`status` is git's letter: A, M, D, T, or R for a file that was renamed from `source`."""

    path: str
    status: str
    source: str | None = None


def log_page(repository: Repository, starts: Iterable[str], count: int) -> list[Logged]:
    """The newest commits among some commits and their ancestors."""
    return _logged(repository, starts, f"--max-count={count}")


def log_commits(repository: Repository, shas: Sequence[str]) -> list[Logged]:
    """Just these commits, in this order."""
    return _logged(repository, shas, "--no-walk=unsorted") if shas else []


def reachable_commits(repository: Repository) -> set[str]:
    """The commits that a ref or any worktree's HEAD leads to."""
    return set(repository.git(*_PLAIN, "rev-list", "--all").decode().split())


def _logged(repository: Repository, starts: Iterable[str], extent: str) -> list[Logged]:
    options = ("-z", "--no-notes", "--no-color", "--encoding=UTF-8", extent, "--stdin")
    output = repository.git(*_PLAIN, "log", _FORMAT, *options, stdin="".join(f"{sha}\n" for sha in starts).encode())
    words = iter(_fields(output))
    return [
        Logged(sha, parents.split(), min(int(seconds or 0), _LATEST), author, message)
        for sha, parents, seconds, author, message in zip(words, words, words, words, words, strict=True)
    ]


def changes_of(repository: Repository, parents: Mapping[str, list[str]]) -> dict[str, list[Change]]:
    """What each commit changed from its first parent. A clone that lacks the trees knows of no change."""
    asked = "".join(" ".join([sha, *own[:1]]) + "\n" for sha, own in parents.items()).encode()
    for renames in _RENAMES if asked else ():
        with suppress(GitError):
            return _changes(repository.git(*_PLAIN, *_DIFF, *renames, stdin=asked))
    return {}


def _changes(output: bytes) -> dict[str, list[Change]]:
    found: dict[str, list[Change]] = {}
    changes: list[Change] = []
    words = iter(_fields(output))
    for word in words:
        if len(word) > len("R100"):
            changes = found[word] = []
        else:
            source = next(words) if word[0] == "R" else None
            changes.append(Change(next(words), word[0], source))
    return found


def _fields(output: bytes) -> list[str]:
    return output.decode("utf-8", "replace").split("\0")[:-1]


def shallow_commits(repository: Repository) -> set[str]:
    """The commits at which a shallow clone ends. It has neither their parents nor what they changed."""
    try:
        return set((repository.common_dir / "shallow").read_text("ascii", "replace").split())
    except OSError:
        return set()


def is_partial(repository: Repository) -> bool:
    """Whether the clone was made with a filter, and so may lack old files."""
    return any((repository.common_dir / "objects" / "pack").glob("*.promisor"))
