"""Reviews of one candidate that two clones made before either had synced the other's.

An approval ends the sharing of its candidate's edits. So an edit that the approver had not seen is proposed anew, as a
replacement for the record. Only one clone can tell that it was unseen: whichever of the two syncs second.
"""

from collections.abc import Container, Iterable

from holdfast.git.mirror import Mirror
from holdfast.model.access import may_know
from holdfast.model.proposals import EDIT_OF, Proposal, Review
from holdfast.model.records import Source, derived_id
from holdfast.records.lookup import Lookup
from holdfast.store.entries import Name
from holdfast.workspace import Workspace


class CrossedReviews:
    """What the names of the files here and on the remote tell of such reviews."""

    def __init__(self, ours: dict[str, Name], remote: dict[str, Name]) -> None:
        both = ours | remote
        self._undone = {(name.id, _token(path)) for path, name in both.items() if name.decision == "undone"}
        self._forgotten = {name.id for name in both.values() if name.decision == "forgotten"}
        self._unsent = {path: name for path, name in ours.items() if path not in remote}
        self._new = {path: name for path, name in remote.items() if path not in ours}
        self._approved_here = set(self._standing(self._unsent, "approved").values())
        self._approved_there = set(self._standing(self._new, "approved").values())
        self._decided_here = set(self._standing(ours, "approved", "rejected").values())

    def their_edits(self) -> list[str]:
        """The remote's edits that an approval here had not seen."""
        return [path for path, name in self._standing(self._new, "edited").items() if name in self._approved_here]

    def our_edits(self, mirror: Mirror, tip: str | None, taken: Container[str]) -> list[str]:
        """The edits here that were never sent, and so cannot have been seen by an approval among the files taken."""
        approved = {name for path, name in self._standing(self._new, "approved").items() if path in taken}
        overtaken = approved - self._decided_here
        edits = (path for path, name in self._standing(self._unsent, "edited").items() if name in overtaken)
        return [path for path in edits if tip and not mirror.git("rev-list", "--max-count=1", tip, "--", path)]

    def warn_of_second_approvals(self, workspace: Workspace) -> None:
        """Each approval wrote a file with its reviewer's name, and git cannot merge the two."""
        for name in sorted(self._approved_here & self._approved_there):
            for record in Lookup(workspace).records.with_id(name):
                if record.scope == "project" and record.approved_by == workspace.author:
                    advice = f"when git brings theirs, keep either that or {record.path}"
                    workspace.warn("APPROVED_TWICE", f"a teammate approved {name} too; {advice}")

    def warn_of_second_edits(self, workspace: Workspace, taken: Container[str]) -> None:
        """Each edit is a whole record, so the later hides the earlier, whose file stays."""
        ours = {name: path for path, name in sorted(self._standing(self._unsent, "edited").items())}
        theirs = {name: path for path, name in sorted(self._standing(self._new, "edited").items()) if path in taken}
        for name in sorted(ours.keys() & theirs.keys() - self._decided_here - self._approved_there):
            files = " and ".join(workspace.shown(workspace.control.home / each[name]) for each in (ours, theirs))
            text = f"a teammate edited {name} too, and only the later edit counts; yours and theirs are in {files}"
            workspace.warn("EDITED_TWICE", text)

    def _standing(self, files: dict[str, Name], *decisions: str) -> dict[str, str]:
        """The reviews with these decisions that are not undone, each with its candidate's id."""
        return {
            path: name.id
            for path, name in files.items()
            if name.decision in decisions
            and name.id not in self._forgotten
            and (name.id, _token(path)) not in self._undone
        }


def as_replacements(workspace: Workspace, edits: Iterable[tuple[str, Review]]) -> list[Proposal]:
    """A proposal for the last of each candidate's edits, which are given with their paths."""
    lookup, proposals = Lookup(workspace), []
    last = {edit.proposal: (path, edit) for path, edit in sorted(edits, key=lambda each: (each[1].at, each[0]))}
    for name, (path, edit) in last.items():
        # The id follows from the edit, so a sync that is tried again proposes it once.
        if edit.record is None or (new_id := derived_id(path)) in lookup.inbox.ids:
            continue
        if any(approved.draft() == edit.record.draft() for approved in lookup.records.with_id(name)):
            continue
        sources = [*edit.record.sources, Source("conversation", f"an edit by {edit.by}")]
        record = edit.record.replace(id=new_id, supersedes=[name], sources=sources)
        original = lookup.inbox.as_proposed(name)
        branch = original.branch if original else None
        proposals.append(Proposal("replace", record, branch, details={EDIT_OF: name}, at=edit.at))
        if may_know(record, is_agent=workspace.actor.is_agent):
            text = f"{name} was approved without an edit by {edit.by}, which now waits as its replacement, {new_id}"
            workspace.warn("EDIT_OVERTAKEN", text)
    return proposals


def _token(path: str) -> str:
    return path.split(".")[-2]
