"""Sync of the global store: a three-way merge of its Markdown files with the remote's.

The store's own history never leaves: it may hold settings, forgotten records, or a secret that was edited out.
"""

from pathlib import Path

from holdfast.formats.index_block import block_span, is_index
from holdfast.git.command import names
from holdfast.git.mirror import Mirror
from holdfast.git.objects import blobs
from holdfast.git.own import commit_paths, ensure_repository, own_git
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.paths import inside
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.text import decode
from holdfast.records.folder_indexes import is_generated, keep_indexes
from holdfast.store.changes import Change
from holdfast.store.journal import global_journal
from holdfast.store.locks import WAIT_SECONDS
from holdfast.store.places import files_below, read_file, safe_path
from holdfast.store.sync_state import MergeBase, read_merge_bases, save_merge_bases
from holdfast.sync.plan import Conflict, SyncedFile, SyncPlan, refuse_to_send_secrets
from holdfast.workspace import Workspace

CONFLICTS = ".conflicts/"
_LONGEST_NAME = 240


class GlobalPlan(SyncPlan):
    """Syncs the global store. `folder` keeps the merge base: the files as of the last sync."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        super().__init__(workspace)
        self._root = workspace.global_root
        self._folder = folder
        self._agreed = MergeBase()
        self._outgoing: dict[str, bytes | None] = {}
        self._conflicts: dict[str, Conflict] = {}

    def preview(self) -> None:
        self._leave(dict(self._ours()))

    def begin(self) -> None:
        """Commit what was edited by hand, so that the store's history has it before a merge changes it."""
        if self.workspace.dry_run:
            return
        with global_journal(self._root, self.workspace.warn, WAIT_SECONDS):
            ensure_repository(self._root)
            status = own_git(self._root, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
            edited = [entry[3:] for entry in names(status) if is_shared(entry[3:])]
            for path, data in self._ours().items() if edited else ():
                if path in edited:
                    refuse_to_send_secrets(decode(data), self._root / path)
            if edited:
                commit_paths(self._root, edited, "edit by hand\n", ("human", self.workspace.author))

    def exchange(self, mirror: Mirror, tip: str | None, theirs: dict[str, str]) -> dict[str, bytes | None]:
        for path in theirs:
            if not is_shared(path):
                self.skip(path, "the remote's file is not a Markdown file of a store")
        base = self._base(mirror, tip)
        paths = {path for path in (*theirs, *base) if is_shared(path) and theirs.get(path) != base.get(path)}
        wanted = {path: theirs[path] for path in paths if path in theirs}
        arrived = dict(self.contents(mirror, wanted, DOCUMENT_BYTES))
        with self.workspace.writing("sync") as change:
            ours = self._ours()
            merge = _Merge(mirror, change, ours)
            held = self._merge(merge, paths, base, theirs, arrived)
            merge.update_indexes(self.workspace)
        self.received |= {path: _passed(path, ours.get(path)) for _, path in change.written()}
        self._conflicts |= merge.conflicts
        # A file that could not be taken in keeps its old base, or its absence here would pass for a deletion.
        held |= {path for path in base if path not in ours and self._is_unreadable(path)}
        agreed = {path: blob for path, blob in theirs.items() if is_shared(path) and path not in held}
        self._agreed = MergeBase(tip, agreed | {path: base[path] for path in held if path in base})
        if not self.workspace.dry_run:
            save_merge_bases(self._folder, [self._agreed])
        differing = (path for path in sorted({*ours, *agreed} - held) if merge.blob(path) != theirs.get(path))
        return self._leave({path: ours.get(path) for path in differing})

    def before_push(self, mirror: Mirror, commit: str) -> None:
        """Save the old and the new merge base. After a kill, the remote's history tells which one applies."""
        files = self._agreed.files | {path: mirror.blob_id(data or b"") for path, data in self._outgoing.items()}
        kept = {path: blob for path, blob in files.items() if self._outgoing.get(path, b"") is not None}
        save_merge_bases(self._folder, [MergeBase(commit, kept), self._agreed])

    def conflicts(self) -> list[Conflict]:
        """A conflict is reported, on every machine, until somebody deletes the other version."""
        for name in sorted(files_below(self._root / CONFLICTS)):
            if is_shared(other := CONFLICTS + name):
                self._conflicts[other] = Conflict(f"{name.rsplit('.', 2)[0]}.md", other)
        for conflict in self._conflicts.values():
            advice = "was deleted on one machine and edited on another, and the edit is kept"
            if conflict.other:
                advice = f"has another version, {self._root / conflict.other}: take what you need, then delete that"
            self.workspace.warn("CONFLICT", f"{conflict.path} {advice}")
        return list(self._conflicts.values())

    def _base(self, mirror: Mirror, tip: str | None) -> dict[str, str]:
        """The merge base. It is empty after the remote was rewound or emptied, so that nothing is deleted."""
        return next(
            (each.files for each in read_merge_bases(self._folder) if mirror.descends_from(tip, each.commit)), {}
        )

    def _merge(
        self, merge: "_Merge", paths: set[str], base: dict[str, str], theirs: dict[str, str], arrived: dict[str, bytes]
    ) -> set[str]:
        """Merge the paths that changed on the remote, and return those that were skipped."""
        held = {path for path in paths if path in theirs and path not in arrived}
        for path in sorted(paths - held):
            try:
                if path in arrived:
                    refuse_secrets(decode(arrived[path]), "the remote's file")
                merge.take(path, base.get(path), arrived.get(path))
            except HoldfastError as error:
                self.skip(path, error.message)
                held.add(path)
        return held

    def _ours(self) -> dict[str, bytes]:
        found = {}
        for path in sorted(files_below(self._root)):
            try:
                if is_shared(path) and (data := read_file(self._root / path, DOCUMENT_BYTES)) is not None:
                    found[path] = data
                elif not _is_hidden(path):
                    self.skip(path, "only Markdown files with portable names are shared")
            except HoldfastError as error:
                self.skip(path, error.message)
        return found

    def _is_unreadable(self, path: str) -> bool:
        """Whether a file that `_ours` lacks is still there, as a link or past the limit."""
        try:
            return safe_path(self._root, path).exists()
        except HoldfastError:
            return True

    def _leave(self, changes: dict[str, bytes | None]) -> dict[str, bytes | None]:
        for path, data in changes.items():
            refuse_to_send_secrets(decode(data or b""), self._root / path)
        self.sent = [_passed(path, data) for path, data in changes.items()]
        self._outgoing = changes
        return changes


class _Merge:
    """Brings the remote's changes into the store's files. `ours` follows what is written."""

    def __init__(self, mirror: Mirror, change: Change, ours: dict[str, bytes]) -> None:
        self.conflicts: dict[str, Conflict] = {}
        self._mirror = mirror
        self._change = change
        self._ours = ours
        self._reindex: set[str] = set()

    def blob(self, path: str) -> str | None:
        return self._mirror.blob_id(self._ours[path]) if path in self._ours else None

    def take(self, path: str, base: str | None, theirs: bytes | None) -> None:
        ours = self._ours.get(path)
        if ours == theirs:
            return
        if self.blob(path) == base:
            self._write(path, theirs)
            if theirs is None and is_index(path) and is_generated(ours, path):  # Its folder may not be empty here.
                self._reindex.add(path.rpartition("/")[0])
        elif is_index(path) and is_generated(ours, path) and is_generated(theirs, path):
            self._write(path, ours or theirs)
            self._reindex.add(path.rpartition("/")[0])
        elif ours is None or theirs is None:
            self._write(path, theirs if ours is None else ours)
            self.conflicts[path] = Conflict(path)
        elif (merged := self._merged(path, base, ours, theirs)) is not None:
            self._write(path, merged)
        else:
            # Named by its content, so that a repeated merge makes the same file.
            other = f"{CONFLICTS}{path.removeprefix(CONFLICTS)[:-3]}.{self._mirror.blob_id(theirs)[:8]}.md"
            self._write(other, theirs)
            self.conflicts[other] = Conflict(path, other)

    def update_indexes(self, workspace: Workspace) -> None:
        """Regenerate the folder indexes that the merge has made out of date."""
        if self._reindex:
            touched = self._change.written()
            keep_indexes(workspace, self._change, workspace.global_store(), self._reindex)
            for _, path in {*touched, *self._change.written()}:
                self._follow(path)

    def _merged(self, path: str, base: str | None, ours: bytes, theirs: bytes) -> bytes | None:
        earlier = dict(blobs(self._mirror, [base], DOCUMENT_BYTES)).get(base) if base else None
        if is_index(path):
            self._reindex.add(path.rpartition("/")[0])
            if earlier is None and is_generated(theirs, path):
                return ours
            if earlier is None and is_generated(ours, path):
                return theirs
            earlier, theirs = earlier and _with_block_of(ours, earlier), _with_block_of(ours, theirs)
        if ours == theirs:
            return ours
        return None if earlier is None else self._mirror.merged(earlier, ours, theirs)

    def _write(self, path: str, data: bytes | None) -> None:
        if data == self._ours.get(path):
            return
        file = self._change.path("global", path)
        if file.is_dir() or any(folder.is_file() for folder in file.parents):
            raise HoldfastError("CONFLICT", "a file here has the name of a folder there, or the reverse", "rename one.")
        self._change.write("global", path, data, based_on=self._ours.get(path))
        self._follow(path)

    def _follow(self, path: str) -> None:
        if (data := self._change.read("global", path)) is None:
            self._ours.pop(path, None)
        else:
            self._ours[path] = data


def _with_block_of(ours: bytes, other: bytes) -> bytes:
    """An index with our generated block in place of its own, so that only authored text can conflict."""
    mine, text = (data.decode("utf-8", "surrogateescape") for data in (ours, other))
    if not (source := block_span(mine)) or not (target := block_span(text)):
        return other
    return (text[: target[0]] + mine[source[0] : source[1]] + text[target[1] :]).encode("utf-8", "surrogateescape")


def is_shared(path: str) -> bool:
    """Whether a path belongs to a store. Hidden ones do not: `.holdfast/` has this machine's settings."""
    try:
        is_plain = path.isprintable() and inside(path) == path
    except HoldfastError:
        return False
    fits = all(len(name.encode("utf-8", "replace")) <= _LONGEST_NAME for name in path.split("/")) and len(path) < 1000
    return is_plain and fits and path.lower().endswith(".md") and not _is_hidden(path.removeprefix(CONFLICTS))


def _is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def _passed(path: str, data: bytes | None) -> SyncedFile:
    return SyncedFile(path, "deletion" if data is None else "file")
