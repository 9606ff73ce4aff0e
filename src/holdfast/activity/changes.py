"""The logged changes of this clone, and which of them still stand."""

from collections.abc import Iterator

from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError
from holdfast.store.journal import CHANGES, Entry, Intent, read_change, read_log
from holdfast.store.places import Place, Store
from holdfast.store.records import LOCAL
from holdfast.workspace import Workspace

# What these did is gone for good, or is other machines' work.
FINAL = ("forget", "sync", "gc")


class Changes:
    """The journal, oldest first."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.entries = sorted(read_log(workspace.control), key=lambda entry: entry.at)
        self.by_id = {entry.id: entry for entry in self.entries}
        self._undoing = {entry.undoes: entry for entry in self.entries if entry.undoes}

    def undoings(self, change_id: str) -> list[Entry]:
        """The undo of a change, the undo of that one, and so on. After an even number the change stands."""
        chain: list[Entry] = []
        while (entry := self._undoing.get(change_id)) and entry not in chain:
            chain.append(entry)
            change_id = entry.id
        return chain

    def undone_by(self, change_id: str) -> str | None:
        """The undo that has taken a change back, unless the change stands."""
        chain = self.undoings(change_id)
        return chain[-1].id if len(chain) % 2 else None

    def origin(self, undo: Entry) -> tuple[str | None, bool]:
        """The action that an undo goes back to, if it was made here, and whether it puts that change in again."""
        chain: list[Entry] = []
        entry: Entry | None = undo
        while entry and entry.undoes and entry not in chain:
            chain.append(entry)
            entry = self.by_id.get(entry.undoes.partition("/")[0])
        return entry.action if entry else None, len(chain) % 2 == 0

    def can_undo(self, entry: Entry) -> bool:
        """Whether a change stands and its copy is kept. Its files may still have moved on."""
        is_kept = self._workspace.control.path(f"{CHANGES}/{entry.id}.json").exists()
        # A wrap is taken back by its session alone.
        return entry.action not in FINAL and (is_kept or entry.action == "wrap") and not self.undone_by(entry.id)

    def saved(self, entry: Entry) -> Intent | None:
        """What a change did, if that is still known."""
        try:
            return read_change(self._workspace.control, entry.id)
        except HoldfastError as error:
            self._workspace.warn("FILE_SKIPPED", error.message)
            return None


def scope_of(place: Place, path: str) -> str:
    """The scope of a changed file, or nothing for the control plane's own bookkeeping."""
    if place == "control":
        return "local" if path.startswith(f"{LOCAL}/") else ""
    return place


def shown_path(workspace: Workspace, place: Place, path: str) -> str:
    """A changed file's path as results give it."""
    if place == "project":
        return path
    return workspace.shown((workspace.global_root if place == "global" else workspace.control.home) / path)


def versioned_stores(workspace: Workspace) -> Iterator[tuple[Store, Repository]]:
    """Each store whose git history is part of the timeline."""
    home = workspace.global_root
    if workspace.found_repository and workspace.found_repository.root != home:
        yield Store("project", workspace.repository.root, workspace.settings.memory.dir), workspace.repository
    if (home / ".git" / "HEAD").exists():
        yield workspace.global_store(), Repository(home, home / ".git")
