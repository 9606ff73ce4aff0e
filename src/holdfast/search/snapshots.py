"""From a revision to the snapshot that is searched."""

import os
from collections.abc import Callable
from typing import TypeVar

from holdfast.index.corpus import Corpus
from holdfast.index.index_file import IndexFile
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.index.survey import Survey
from holdfast.model.errors import HoldfastError, Notice
from holdfast.search.prefetch import selection_of
from holdfast.search.recent_records import changed_folders
from holdfast.workspace import Workspace

_ATTEMPTS = 3
_MOST_PROBLEMS = 10
_Answer = TypeVar("_Answer")


def read_snapshot(
    workspace: Workspace,
    work: Callable[[SqliteSnapshot, Survey], _Answer],
    *,
    at: str | None = None,
    ingest: bool = True,
    unborn: bool = False,
    dry_run: bool = False,
) -> _Answer:
    """Do some work on the snapshot of `at`, or else of HEAD and the worktree, again if HEAD moves meanwhile."""

    def noted(index: SqliteSnapshot, survey: Survey) -> _Answer:
        if survey.overlaid:
            _note_for_hooks(workspace, index, survey)
        return work(index, survey)

    for _ in range(_ATTEMPTS):
        survey = surveyed(workspace, at, unborn=unborn)
        answer = index_file(workspace, dry_run=dry_run).read(survey, noted, ingest=ingest)
        if at is not None or survey.repository is None or survey.repository.head() == survey.commit:
            return answer
    raise HoldfastError("SNAPSHOT_MOVING", "HEAD kept moving during the read", "let git finish, or give --at a commit.")


def index_file(workspace: Workspace, *, dry_run: bool = False) -> IndexFile:
    """This workspace's index."""
    return IndexFile(workspace.cache_dir, workspace.caches, workspace.warn, workspace.progress, dry_run)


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


def file_problems(workspace: Workspace, corpus: Corpus) -> list[Notice]:
    """The files that are left out or read only in part."""
    told = [Notice(one.code, one.text) for one in corpus.problems if not (one.for_people and workspace.actor.is_agent)]
    if (more := len(told) - _MOST_PROBLEMS) > 0:
        told[_MOST_PROBLEMS:] = [Notice("FILE_SKIPPED", f"{more:,} more files have problems")]
    return told


def _note_for_hooks(workspace: Workspace, index: SqliteSnapshot, survey: Survey) -> None:
    root = survey.repository.root if survey.repository else workspace.global_root
    key, seen = index.last_seen(root)
    if key != survey.key or any(changed_folders(store, seen) for store in workspace.stores()):
        index.note_seen(root, survey.key, survey.started)
