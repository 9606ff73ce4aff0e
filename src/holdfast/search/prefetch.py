"""Have git look at the worktree while the rest of a search loads. This module imports little, to come first."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from threading import Thread
from typing import TypeVar

from holdfast.git.status import asking_early
from holdfast.index.selection import Selection
from holdfast.workspace import Workspace

_Answer = TypeVar("_Answer")


def looking_ahead(workspace: Workspace) -> AbstractContextManager[None]:
    """Within the block, which must only read, one `git status` serves everything."""
    if workspace.found_repository is None:
        return nullcontext()
    return asking_early(workspace.found_repository, selection_of(workspace).suffixes)


@contextmanager
def beside(read: Callable[[], _Answer]) -> Iterator[Callable[[], _Answer]]:
    """Do some reading that mostly waits for git on another thread. The function that is yielded gives its answer."""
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


def selection_of(workspace: Workspace) -> Selection:
    """Which of this repository's files are searched."""
    return Selection(workspace.settings.search, workspace.settings.memory.dir)
