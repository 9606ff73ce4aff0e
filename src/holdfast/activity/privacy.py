"""Hides from an agent's timeline every event about a human-only file or candidate."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from holdfast.formats.core_file import read_page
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
from holdfast.store.journal import Entry, Intent, as_bytes
from holdfast.store.places import Store, safe_path
from holdfast.workspace import Workspace


class Privacy:
    """A file counts as hidden if it was so at the time, or is so now."""

    def __init__(self, workspace: Workspace, inbox: Inbox) -> None:
        self._workspace = workspace
        self._inbox = inbox

    def hides_change(self, entry: Entry, intent: Intent | None) -> bool:
        """Whether the actor must not learn of a change."""
        if not self._workspace.actor.is_agent:
            return False
        if any(map(self.hides_id, entry.ids)):
            return True
        roots = {"global": self._workspace.global_root, "control": self._workspace.control.home}
        if self._workspace.found_repository:
            roots["project"] = self._workspace.repository.root
        for edit in intent.edits if intent else ():
            versions = [decode(as_bytes(text) or b"") for text in (edit.before, edit.after)]
            if edit.path.lower().endswith(".md"):
                base = roots.get(edit.place)
                if any(map(_is_hidden, versions)) or (base and _is_hidden_now(base, edit.path)):
                    return True
            elif any(map(_holds_hidden_record, versions)):
                return True
        return False

    def hides_commit(self, store: Store, repository: Repository, commit: Commit, ids: Iterable[str]) -> bool:
        """Whether the actor must not learn of a commit. Its subject may speak of any file in it."""
        if not self._workspace.actor.is_agent:
            return False
        files = [file for file in commit.files if file.path.lower().endswith(".md")]
        if any(map(self.hides_id, ids)) or any(_is_hidden_now(store.base, file.path) for file in files):
            return True
        wanted = {blob for file in files for blob in (file.before, file.after) if blob}
        versions = dict(blobs(repository, wanted, DOCUMENT_BYTES)) if wanted else {}
        return len(versions) < len(wanted) or any(_is_hidden(decode(data)) for data in versions.values())

    def hides_id(self, name: str) -> bool:
        """Whether an agent must not learn of a record or a proposal."""
        if name in self._hidden_records or "forgotten" in self._inbox.verdicts(name):
            return True
        proposal = last_known(self._inbox, name)
        if proposal is None:
            return False
        return is_human_only(proposal.record) or not self._hidden_records.isdisjoint(proposal.subjects)

    @cached_property
    def _hidden_records(self) -> set[str]:
        return {summary.id for summary in StoredRecords(self._workspace).hidden()}


def last_known(inbox: Inbox, name: str) -> Proposal | None:
    """A proposal after its edits. A withdrawn one still has a past; a forgotten one has none."""
    if name not in inbox.ids or "forgotten" in inbox.verdicts(name):
        return None
    candidate = inbox.candidate(name)
    return candidate.proposal if candidate else inbox.as_proposed(name)


def _holds_hidden_record(text: str) -> bool:
    """Whether a stored proposal, review or session holds a human-only record. Its file may be gone by now."""
    objects: list[dict[str, Any]] = []
    with suppress(ValueError, RecursionError):
        json.loads(text, object_hook=objects.append)
    return any(is_human_only(SimpleNamespace(access=fields.get("access"))) for fields in objects)


def _is_hidden_now(base: Path, path: str) -> bool:
    try:
        return _is_hidden(read_text(safe_path(base, path)) or "")
    except HoldfastError:
        return True


def _is_hidden(text: str) -> bool:
    return read_page(text, "", time.time()).hidden
