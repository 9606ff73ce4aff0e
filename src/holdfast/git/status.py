"""How the worktree differs from HEAD. Asking git takes as long as the rest of a search, so it can be asked early."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread
from typing import TypeVar

from holdfast.git.command import names
from holdfast.git.repository import Differences, Repository

# About 20,000 files. Up to there, checking every file is no slower than matching each against a pattern.
_LARGE_INDEX_BYTES = 2_000_000
_Answer = TypeVar("_Answer")


def differences(repository: Repository, suffixes: Sequence[str]) -> Differences:
    """What is edited, added, deleted or untracked. In a large repository only files with the suffixes count."""
    return (repository.early_status and repository.early_status()) or _ask(repository, suffixes)


@contextmanager
def asking_early(repository: Repository, suffixes: Sequence[str]) -> Iterator[None]:
    """Ask git now, and use its answer in the block unless HEAD moves. The block must not change the worktree."""
    if repository.early_status:
        yield
        return
    head = repository.head()
    with beside(lambda: _ask(repository, suffixes)) as answer:
        repository.early_status = lambda: found if (found := answer()) and repository.head() == head else None
        try:
            yield
        finally:
            repository.early_status = None


@contextmanager
def beside(read: Callable[[], _Answer]) -> Iterator[Callable[[], _Answer]]:
    """Run a read that mostly waits for git on another thread. The yielded function waits for its answer."""
    answers: list[_Answer] = []

    def attempt() -> None:
        with suppress(Exception):  # It is done again for whoever wants the answer, and raises there.
            answers.append(read())

    def answer() -> _Answer:
        thread.join()
        return answers[0] if answers else read()

    thread = Thread(target=attempt)
    thread.start()
    try:
        yield answer
    finally:
        thread.join()


def patterns(suffixes: Iterable[str]) -> list[str]:
    """The pathspecs for files with these suffixes, in any folder and letter case."""
    return [f":(icase)*{suffix}" for suffix in suffixes]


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
