"""Hides from an agent's timeline every event about a human-only file or candidate."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from holdfast.formats.access import holds_human_only
from holdfast.formats.core_file import is_hidden
from holdfast.git.commits import Commit
from holdfast.git.objects import blobs
from holdfast.git.repository import Repository
from holdfast.model.access import is_human_only
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.proposals import Proposal
from holdfast.model.text import decode
from holdfast.records.catalog import StoredRecords
from holdfast.store.core_files import read_text
from holdfast.store.inbox import Inbox
from holdfast.store.journal import Edit, Entry, Intent, as_bytes
from holdfast.store.places import Store, safe_path
from holdfast.workspace import Workspace


class Privacy:
    """A file counts as hidden if it was human-only at the time, or is so now."""

    def __init__(self, workspace: Workspace, inbox: Inbox) -> None:
        self._workspace, self._inbox, self._is_agent = workspace, inbox, workspace.actor.is_agent

    def hides_change(self, entry: Entry, intent: Intent | None) -> bool:
        """Whether the actor must not learn of a change."""
        edits = intent.edits if intent else ()
        return self._is_agent and (any(map(self.hides_id, entry.ids)) or any(map(self._hides_edit, edits)))

    def hides_commit(self, store: Store, repository: Repository, commit: Commit, ids: Iterable[str]) -> bool:
        """Whether the actor must not learn of a commit. Its subject may speak of any file in it."""
        if not self._is_agent:
            return False
        files = [file for file in commit.files if file.path.lower().endswith(".md")]
        if any(map(self.hides_id, ids)) or any(_is_hidden_now(store.base, file.path) for file in files):
            return True
        wanted = {blob for file in files for blob in (file.before, file.after) if blob}
        versions = dict(blobs(repository, wanted, DOCUMENT_BYTES)) if wanted else {}
        return len(versions) < len(wanted) or any(is_hidden(decode(data)) for data in versions.values())

    def hides_id(self, name: str) -> bool:
        """Whether the actor must not learn of a record or a proposal."""
        if not self._is_agent:
            return False
        if proposal := last_known(self._inbox, name):
            return is_human_only(proposal.record) or not self._hidden_records.isdisjoint([name, *proposal.subjects])
        return name in self._hidden_records or "forgotten" in self._inbox.verdicts(name)

    def _hides_edit(self, edit: Edit) -> bool:
        versions = [decode(as_bytes(text) or b"") for text in (edit.before, edit.after)]
        if not edit.path.lower().endswith(".md"):
            return any(map(holds_human_only, versions))
        workspace, repository = self._workspace, self._workspace.found_repository
        roots = {"global": workspace.global_root, "control": workspace.control.home}
        base = roots.get(edit.place, repository.root if repository else None)
        return any(map(is_hidden, versions)) or (base is not None and _is_hidden_now(base, edit.path))

    @cached_property
    def _hidden_records(self) -> set[str]:
        return {summary.id for summary in StoredRecords(self._workspace).hidden()}


def last_known(inbox: Inbox, name: str) -> Proposal | None:
    """A proposal after its edits. A withdrawn one still has a past; a forgotten one has none."""
    if name not in inbox.ids or "forgotten" in inbox.verdicts(name):
        return None
    candidate = inbox.candidate(name)
    return candidate.proposal if candidate else inbox.as_proposed(name)


def _is_hidden_now(base: Path, path: str) -> bool:
    try:
        return is_hidden(read_text(safe_path(base, path)) or "")
    except HoldfastError:
        return True
