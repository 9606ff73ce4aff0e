"""Sync of a project: the union of sessions, project candidates and their reviews, none of which ever changes."""

from collections.abc import Iterable

from holdfast.git.mirror import Mirror
from holdfast.model.access import is_human_only
from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Proposal, Review
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.sessions import Session
from holdfast.records.candidates import inbox_of, visible
from holdfast.store.entries import ENTRY_BYTES, FOLDERS, Entry, Name, decode_entry, name_of
from holdfast.store.inbox import INBOX, REVIEWS, encoded, proposal_path
from holdfast.store.sessions import SESSIONS
from holdfast.sync.crossed_reviews import CrossedReviews, as_replacements
from holdfast.sync.plan import SyncedFile, SyncPlan, refuse_to_send_secrets
from holdfast.sync.privacy import Privacy, is_for_the_team


class ProjectPlan(SyncPlan):
    """Syncs a project. Only files with new names are taken, so a remote can neither overwrite nor delete one."""

    def preview(self) -> None:
        self._outgoing({})

    def exchange(self, mirror: Mirror, tip: str | None, theirs: dict[str, str]) -> dict[str, bytes | None]:
        remote = self._named(theirs, "the remote's file is not a session, a candidate or a review")
        ours = self._ours()
        spent = _no_longer_shared(ours | remote)
        crossed = CrossedReviews(ours, remote)
        if wanted := {path: theirs[path] for path in (*(remote.keys() - ours.keys() - spent), *crossed.their_edits())}:
            entries = self._checked(self.contents(mirror, wanted, ENTRY_BYTES), remote)
            unseen = [(path, entries.pop(path, None)) for path in crossed.their_edits()]
            unseen += [(path, self._read(path, ours[path])) for path in crossed.our_edits(mirror, tip, entries)]
            edits = [(path, edit) for path, edit in unseen if isinstance(edit, Review)]
            self._take(entries | {proposal_path(each.id): each for each in as_replacements(self.workspace, edits)})
            crossed.warn_of_second_edits(self.workspace, entries)
        crossed.warn_of_second_approvals(self.workspace)
        return self._outgoing(remote) | dict.fromkeys(sorted(spent & remote.keys()))

    def _ours(self) -> dict[str, Name]:
        control = self.workspace.control
        paths = [path for folder in FOLDERS for path in control.files(folder) if path.endswith(".json")]
        return self._named(paths, "Holdfast gives no file this name, so it is not sent")

    def _named(self, paths: Iterable[str], complaint: str) -> dict[str, Name]:
        named = {}
        for path in paths:
            if name := name_of(path):
                named[path] = name
            else:
                self.skip(path, complaint)
        return named

    def _checked(self, files: Iterable[tuple[str, bytes]], remote: dict[str, Name]) -> dict[str, Entry]:
        privacy, entries = Privacy(self.workspace), {}
        for path, data in files:
            try:
                entry = decode_entry(remote[path], data)
                refuse_secrets(entry)
            except HoldfastError as error:
                self.skip(path, f"the remote's file is left out: {error.message}")
                continue
            if not is_for_the_team(entry) or privacy.is_touched_by(entry):
                self.skip(path, "the remote's file is left out: it is about something outside project scope")
            else:
                entries[path] = entry
        return entries

    def _take(self, entries: dict[str, Entry]) -> None:
        if not entries:
            return
        with self.workspace.writing("sync") as change:
            change.undoable = False  # The next sync would bring the files again, and a copy would outlive `forget`.
            for path, entry in sorted(entries.items()):
                if change.read("control", path) is None:
                    change.write("control", path, encoded(entry), based_on=None)
                    self.received[path] = _passed(path, entry)
                    if not isinstance(entry, Session):  # By this, `log` tells a teammate's from this clone's own.
                        change.about(path.rpartition("/")[2].removesuffix(".json"))

    def _outgoing(self, remote: dict[str, Name]) -> dict[str, bytes | None]:
        ours, privacy = self._ours(), Privacy(self.workspace)
        unsent = {path: ours[path] for path in sorted(ours.keys() - remote.keys() - _no_longer_shared(ours | remote))}
        proposed = {name.id for name in unsent.values() if name.folder == INBOX}
        private = {each for each in proposed if privacy.keeps(each)}
        # A verdict on what never left would only tell that something was here.
        shared = (proposed - private) | {name.id for name in remote.values() if name.folder != SESSIONS}
        self.withheld = len(private.intersection(inbox_of(self.workspace).pending_ids()))
        self._warn_of_exposed(remote, privacy)
        self.sent = []
        changes: dict[str, bytes | None] = {}
        for path, name in unsent.items():
            entry = self._read(path, name) if name.folder == SESSIONS or name.id in shared else None
            if entry and (entry := privacy.as_shared(entry)):
                refuse_to_send_secrets(entry, self.workspace.control.path(path))
                changes[path] = encoded(entry)
                self.sent.append(_passed(path, entry))
        return changes

    def _warn_of_exposed(self, remote: dict[str, Name], privacy: Privacy) -> None:
        """Warn of candidates that became private after they were shared, and that teammates' agents may yet get."""
        inbox = inbox_of(self.workspace)
        shared = {name.id for name in remote.values() if name.folder == INBOX}
        waiting = map(inbox.candidate, sorted(shared.intersection(inbox.pending_ids())))
        for proposal in (each.proposal for each in visible(self.workspace, waiting)):
            if privacy.keeps(proposal.id) and not is_human_only(proposal.record):
                advice = "approve or reject it and sync again, and it leaves their inboxes"
                text = f"{proposal.id} is private here, but teammates can still approve it; {advice}"
                self.workspace.warn("ALREADY_SHARED", text)

    def _read(self, path: str, name: Name) -> Entry | None:
        try:
            data = self.workspace.control.read(path)
            return None if data is None else decode_entry(name, data)
        except HoldfastError as error:
            self.skip(path, f"this clone's file is not sent: {error.message}")
            return None


def _no_longer_shared(files: dict[str, Name]) -> set[str]:
    """The files that are no longer synced, because their candidate was approved or forgotten.

    An approved candidate is a record now: git carries it if it is the project's, and otherwise it must stay here.
    Of a forgotten one, only the `forgotten` review is left.
    """
    undone = {path.replace(".undone.", ".approved.") for path, name in files.items() if name.decision == "undone"}
    approved = {name.id for path, name in files.items() if name.decision == "approved" and path not in undone}
    forgotten = {name.id for name in files.values() if name.decision == "forgotten"}
    return {
        path
        for path, name in files.items()
        if (name.id in approved and (name.folder == INBOX or name.decision == "edited"))
        or (name.id in forgotten and name.folder in (INBOX, REVIEWS) and name.decision != "forgotten")
    }


def _passed(path: str, entry: Session | Proposal | Review) -> SyncedFile:
    if isinstance(entry, Session):
        return SyncedFile(path, "session", f"Undo: {entry.goal}" if entry.undoes else entry.goal)
    if isinstance(entry, Proposal):
        return SyncedFile(path, "candidate", entry.record.title)
    return SyncedFile(path, "review", entry.decision)
