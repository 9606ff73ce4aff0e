"""The checks that `doctor` runs, one function for each part that Holdfast relies on."""

import os
from collections.abc import Callable, Iterator
from typing import Annotated

from holdfast.git.command import git, outdated_git
from holdfast.git.repository import discover
from holdfast.index.index_file import keyword_support
from holdfast.model.errors import HoldfastError, as_holdfast_error
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted
from holdfast.onboarding.sites import exposures
from holdfast.records.catalog import StoredRecords
from holdfast.search.embeddings import embedder
from holdfast.search.maintenance import index_status
from holdfast.store.checkout import warn_if_ignored
from holdfast.store.control import PENDING, untracked_pending
from holdfast.store.sessions import read_sessions
from holdfast.store.settings import load_settings
from holdfast.workspace import Workspace

_UNFINISHED = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}


class Check(Shape):
    """The outcome of one check."""

    name: str
    ok: bool
    detail: str
    hint: Annotated[str | None, Doc("What to do. A check that passed may still have advice.")] = None

    def line(self) -> str:
        line = f"- {'ok' if self.ok else '**FAILED**'} {self.name}: {self.detail}"
        return f"{line}\n  {self.hint}" if self.hint else line


def run_checks(workspace: Workspace) -> list[Check]:
    """Run every check. One that raises counts as failed."""
    checks: list[Check] = []
    for name, examine in _CHECKS.items():
        try:
            checks += examine(workspace)
        except (HoldfastError, OSError) as error:
            cause = as_holdfast_error(error)
            checks.append(Check(name, False, cause.message, cause.hint))
    return checks


def _git(workspace: Workspace) -> Iterator[Check]:
    if outdated := outdated_git():
        raise outdated
    yield Check("git", True, git(workspace.cwd, "--version").decode("utf-8", "replace").strip())
    if workspace.found_repository is None:
        yield Check("repository", True, "none here", "only the global store works outside a git repository.")
        return
    workspace.repository.git("rev-parse", "--git-dir")
    hint = None if workspace.repository.head() else "commit once: search needs a commit."
    yield Check("repository", True, str(workspace.repository.root), hint)


def _checkout(workspace: Workspace) -> Iterator[Check]:
    """Each way in which this checkout can give another answer than a plain clone."""
    repository = workspace.found_repository
    if repository is None:
        return
    if repository.is_shallow:
        yield Check("checkout", True, "a shallow clone: old changes cannot be weighed", "run `git fetch --unshallow`.")
    if repository.is_partial:
        detail = "a partial clone: what git has not fetched is left out, with a warning"
        yield Check("checkout", True, detail, "`git log --patch -- PATH` fetches a file's history.")
    for marker, name in _UNFINISHED.items():
        if (repository.git_dir / marker).exists():
            yield Check("checkout", True, f"a {name} is under way: a file with conflict markers is left out")
    if workspace.store_fault:
        return
    store = workspace.project_store()
    holder = discover(store.root)
    if store.copies:
        detail = f"a sparse checkout: {store.folder} is read from git, and its files cannot be changed"
        yield Check("checkout", True, detail, f"run `git sparse-checkout add {store.folder}`.")
    if holder and holder.root != repository.root:
        detail = f"{workspace.shown(holder.root)} is a submodule or another repository: --at does not see its records"
        yield Check("checkout", True, detail, "commit and push records there.")
    ignored: list[str] = []
    warn_if_ignored(repository, store.folder, lambda _, text: ignored.append(text))
    yield from (Check("checkout", True, text, "remove the rule, unless that is what you want.") for text in ignored)


def _sqlite(workspace: Workspace) -> Iterator[Check]:
    version, works = keyword_support()
    hint = None if works else "use a Python that has it."
    yield Check("sqlite", works, f"SQLite {version} {'with' if works else 'lacks'} FTS5", hint)


def _settings(workspace: Workspace) -> Iterator[Check]:
    problems: list[str] = []
    loaded = load_settings(workspace.found_repository, workspace.global_root, lambda _, text: problems.append(text))
    yield from _listed("settings", problems, f"{len(loaded.origins)} set", "correct the file.")


def _control_plane(workspace: Workspace) -> Iterator[Check]:
    control = workspace.control
    nearest = next(folder for folder in (control.home, *control.home.parents) if folder.exists())
    waiting = sum("/" in name for root in control.pending_worktrees() for name in untracked_pending(root))
    if os.access(nearest, os.W_OK) and not waiting:
        yield Check("control plane", True, str(control.home))
    else:
        detail = f"{control.home} cannot be written, and {counted(waiting, 'file')} wait in {PENDING}/"
        yield Check("control plane", True, detail, "any command that can write to .git moves them home.")
    problems: list[str] = []
    sessions = read_sessions(control, lambda _, text: problems.append(text))
    yield from _listed("sessions", problems, f"{len(sessions):,} readable", "mend the file, or move it away.")


def _records(workspace: Workspace) -> Iterator[Check]:
    if workspace.found_repository:
        workspace.require_whole_store()
    problems = [str(problem) for problem in StoredRecords(workspace).problems()]
    yield from _listed("records", problems, "all readable", "mend the file in an editor.")


def _docs_site(workspace: Workspace) -> Iterator[Check]:
    """A team may mean to publish its records, so this is advice and no failure."""
    for problem, remedy in exposures(workspace) if workspace.found_repository else ():
        workspace.warn("STORE_PUBLISHED", problem)
        yield Check("docs site", True, problem, f"unless you want that, {remedy}.")


def _search(workspace: Workspace) -> Iterator[Check]:
    index = index_status(workspace, deep=True)
    hint = None if index.state == "ready" else "the next search builds it, and so does `holdfast ingest`."
    yield Check("index", index.state != "damaged", index.state, hint)
    if index.model_ready:
        embedder(workspace, fetch=False)
        yield Check("model", True, f"{index.model} loads")
    else:
        yield Check("model", True, f"{index.model} is not here, so search uses keywords", "`holdfast ingest` gets it.")


def _hosts(workspace: Workspace) -> Iterator[Check]:
    from holdfast.hosts.wiring import check_wiring

    for check in check_wiring(workspace):
        yield Check(check.name, check.ok, check.detail, check.hint or None)


def _listed(name: str, problems: list[str], otherwise: str, hint: str) -> list[Check]:
    return [Check(name, False, problem, hint) for problem in problems[:20]] or [Check(name, True, otherwise)]


_CHECKS: dict[str, Callable[[Workspace], Iterator[Check]]] = {
    "git": _git,
    "checkout": _checkout,
    "sqlite": _sqlite,
    "settings": _settings,
    "control plane": _control_plane,
    "records": _records,
    "docs site": _docs_site,
    "search": _search,
    "hosts": _hosts,
}
