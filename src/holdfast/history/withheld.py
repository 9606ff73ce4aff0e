"""The files that are withheld from an actor, and the commits whose messages may quote one. It needs no index."""

import os
import time
from collections.abc import Iterable

from holdfast.formats.access import read_access
from holdfast.formats.front_matter import read_front_matter
from holdfast.git.changes import Step, steps_of
from holdfast.git.command import GitError
from holdfast.git.log import changes_of
from holdfast.git.objects import blobs
from holdfast.model.access import may_retrieve
from holdfast.model.documents import may_state_access
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.text import decode
from holdfast.store.core_files import read_text
from holdfast.store.places import safe_path
from holdfast.workspace import Workspace


class Withheld:
    """Nothing is withheld from a person. It remembers what it has read, so it serves one call."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.settings.memory.dir.strip("/") + "/"
        self._files: dict[str, bool] = {}

    def may_name(self, path: str) -> bool:
        """Whether history may list a file. Those of the store are served as records, or not at all."""
        # A document that is gone can no longer say whether it was for people only.
        return not (path.startswith(self._store) or self.has_file(path) or self.is_gone_document(path))

    def has_file(self, path: str) -> bool:
        """Whether a file is withheld, as it is now."""
        if not self._may_be_restricted(path):
            return False
        if path not in self._files:
            self._files[path] = self._read_is_withheld(path)
        return self._files[path]

    def is_gone_document(self, path: str) -> bool:
        """Whether a file that could have been withheld is no longer there."""
        return self._may_be_restricted(path) and not os.path.lexists(self._workspace.repository.root / path)

    def was_human_only(self, versions: Iterable[str]) -> bool:
        """Whether any of some blobs is a human-only document."""
        texts = (decode(data) for _, data in blobs(self._workspace.repository, versions, DOCUMENT_BYTES))
        return any(read_access(read_front_matter(text))[0] == "human" for text in texts)

    def commits_among(self, commits: Iterable[str]) -> set[str]:
        """Those that changed a withheld file. If git cannot tell, that is all of them."""
        asked = set(commits) if self._workspace.actor.is_agent else set()
        try:
            steps = steps_of(self._workspace.repository, sorted(asked))
            return asked - {step.commit for step in steps if not self._changed_withheld(step)}
        except GitError:
            return asked

    def _changed_withheld(self, step: Step) -> bool:
        paths, repository = list(step.blobs), self._workspace.repository
        if gone := [path for path in paths if self.is_gone_document(path)]:
            head = repository.head() or step.commit
            since = changes_of(repository, {head: [step.commit]}).get(head, [])
            renamed = {change.source: change.path for change in since if change.source in gone}
            paths = [renamed.get(path, path) for path in paths]
        versions = [blob for path in gone for blob in (step.earlier[path], step.blobs[path]) if blob]
        return any(map(self.has_file, paths)) or (bool(versions) and self.was_human_only(versions))

    def _may_be_restricted(self, path: str) -> bool:
        return self._workspace.actor.is_agent and may_state_access(path)

    def _read_is_withheld(self, path: str) -> bool:
        """A record that is gone may have been forgotten on purpose."""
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
