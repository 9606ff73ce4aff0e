"""Which commits and file names an actor may be told of, and the form in which a result gives them."""

import os
import time
from collections.abc import Iterable

from holdfast.formats.access import read_access
from holdfast.formats.front_matter import read_front_matter
from holdfast.git.objects import blobs
from holdfast.history.commits import History
from holdfast.index.commits import Commit
from holdfast.model.access import may_retrieve
from holdfast.model.commits import PastCommit
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import MIB
from holdfast.model.text import decode, one_line
from holdfast.store.core_files import read_text
from holdfast.store.places import safe_path
from holdfast.workspace import Workspace

_MOST_FILES = 5
_LONGEST_EXCERPT = 300
_DOCUMENTS = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".asciidoc")


class Disclosure:
    """A message may quote any file that its commit changed, so it is withheld when one of those files is."""

    def __init__(self, workspace: Workspace, history: History) -> None:
        self._workspace = workspace
        self._history = history
        self._store = workspace.settings.memory.dir.strip("/") + "/"
        self._withheld: dict[str, bool] = {}

    def may_name(self, path: str) -> bool:
        """Whether history may list a file. Those of the store are served as records, or not at all."""
        if path.startswith(self._store) or self._is_withheld(path):
            return False
        # A document that is gone can no longer say whether it was for people only.
        return not self._may_be_restricted(path) or os.path.lexists(self._workspace.repository.root / path)

    def may_quote(self, commit: Commit) -> bool:
        """Whether the actor may have a commit's message. One that changed only the store says nothing of the code."""
        paths = self._files(commit)
        if not any(map(self.may_name, paths)) or any(map(self._is_withheld, paths)):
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
        documents = (one for one in self._history.index.touches_of([commit.id]) if self._may_be_restricted(one.path))
        gone = [
            one.path for one in documents if "\n" not in one.path and not self.may_name(self._history.name_now(one))
        ]
        versions = [f"{commit.sha}{parent}:{path}" for path in gone for parent in ("", "^")]
        texts = (decode(data) for _, data in blobs(self._workspace.repository, versions, 2 * MIB)) if gone else ()
        return any(read_access(read_front_matter(text))[0] == "human" for text in texts)

    def _may_be_restricted(self, path: str) -> bool:
        return self._workspace.actor.is_agent and path.lower().endswith(_DOCUMENTS)

    def _is_withheld(self, path: str) -> bool:
        if not self._may_be_restricted(path):
            return False
        if path not in self._withheld:
            self._withheld[path] = self._read_is_withheld(path)
        return self._withheld[path]

    def _read_is_withheld(self, path: str) -> bool:
        """As the file is now. A record that is gone may have been forgotten on purpose."""
        in_store = path.startswith(self._store)
        try:
            text = read_text(safe_path(self._workspace.repository.root, path))
        except HoldfastError:
            return in_store
        if text is None:
            return in_store
        if read_access(read_front_matter(text))[0] == "human":
            return True
        if not in_store:
            return False
        from holdfast.formats.record_file import read_record

        record = read_record(text, path).record
        return record is None or not may_retrieve(record, is_agent=True, now=time.time())
