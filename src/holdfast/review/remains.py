"""Where a forgotten record's text is still held: in git, and in files that are somebody's own work."""

from collections.abc import Iterator
from pathlib import Path

from holdfast.git.command import GitError
from holdfast.git.history import commits_holding
from holdfast.git.repository import Repository
from holdfast.model.records import Record
from holdfast.model.shape import Shape
from holdfast.model.text import counted
from holdfast.store.copies import Texts, listed
from holdfast.store.records import LOCAL
from holdfast.workspace import Workspace

_SHORTEST_TEXT = 10  # A shorter one would be found in many files by chance.
_MOST_LINES = 30


class Forgotten(Shape):
    """The ids that were forgotten, the records as they last stood, and every version of them that was found."""

    ids: set[str]
    records: list[Record]
    versions: list[Record]

    def global_ids(self) -> list[str]:
        """Those that were in the global store, where any clone may have read them, even if they moved since."""
        return sorted({record.id for record in self.versions if record.scope == "global"})

    def texts(self) -> set[str]:
        """What a copy is known by: a title, a file's name, or one of the longer lines."""
        texts = {f"-{name}.md" for name in self.ids}
        for record in self.versions:
            lines = [line for line in f"{record.body}\n{record.proof or ''}".splitlines() if not line.startswith("#")]
            longest = sorted((line.strip(" \t-*>|`") for line in lines), key=len)[-_MOST_LINES:]
            texts.update([record.title, *longest])
        return {text for text in texts if len(text) >= _SHORTEST_TEXT}


def store_folders(workspace: Workspace) -> list[Path]:
    """The folders of the user's own records and core memory, in every worktree."""
    roots = workspace.found_repository.worktrees() if workspace.found_repository else []
    projects = [root / workspace.settings.memory.dir for root in roots]
    return [*projects, workspace.global_root, workspace.control.home / LOCAL]


def in_files(workspace: Workspace, forgotten: Forgotten) -> list[str]:
    """The files that Holdfast keeps and that still have some of the text, such as a wrap that says the same."""
    kept = [workspace.cache_dir.parent, workspace.global_root / ".git" / "holdfast"]
    holders = Texts(forgotten.texts()).files_in(*store_folders(workspace), *kept)
    return [f"Some of the text is still in {place}" for place in listed(holders)]


def in_git(workspace: Workspace, record: Record) -> Iterator[str]:
    """The commits that hold its file, which may once have had another slug or been in another scope."""
    home = workspace.global_root
    own = Repository(home, home / ".git") if (home / ".git/HEAD").exists() else None
    for repository in filter(None, (workspace.found_repository, own)):
        patterns = [f":(glob)**/*-{record.id}.md"]
        if (file := repository.root / record.path).is_relative_to(repository.root) and ".git" not in file.parts:
            patterns.append(f":(literal){file.relative_to(repository.root).as_posix()}")
        try:
            commits = commits_holding(repository, patterns)
            is_staged = not commits and repository.git("ls-files", "--", *patterns)
        except GitError as error:
            yield f"The git history of {repository.root} may still have {record.id}: {error.message}."
            continue
        if commits:
            yield (
                f"The git history of {repository.root} still has {record.id}, in {counted(len(commits), 'commit')} "
                f"({', '.join(commits[:5])}), and so does every clone of it. Only rewriting that history removes it."
            )
        elif is_staged:
            yield f"{record.id} is staged in {repository.root}. `git rm --cached` keeps it out of the next commit."
