"""Where the worktree departs from HEAD. Asking git takes as long as the rest of a search, so it can be asked early."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread
from typing import NamedTuple

from holdfast.git.command import names
from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError

# About 20,000 files. Up to there, checking every file is no slower than matching each against a pattern.
_LARGE_INDEX_BYTES = 2_000_000


class Differences(NamedTuple):
    """An ignored folder is one entry, which ends in `/`. `asked` is when git was, in nanoseconds."""

    changed: list[str]
    ignored: list[str]
    asked: int


def differences(repository: Repository, suffixes: Sequence[str]) -> Differences:
    """What is edited, added, deleted or untracked. In a large repository only files with the suffixes count."""
    return early_answer(repository) or _ask(repository, suffixes)


@contextmanager
def asking_early(repository: Repository, suffixes: Sequence[str]) -> Iterator[None]:
    """Ask git now, and let its answer serve the whole block, which must not change the worktree."""
    if repository in _UNDER_WAY:
        yield
        return
    question = _UNDER_WAY[repository] = _Question(repository, suffixes)
    question.start()
    try:
        yield
    finally:
        del _UNDER_WAY[repository]
        question.join()


def early_answer(repository: Repository) -> Differences | None:
    """The answer to `asking_early`, unless git failed or HEAD has moved since."""
    if (question := _UNDER_WAY.get(repository)) is None:
        return None
    question.join()
    return question.answer if question.head == repository.head() else None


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


_UNDER_WAY: dict[Repository, _Question] = {}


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
