"""The journal, the sessions and the git history of both stores, merged into one line of events."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from holdfast.activity.changes import FINAL, Changes, scope_of, shown_path, versioned_stores
from holdfast.activity.events import Event
from holdfast.activity.privacy import Privacy, last_known
from holdfast.formats.index_block import is_index
from holdfast.formats.record_file import read_record
from holdfast.git.command import GitError
from holdfast.git.commits import Commit, commits_touching
from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Proposal, Review
from holdfast.model.records import is_id, is_record_path
from holdfast.model.sessions import Session
from holdfast.model.text import masked_line, printable
from holdfast.model.times import parse_time, timestamp
from holdfast.records.candidates import inbox_of
from holdfast.store.inbox import REVIEWS, proposal_path, read_stored
from holdfast.store.journal import Edit, Entry, as_bytes
from holdfast.store.places import Store
from holdfast.store.sessions import read_sessions, session_file, session_files
from holdfast.workspace import Workspace

_MOST_NAMED = 3
_ACTIONS = {"edited": "edit", "approved": "approve", "rejected": "reject", "forgotten": "forget"}


class Outline(NamedTuple):
    """An event as far as it is known without opening more files. `fill` completes it, or says that it is hidden."""

    event: Event
    fill: Callable[[Event], Event | None]


class Timeline:
    """What the actor may know of the past."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._inbox = inbox_of(workspace)
        self._privacy = Privacy(workspace, self._inbox)
        self.changes = Changes(workspace)

    def outlines(self) -> Iterator[Outline]:
        """Every event, newest first."""
        lines = [map(self.of_change, reversed(self.changes.entries)), self._arrived_sessions(), self._arrived_inbox()]
        lines += [self._commits(store, repository) for store, repository in versioned_stores(self._workspace)]
        return heapq.merge(*lines, key=lambda outline: outline.event.at, reverse=True)

    def of_change(self, entry: Entry) -> Outline:
        """The event for a line of the journal."""
        event = Event(**entry.values(), source="change", undone_by=self.changes.undone_by(entry.id))
        if entry.undoes:
            reverts, is_redo = self.changes.origin(entry)
            event = event.replace(reverts=reverts, redo=is_redo or None)
        if entry.action == "sync":
            event = event.replace(ids=[])  # What it brought has events of its own.
        return Outline(event, partial(self._fill_change, entry.replace(ids=event.ids)))

    def of_session(self, session: Session) -> Outline:
        """The event for a wrap that no change of this clone made."""
        event = Event(
            id=session.session_id,
            at=session.recorded_at,
            action="undo" if session.undoes else "wrap",
            actor=_plain(session.actor),
            author=_plain(session.author),
            source="session",
            summary=_plain(session.goal),
            branch=session.branch,
            ids=[session.session_id],
            undoes=session.undoes,
            undone_by=self.changes.undone_by(session.session_id),
        )
        return Outline(event, lambda event: event.replace(undoable=not event.undone_by))

    def of_commit(self, store: Store, repository: Repository, commit: Commit) -> Outline:
        """The event for a commit. One that Holdfast made in the global store says who did what."""
        event = Event(
            id=commit.id,
            at=timestamp(commit.seconds),
            action="commit",
            actor="human",
            author=_plain(commit.email or commit.name),
            source="commit",
            summary=_plain(commit.subject),
            scopes=[store.scope],
            paths=[self._workspace.shown(store.base / file.path) for file in commit.files],
            undone_by=self.changes.undone_by(commit.id),
        )
        ids = [_id_in_name(file.path.removeprefix(f"{store.folder}/")) for file in commit.files]
        if store.scope == "global" and commit.change:
            words = commit.subject.split()
            action = " ".join(words[: 1 + (words[:1] == ["core"])])
            names = listed([file.path for file in commit.files if not is_index(file.path)])
            event = event.replace(action=_plain(action), actor=_plain(commit.name), summary=names)
        event = event.replace(ids=list(dict.fromkeys(filter(None, ids))))
        event = event.replace(undoable=not event.undone_by and event.action not in FINAL)
        hides = partial(self._privacy.hides_commit, store, repository, commit)
        return Outline(event, lambda event: None if hides(event.ids) else event)

    def _arrived_sessions(self) -> Iterator[Outline]:
        control = self._workspace.control
        made = {session_file(name) for entry in self.changes.entries if entry.action != "sync" for name in entry.ids}
        names = [name for name in session_files(control) if name not in made]
        sessions = read_sessions(control, self._workspace.warn, names)
        return map(self.of_session, sorted(sessions, key=lambda session: session.recorded_at, reverse=True))

    def _arrived_inbox(self) -> Iterator[Outline]:
        """The proposals and reviews that `sync` brought. Its entries have the names of their files."""
        names = {name for entry in self.changes.entries if entry.action == "sync" for name in entry.ids}
        events = sorted(filter(None, map(self._of_arrival, names)), key=lambda event: (event.at, event.id))
        return (Outline(event, self._fill_arrival) for event in reversed(events))

    def _of_arrival(self, name: str) -> Event | None:
        control, warn = self._workspace.control, self._workspace.warn
        if proposal := read_stored(control, proposal_path(name), Proposal, warn):
            subject, action, by = name, "propose", proposal.record.proposed_by or ""
            at = proposal.at or proposal.record.created or ""
        elif review := read_stored(control, f"{REVIEWS}/{name}.json", Review, warn):
            subject, action, at, by = review.proposal, _ACTIONS.get(review.decision, "undo"), review.at, review.by
        else:
            return None
        try:
            at = parse_time(at, "at")
        except HoldfastError:
            at = timestamp(0)
        actor, author = (by, "") if by.partition(":")[0] == "agent" else ("human", by)
        return Event(
            id=subject,
            at=at,
            action=action,
            actor=_plain(actor),
            author=_plain(author),
            source="inbox",
            branch=proposal.branch if proposal else None,
            scopes=["project"],
            ids=[subject],
        )

    def _fill_arrival(self, event: Event) -> Event | None:
        return None if self._privacy.hides_id(event.id) else event.replace(summary=_plain(self._title(event.id, [])))

    def _commits(self, store: Store, repository: Repository) -> Iterator[Outline]:
        try:
            for commit in commits_touching(repository, store.folder):
                # The journal has the same change, with more to say about it.
                if commit.files and not (store.scope == "global" and commit.change in self.changes.by_id):
                    yield self.of_commit(store, repository, commit)
        except GitError as error:
            self._workspace.warn("FILE_SKIPPED", f"the {store.scope} store's commits are left out: {error.message}")

    def _fill_change(self, entry: Entry, event: Event) -> Event | None:
        intent = self.changes.saved(entry)
        if self._privacy.hides_change(entry, intent):
            return None
        edits = [edit for edit in intent.edits if scope_of(edit.place, edit.path)] if intent else []
        proposals = filter(None, (last_known(self._inbox, name) for name in entry.ids))
        scopes = [scope_of(edit.place, edit.path) for edit in edits] or [each.record.scope for each in proposals]
        return event.replace(
            summary=self._summary(entry, edits),
            scopes=list(dict.fromkeys(scopes)),
            paths=[shown_path(self._workspace, edit.place, edit.path) for edit in edits],
            undoable=self.changes.can_undo(entry),
        )

    def _summary(self, entry: Entry, edits: list[Edit]) -> str:
        if entry.action.startswith("core ") or not entry.ids:
            files = [edit.path for edit in edits if not is_index(edit.path)] or [edit.path for edit in edits]
            if files or not entry.ids:
                return listed(files[::-1], " to " if entry.action == "core move" else ", ")
        titles = [self._title(name, edits) for name in entry.ids[:_MOST_NAMED]]
        return listed([*titles, *entry.ids[_MOST_NAMED:]], "; ")

    def _title(self, name: str, edits: list[Edit]) -> str:
        for edit in edits:
            data = as_bytes(edit.after or edit.before) or b""
            is_about = name in edit.path or name.encode() in data[:200]
            if is_about and (record := read_record(data, edit.path).record) and record.id == name:
                return f"{record.title} [{name}]"
        if proposal := last_known(self._inbox, name):
            return f"{proposal.record.title} [{name}]"
        sessions = read_sessions(self._workspace.control, self._workspace.warn, [session_file(name)])
        return sessions[0].goal if sessions else name


def _id_in_name(path: str) -> str:
    """The id that ends the name of a record's file, if Holdfast named it."""
    ending = path[: -len(".md")].rpartition("-")[2]
    return ending if is_record_path(path) and len(ending) == 10 and is_id(ending) else ""


def listed(names: Iterable[str], separator: str = ", ") -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return separator.join(map(_plain, names[:_MOST_NAMED])) + more


def _plain(text: str) -> str:
    return printable(masked_line(text, 160))
