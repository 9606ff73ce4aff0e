"""From a revision to the corpus that is searched."""

import os
from collections.abc import Callable
from typing import TypeVar

from holdfast.index import corpus as corpora
from holdfast.index.corpus import Corpus
from holdfast.index.database import Index, identity, using
from holdfast.index.survey import Survey
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Snapshot
from holdfast.search.prefetch import selection_of
from holdfast.search.recent_records import changed_folders
from holdfast.workspace import Workspace

_ATTEMPTS = 3
_MOST_PROBLEMS = 10
_Answer = TypeVar("_Answer")


def read_snapshot(
    workspace: Workspace,
    work: Callable[[Index, Survey], _Answer],
    *,
    at: str | None = None,
    ingest: bool = True,
    unborn: bool = False,
) -> _Answer:
    """Do some work on the index for one commit: `at`, or else HEAD with its overlay, provided HEAD stays put."""
    for _ in range(_ATTEMPTS):
        survey = surveyed(workspace, at, unborn=unborn)
        answer = with_index(workspace, lambda index: work(index, survey), heal=ingest)  # noqa: B023
        if at is not None or survey.repository is None or survey.repository.head() == survey.commit:
            return answer
    raise HoldfastError("SNAPSHOT_MOVING", "HEAD kept moving during the read", "let git finish, or give --at a commit.")


def with_index(workspace: Workspace, work: Callable[[Index], _Answer], *, heal: bool = True) -> _Answer:
    """Do some work on this workspace's index."""
    return using(workspace.cache_dir, work, workspace.warn, heal=heal)


def surveyed(workspace: Workspace, at: str | None, *, unborn: bool = False) -> Survey:
    """What there is to search. Outside a repository that is the global store, if there is one."""
    selection = selection_of(workspace)
    if at is not None:
        return Survey(workspace.repository, workspace.repository.resolve(at), selection)
    if workspace.found_repository is None and os.path.isdir(workspace.global_root):
        survey = Survey(None, None, selection)
    else:
        repository = workspace.repository
        survey = Survey(repository, repository.head() if unborn else repository.resolve("HEAD"), selection)
    survey.overlay(workspace.stores())
    return survey


def corpus_of(workspace: Workspace, index: Index, survey: Survey, *, ingest: bool = True) -> Corpus:
    """The survey's corpus: the one in memory, a stored one, or else a new one."""
    if not ingest and survey.commit and not corpora.has_snapshot(index, survey.commit):
        hint = "run `holdfast ingest`, with the same --at if you gave one, or leave out --no-ingest."
        raise HoldfastError("SNAPSHOT_MISSING", f"commit {survey.commit[:12]} is not indexed", hint)
    wanted = (identity(index), survey.key)
    held, corpus = workspace.warm.get("corpus", (None, None))
    if held != wanted or not corpora.is_stored(index, survey.key):
        corpus = corpora.load(index, survey.key)
    if not isinstance(corpus, Corpus):
        from holdfast.index.building import Build

        corpus = Build(index, survey).run(workspace.progress)
    workspace.warm["corpus"] = (wanted, corpus)
    if survey.overlaid:
        _leave_word_for_hooks(workspace, index, survey)
    return corpus


def warn_of_problems(workspace: Workspace, corpus: Corpus) -> None:
    """Name the files that are left out or read only in part."""
    told = [problem for problem in corpus.problems if not (problem.for_people and workspace.actor.is_agent)]
    for problem in told[:_MOST_PROBLEMS]:
        workspace.warn(problem.code, problem.text)
    if (more := len(told) - _MOST_PROBLEMS) > 0:
        workspace.warn("FILE_SKIPPED", f"{more:,} more files have problems")


def snapshot_of(workspace: Workspace, at: str | None, commit: str | None, *, dirty: bool) -> Snapshot:
    """How a result describes the commit that answered. Without a commit, the snapshot is unavailable."""
    repository = workspace.found_repository
    branch = repository.branch() if repository else None
    return Snapshot(
        requested_ref=at or "HEAD",
        resolved_sha=commit,
        selection="head-exact" if at is None else "explicit-exact",
        status="ready" if commit else "unavailable",
        branch=branch,
        detached=repository is not None and branch is None,
        worktree_dirty=dirty,
    )


def _leave_word_for_hooks(workspace: Workspace, index: Index, survey: Survey) -> None:
    root = survey.repository.root if survey.repository else workspace.global_root
    key, seen = corpora.last_seen(index, root)
    if key != survey.key or any(changed_folders(store, seen) for store in workspace.stores()):
        corpora.note_seen(index, root, survey.key, survey.started)
