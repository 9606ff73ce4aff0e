"""How the worktree differs from HEAD. Asking git takes as long as the rest of a search, so it can be asked early."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread

from holdfast.git.command import names
from holdfast.git.repository import Differences, Repository
from holdfast.model.errors import HoldfastError

# About 20,000 files. Up to there, checking every file is no slower than matching each against a pattern.
_LARGE_INDEX_BYTES = 2_000_000


def differences(repository: Repository, suffixes: Sequence[str]) -> Differences:
    """What is edited, added, deleted or untracked. In a large repository only files with the suffixes count."""
    return (repository.early_status and repository.early_status()) or _ask(repository, suffixes)


@contextmanager
def asking_early(repository: Repository, suffixes: Sequence[str]) -> Iterator[None]:
    """Ask git now, and let its answer serve the whole block, which must not change the worktree."""
    if repository.early_status:
        yield
        return
    question = _Question(repository, suffixes)
    repository.early_status = question.result
    question.start()
    try:
        yield
    finally:
        repository.early_status = None
        question.join()


def patterns(suffixes: Iterable[str]) -> list[str]:
    """The pathspecs for files with these suffixes, in any folder and letter case."""
    return [f":(icase)*{suffix}" for suffix in suffixes]


class _Question(Thread):
    def __init__(self, repository: Repository, suffixes: Sequence[str]) -> None:
        super().__init__()
        self._repository, self._suffixes = repository, suffixes
        self.head = repository.head()
        self.answer: Differences | None = None

    def run(self) -> None:
        with suppress(HoldfastError, OSError):  # Whoever needs the answer asks again, and reports the failure.
            self.answer = _ask(self._repository, self._suffixes)

    def result(self) -> Differences | None:
        """The answer, unless git failed or HEAD has moved since."""
        self.join()
        return self.answer if self.head == self._repository.head() else None


def _ask(repository: Repository, suffixes: Sequence[str]) -> Differences:
    asked, index = time.time_ns(), repository.git_dir / "index"
    large = index.exists() and index.stat().st_size > _LARGE_INDEX_BYTES
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    only = patterns(suffixes) if large else []
    entries = names(repository.git("status", *options, "--ignore-submodules=dirty", "--", *only))
    return Differences(
        changed=list(dict.fromkeys(entry[3:] for entry in entries if entry[0] != "!")),
        ignored=[entry[3:] for entry in entries if entry[0] == "!"],
        asked=asked,
    )
