"""Open a workspace's history: for a command, which indexes for a moment first, or for a hook, which cannot wait."""

from collections.abc import Callable
from typing import TypeVar

from holdfast.git.command import GitError
from holdfast.git.log import is_partial, reachable_commits, shallow_commits
from holdfast.history.ancestry import ancestry_of
from holdfast.history.commits import History
from holdfast.index.commits import CommitIndex, using_commits, using_commits_if_any, using_existing_commits
from holdfast.workspace import Workspace

ONE_SHOT_SECONDS = 0.6
_Answer = TypeVar("_Answer")


def read_history(
    workspace: Workspace,
    work: Callable[[History], _Answer],
    *,
    at: str | None = None,
    seconds: float | None = ONE_SHOT_SECONDS,
) -> _Answer | None:
    """Do some work on the history of the commit `at`, a full id, or of HEAD. `None` when there is none to read.

    New commits are indexed first, for about `seconds`, or with `None` until all are.
    """
    if not (sha := _start(workspace, at)):
        return None

    def noted(index: CommitIndex) -> _Answer:
        history = _opened(workspace, index, sha, seconds)
        note_missing_history(workspace, index)
        return work(history)

    try:
        return using_commits(workspace.cache_dir, noted, workspace.warn)
    except GitError as error:
        workspace.warn("HISTORY_UNAVAILABLE", f"past commits are left out, because {error.message}")
        return None


def peek_history(workspace: Workspace, work: Callable[[History], _Answer], *, at: str | None = None) -> _Answer | None:
    """The same for a hook. It makes no index and waits for no lock, and runs git only if HEAD is new to the index."""
    if not (sha := _start(workspace, at)):
        return None

    def opened(index: CommitIndex) -> _Answer:
        kept = index.ancestry(sha)
        return work(_history(workspace, index, sha, *kept) if kept else _opened(workspace, index, sha, 0))

    try:
        return using_existing_commits(workspace.cache_dir, opened)
    except GitError:
        return None


def index_history(workspace: Workspace, at: str | None = None, seconds: float | None = None) -> int:
    """Index new commits, for about that long or else all of them. Return how many of the ancestors are indexed."""
    return read_history(workspace, len, at=at, seconds=seconds) or 0


def prune_history(workspace: Workspace) -> tuple[int, int]:
    """Remove the commits that no ref or worktree leads to any more. Return how many, and the bytes freed."""
    from holdfast.history.messages import message_terms

    def work(index: CommitIndex) -> tuple[int, int]:
        indexed = index.shas()  # First, so that a commit that is made meanwhile is not taken for a lost one.
        lost = sorted(indexed - reachable_commits(workspace.repository))
        return len(lost), index.remove(lost, message_terms) if lost else 0

    try:
        return using_commits_if_any(workspace.cache_dir, work, workspace.warn, dry_run=workspace.dry_run) or (0, 0)
    except GitError as error:
        workspace.warn("HISTORY_UNAVAILABLE", f"no commit was removed from the index, because {error.message}")
        return 0, 0


def _start(workspace: Workspace, at: str | None) -> str | None:
    repository = workspace.found_repository
    return (at or repository.head()) if repository and workspace.settings.search.history else None


def _opened(workspace: Workspace, index: CommitIndex, sha: str, seconds: float | None) -> History:
    def progress(done: int) -> None:
        if seconds is None:
            workspace.progress("Indexing commits", done, 0)

    return _history(workspace, index, sha, *ancestry_of(index, workspace.repository, sha, seconds, progress))


def _history(workspace: Workspace, index: CommitIndex, sha: str, marks: bytes, frontier: dict[str, int]) -> History:
    return History(index, sha, marks, complete=shallow_commits(workspace.repository).issuperset(frontier))


def note_missing_history(workspace: Workspace, index: CommitIndex) -> None:
    """Warn of a shallow or partial clone, the first time."""
    if shallow_commits(workspace.repository) and index.is_first_notice("shallow"):
        text = "this clone is shallow, so only the commits that it has are used; `git fetch --unshallow` gets the rest"
        workspace.warn("HISTORY_INCOMPLETE", text)
    elif is_partial(workspace.repository) and index.is_first_notice("partial"):
        text = "this is a partial clone, and nothing is fetched for history, so some renames and changes may be missed"
        workspace.warn("HISTORY_INCOMPLETE", text)
