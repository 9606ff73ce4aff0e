"""From what someone typed to the event that `undo` takes back, and the edits that it made."""

from typing import NamedTuple

from holdfast.activity.changes import FINAL, versioned_stores
from holdfast.activity.events import Event
from holdfast.activity.timeline import Outline, Timeline
from holdfast.git.commits import Commit, commit_named
from holdfast.git.objects import blobs
from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.records import SHORTEST_PREFIX
from holdfast.model.text import masked_line
from holdfast.records.candidates import inbox_of
from holdfast.store.journal import Edit, Entry, as_text
from holdfast.store.places import Place
from holdfast.store.sessions import find_session, session_file
from holdfast.workspace import Workspace


class Target(NamedTuple):
    """`undoes` is the event's own id, or that of the undo by which it was last redone."""

    event: Event
    undoes: str
    edits: list[Edit]


class Targets:
    """Finds what to undo. Make it inside `workspace.writing`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._timeline = Timeline(workspace)
        self.changes = self._timeline.changes

    def latest(self) -> Target:
        """The latest change that stands. Undos are passed over, so that one `undo` after another walks back."""
        if entry := self._latest_standing([entry for entry in self.changes.entries if entry.action != "sync"]):
            return self._of_change(entry)
        raise HoldfastError("NOT_FOUND", "there is no change to undo", "`holdfast log` shows what has happened.")

    def named(self, name: str) -> Target:
        """A change, a session or a commit by its id; or the latest change to a record, by the record's."""
        entries = [entry for entry in self.changes.entries if entry.action != "sync"]
        known = {*self.changes.by_id, *(each for entry in entries for each in entry.ids)}
        matches = [each for each in known if each.lower() == name.lower()]
        if not matches and len(name) >= SHORTEST_PREFIX:
            matches = sorted(each for each in known if each.lower().startswith(name.lower()))
        if len(matches) > 1:
            message = f"{name} could be any of {', '.join(matches[:8])}"
            raise HoldfastError("AMBIGUOUS_ID", message, "give more of the id.")
        if not matches:
            return self._elsewhere(name)
        about = [entry for entry in entries if matches[0] in entry.ids]
        return self._of_change(self.changes.by_id.get(matches[0]) or self._latest_standing(about) or about[0])

    def _latest_standing(self, entries: list[Entry]) -> Entry | None:
        standing = (entry for entry in reversed(entries) if not entry.undoes and not self.changes.undone_by(entry.id))
        return next(standing, None)

    def _elsewhere(self, name: str) -> Target:
        """What was not done in this clone."""
        workspace = self._workspace
        for store, repository in versioned_stores(workspace) if len(name) >= SHORTEST_PREFIX else ():
            if commit := commit_named(repository, name.lower(), store.folder):
                if store.scope == "global" and commit.change in self.changes.by_id:
                    return self._of_change(self.changes.by_id[commit.change])
                edits = _edits_of(commit, repository, "global" if store.scope == "global" else "project")
                return self._target(self._timeline.of_commit(store, repository, commit), edits)
        try:
            session = find_session(workspace.control, name, workspace.warn)
        except HoldfastError as error:
            if error.code != "NOT_FOUND":
                raise
            message = f'nothing in the log is "{masked_line(name, 80)}"'
            raise HoldfastError("NOT_FOUND", message, "`holdfast log` shows each entry's id.") from None
        return self._target(self._timeline.of_session(session), [_session_edit(session.session_id)])

    def _of_change(self, entry: Entry) -> Target:
        return self._target(self._timeline.of_change(entry), self._saved_edits(entry))

    def _saved_edits(self, entry: Entry) -> list[Edit]:
        if intent := self.changes.saved(entry):
            return intent.edits
        # A wrap that was saved from a sandbox has no copy, and needs none.
        control = self._workspace.control
        sessions = [name for name in entry.ids if control.path(session_file(name)).exists()]
        return [_session_edit(name) for name in sessions] if entry.action == "wrap" else []

    def _target(self, outline: Outline, edits: list[Edit]) -> Target:
        event = outline.fill(outline.event) or outline.event
        if event.undone_by:
            hint = f"to bring it back, run `holdfast undo {event.undone_by}`."
            raise HoldfastError("CONFLICT", f"{event.short_id} ({event.action}) is already undone", hint)
        if event.action in FINAL:
            hint = "name another entry of `holdfast log`."
            raise HoldfastError("NOT_PERMITTED", f"{event.short_id} is a {event.action}, which nothing undoes", hint)
        inbox = inbox_of(self._workspace)
        if gone := next((name for name in event.ids if "forgotten" in inbox.verdicts(name)), None):
            message = f"{event.short_id} is about {gone}, which has been forgotten"
            raise HoldfastError("CONFLICT", message, "nothing brings a forgotten record back. Edit the others by hand.")
        if redone := self.changes.undoings(event.id):
            edits = self._saved_edits(redone[-1])
        if not edits:
            message = f"what {event.short_id} ({event.action}) changed is no longer kept"
            raise HoldfastError("NOT_FOUND", message, "edit, archive or reject what it wrote instead.")
        return Target(event, redone[-1].id if redone else event.id, edits)


def _session_edit(session_id: str) -> Edit:
    return Edit("control", session_file(session_id), None, "")


def _edits_of(commit: Commit, repository: Repository, place: Place) -> list[Edit]:
    wanted = {blob for file in commit.files for blob in (file.before, file.after) if blob}
    contents = dict(blobs(repository, wanted, DOCUMENT_BYTES))
    if len(contents) < len(wanted):
        message = f"{commit.id[:10]} has a file that is too large, or is not in this clone"
        raise HoldfastError("LIMIT_EXCEEDED", message, "use `git revert` for it.")
    return [
        Edit(place, file.path, as_text(contents.get(file.before or "")), as_text(contents.get(file.after or "")))
        for file in commit.files
        if file.before != file.after
    ]
