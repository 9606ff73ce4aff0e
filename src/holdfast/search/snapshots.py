"""From a revision to the snapshot that is searched."""

import os
from collections.abc import Callable
from typing import TypeVar

from holdfast.index.corpus import Corpus
from holdfast.index.index_file import IndexFile
from holdfast.index.selection import Selection
from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.settings import MemorySettings
from holdfast.search.prefetch import selection_of
from holdfast.search.recent_records import changed_folders
from holdfast.store.settings import store_folder_at
from holdfast.workspace import Workspace

_ATTEMPTS = 3
_USUAL_FOLDER = MemorySettings().dir
_MOST_PROBLEMS = 10
_Answer = TypeVar("_Answer")


def read_snapshot(
    workspace: Workspace,
    work: Callable[[SqliteSnapshot, Sources], _Answer],
    *,
    at: str | None = None,
    ingest: bool = True,
    unborn: bool = False,
    dry_run: bool = False,
) -> _Answer:
    """Do some work on the snapshot of `at`, or else of HEAD and the worktree, again if HEAD moves meanwhile."""

    def noted(index: SqliteSnapshot, sources: Sources) -> _Answer:
        key, seen = index.last_seen(root := sources.repository.root if sources.repository else workspace.global_root)
        if sources.overlaid and (key != sources.key or any(changed_folders(one, seen) for one in workspace.stores())):
            index.note_seen(root, sources.key, sources.started)
        return work(index, sources)

    for _ in range(_ATTEMPTS):
        sources = sources_of(workspace, at, unborn=unborn)
        answer = index_file(workspace, dry_run=dry_run).read(sources, noted, ingest=ingest)
        if at is not None or sources.repository is None or sources.repository.head() == sources.commit:
            return answer
    raise HoldfastError("SNAPSHOT_MOVING", "HEAD kept moving during the read", "let git finish, or give --at a commit.")


def index_file(workspace: Workspace, *, dry_run: bool = False) -> IndexFile:
    """This workspace's index."""
    return IndexFile(workspace.cache_dir, workspace.caches, workspace.warn, workspace.progress, dry_run)


def sources_of(workspace: Workspace, at: str | None, *, unborn: bool = False) -> Sources:
    """What there is to search. Outside a repository that is the global store, if there is one."""
    if at is not None:
        commit = workspace.repository.resolve(at)
        return Sources(workspace.repository, commit, _selection_at(workspace, commit))
    selection = selection_of(workspace)
    if workspace.found_repository is None and os.path.isdir(workspace.global_root):
        sources = Sources(None, None, selection)
    else:
        repository = workspace.repository
        sources = Sources(repository, repository.head() if unborn else repository.resolve("HEAD"), selection)
    sources.overlay(workspace.stores())
    return sources


def _selection_at(workspace: Workspace, commit: str) -> Selection:
    """Today's rules, with the store where that commit had it."""
    from holdfast.git.objects import tree

    repository, folder = workspace.repository, workspace.store_folder or ""
    if workspace.setting_origins.get("memory.dir", "project") == "project" and folder:
        folder = store_folder_at(repository, commit) or folder
        if folder != _USUAL_FOLDER and not tree(repository, commit, folder):
            folder = _USUAL_FOLDER
    for module in repository.modules_around(workspace.settings.memory.dir):
        workspace.warn("STORE_UNAVAILABLE", f"{module} is a submodule, so its records are not searched with --at")
    return Selection(workspace.settings.search, folder)


def file_problems(workspace: Workspace, corpus: Corpus) -> list[Notice]:
    """The files that are left out or read only in part."""
    told = [Notice(one.code, one.text) for one in corpus.problems if not (one.for_people and workspace.actor.is_agent)]
    if (more := len(told) - _MOST_PROBLEMS) > 0:
        told[_MOST_PROBLEMS:] = [Notice("FILE_SKIPPED", f"{more:,} more files have problems")]
    return told
