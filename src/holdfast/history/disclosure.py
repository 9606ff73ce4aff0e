"""Which commits and file names an actor may be told of, and the form in which a result gives them."""

from collections.abc import Iterable

from holdfast.history.commits import History
from holdfast.history.withheld import Withheld
from holdfast.index.commits import Commit
from holdfast.model.commits import PastCommit
from holdfast.model.text import one_line
from holdfast.workspace import Workspace

_MOST_FILES = 5
_LONGEST_EXCERPT = 300


class Disclosure:
    """A message may quote any file that its commit changed, so it is withheld when one of those files is."""

    def __init__(self, workspace: Workspace, history: History) -> None:
        self._history = history
        self._withheld = Withheld(workspace)
        self.may_name = self._withheld.may_name

    def may_quote(self, commit: Commit) -> bool:
        """Whether the actor may have a commit's message. One that changed only the store says nothing of the code."""
        paths = self._files(commit)
        if not any(map(self.may_name, paths)) or any(map(self._withheld.has_file, paths)):
            return False
        return not self._changed_gone_human_only(commit)

    def shown(self, commits: Iterable[Commit], limit: int) -> list[PastCommit]:
        """The first few commits that may be quoted, as results give them."""
        found: list[PastCommit] = []
        for commit in commits:
            if len(found) == limit:
                break
            if self.may_quote(commit):
                found.append(self._described(commit))
        return found

    def _described(self, commit: Commit) -> PastCommit:
        revert = self._history.commits([self._history.reverted_by.get(commit.id, 0)])
        return PastCommit(
            sha=commit.sha,
            date=commit.date,
            subject=commit.subject,
            excerpt=one_line(commit.body, _LONGEST_EXCERPT),
            files=[path for path in self._files(commit) if self.may_name(path)][:_MOST_FILES],
            reverted_by=revert[0].sha if revert else None,
        )

    def _files(self, commit: Commit) -> list[str]:
        return self._history.files([commit.id])[commit.id]

    def _changed_gone_human_only(self, commit: Commit) -> bool:
        """A document that is gone is judged as it was just before and after the commit."""
        touches = (one for one in self._history.index.touches_of([commit.id]) if "\n" not in one.path)
        gone = [one.path for one in touches if self._withheld.is_gone_document(self._history.name_now(one))]
        versions = [f"{commit.sha}{parent}:{path}" for path in gone for parent in ("", "^")]
        return bool(gone) and self._withheld.was_human_only(versions)
