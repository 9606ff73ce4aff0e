"""Measure `likelyFiles` on a repository's own commits: each subject is a goal, asked at the commit's parent."""

import time
from typing import NamedTuple

from holdfast.history.commits import History
from holdfast.history.disclosure import Disclosure
from holdfast.history.likely_files import is_source, likely_files
from holdfast.history.matching import Matches
from holdfast.history.reading import read_history
from holdfast.model.commits import history_markdown
from holdfast.model.errors import HoldfastError
from holdfast.model.tokens import estimate
from holdfast.search.evaluation import Case, EvalResult, Trial, scored
from holdfast.workspace import Workspace

_MOST_TASKS = 100
_MOST_LOOKED_AT = 2000
_FEWEST_WORDS = 5
_MOST_FILES = 4


class Task(NamedTuple):
    """A goal with the files that were changed for it, and the commit at which it is asked."""

    case: Case
    base: str


def evaluate_history(
    workspace: Workspace, k: int, at: str | None, min_recall: float | None, min_mrr: float | None
) -> EvalResult:
    """Score the latest commits that make a task. The ranking is taken with abstention off."""
    sha = workspace.repository.resolve(at or "HEAD")
    if not workspace.settings.search.history:
        raise HoldfastError("INVALID_INPUT", "history is turned off", "set `search.history` to true.")
    tasks = read_history(workspace, lambda history: _tasks(workspace, history), at=sha, seconds=None)
    if not tasks:
        wanted = f"a subject of {_FEWEST_WORDS} words and edits 1 to {_MOST_FILES} source files"
        raise HoldfastError("NOT_FOUND", f"no recent commit has {wanted}", "try again when there are more commits.")
    trials = []
    for task in reversed(tasks):  # Oldest first, so that each ancestry extends the last.
        trials.append(history_trial(workspace, task))
        workspace.progress("Searching", len(trials), len(tasks))
    return scored(trials[::-1], k, min_recall, min_mrr, sha, "keyword")


def history_trial(workspace: Workspace, task: Task) -> Trial:
    """One task, answered from the ancestors and the files of its base alone."""

    def work(history: History) -> Trial:
        started = time.perf_counter()
        matches = Matches(history, workspace.caches.stemmer, task.case.query)
        files = likely_files(matches, workspace.repository, Disclosure(workspace, history).may_name, fill=True)
        ranking, tokens = [file.path for file in files], estimate(history_markdown([], files))
        return Trial(task.case, ranking, matches.related(), tokens, 1000 * (time.perf_counter() - started))

    return read_history(workspace, work, at=task.base, seconds=None) or Trial(task.case, [], False, 0, 0)


def _tasks(workspace: Workspace, history: History) -> list[Task]:
    """Newest first. A revert is no task, because its subject quotes the commit that has the answer."""
    disclosure, reverts = Disclosure(workspace, history), {id for id, _, _ in history.index.reverts()}
    tasks: list[Task] = []
    for commit in history.commits(history.latest(_MOST_LOOKED_AT)):
        if len(commit.subject.split()) < _FEWEST_WORDS or commit.id in reverts:
            continue
        edited = [
            one.path for one in history.index.touches_of([commit.id]) if one.status == "M" and is_source(one.path)
        ]
        if 0 < len(edited) <= _MOST_FILES and disclosure.may_quote(commit):
            tasks.append(Task(Case(commit.subject, edited), history.index.nodes_from(commit.sha)[0].parents))
        if len(tasks) == _MOST_TASKS:
            break
    return tasks
