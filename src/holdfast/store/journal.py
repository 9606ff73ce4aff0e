"""What makes a change all or nothing, and lets it be undone.

The whole change is first saved as `intent.json`. Then its files are written, a line is added to `log.jsonl`,
and the intent becomes `changes/<id>.json`. Whoever finds an intent finishes it. The global store gets a copy of its
own part, because the next command may run in another repository.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated

from holdfast.formats.payload import check_format
from holdfast.git.command import GitError
from holdfast.model.errors import HoldfastError, Warn, io_error
from holdfast.model.shape import Shape, Verbatim
from holdfast.model.validation import parse
from holdfast.store import durable
from holdfast.store.control import LOCK, Control
from holdfast.store.locks import WAIT_SECONDS, locked
from holdfast.store.places import Place, read_file, safe_path

INTENT = "intent.json"
LOG = "log.jsonl"
CHANGES = "changes"
FORMAT = 1
KEPT_CHANGES = 1000


class Entry(Shape):
    """A line of the log. It holds ids and no record's text, so that `forget` need not rewrite it."""

    id: str
    at: str
    action: str
    actor: str
    author: str
    branch: str | None = None
    ids: list[str] = []
    undoes: str | None = None


class Edit(Shape):
    """One file's content before and after a change. `None` is no file."""

    place: Place
    path: Annotated[str, Verbatim]
    before: Annotated[str | None, Verbatim]
    after: Annotated[str | None, Verbatim]


class Intent(Shape):
    """A whole change. `keep` is false for one that must leave no copy of what it removed."""

    entry: Entry
    edits: list[Edit]
    worktree: Annotated[str | None, Verbatim] = None
    keep: bool = True


def as_text(data: bytes | None) -> str | None:
    """Any bytes as text that JSON carries and `as_bytes` gives back exactly."""
    return None if data is None else data.decode("utf-8", "surrogateescape")


def as_bytes(text: str | None) -> bytes | None:
    """The bytes that `as_text` was given."""
    return None if text is None else text.encode("utf-8", "surrogateescape")


class Journal:
    """Applies changes for whoever holds the lock of `folder`. `roots` says where each place is."""

    def __init__(self, folder: Path, roots: Mapping[Place, Path], warn: Warn) -> None:
        self._folder = folder
        self._roots = roots
        self._warn = warn

    def apply(self, intent: Intent) -> None:
        """Make the change, or leave everything as it was."""
        with ExitStack() as held:
            shared = self._enter_global(intent, held)
            targets = [(safe_path(self._roots[edit.place], edit.path), edit) for edit in intent.edits]
            for path, edit in targets:
                if read_file(path) != as_bytes(edit.before):
                    raise conflict(edit.path)
            intents: list[tuple[Path, bytes]] = [(self._folder / INTENT, _encoded(intent))]
            if shared:
                part = Intent(intent.entry, [edit for edit in intent.edits if edit.place == "global"], keep=False)
                intents.append((shared / INTENT, _encoded(part)))
            try:
                for path, data in intents:
                    durable.write(path, data)
                durable.write_all((path, as_bytes(edit.after)) for path, edit in targets)
            except OSError as error:
                self._roll_back(targets, [path for path, _ in intents], error)
                raise
            with suppress(OSError):  # The change is made. The next command can finish the bookkeeping.
                durable.append_line(self._folder / LOG, _encoded(intent.entry))
                self._finish(intent, shared)

    def recover(self, *, own_worktree_only: bool = False) -> None:
        """Finish the change that a killed process began, if there is one."""
        durable.remove_leftovers(self._folder)
        data = read_file(self._folder / INTENT)
        if data is None:
            return
        try:
            intent = _decoded(data, INTENT)
        except HoldfastError as error:
            if error.code == "FORMAT_UNSUPPORTED":
                raise
            durable.move(self._folder / INTENT, self._folder / "intent.damaged")
            self._warn("FILE_SKIPPED", f"{self._folder / 'intent.damaged'} is an unfinished change that is unreadable")
            return
        roots = dict(self._roots)
        if intent.worktree and not own_worktree_only:
            roots["project"] = Path(intent.worktree)
        with ExitStack() as held:
            shared = self._enter_global(intent, held)
            if shared and _is_logged(shared, intent.entry):
                # The global store has finished its part, and what became of those files since must stand.
                del roots["global"]
            durable.write_all(list(self._unfinished(intent, roots)))
            if not _is_logged(self._folder, intent.entry):
                durable.append_line(self._folder / LOG, _encoded(intent.entry))
            self._finish(intent, shared)

    def _unfinished(self, intent: Intent, roots: Mapping[Place, Path]) -> Iterator[tuple[Path, bytes | None]]:
        swept = set()
        for edit in intent.edits:
            root = roots.get(edit.place)
            if root is None or not root.is_dir():
                continue
            try:
                path = safe_path(root, edit.path)
            except HoldfastError as error:
                self._warn("FILE_SKIPPED", error.message)
                continue
            if path.parent not in swept:
                swept.add(path.parent)
                durable.remove_leftovers(path.parent)
            present = as_text(read_file(path))
            if present == edit.before:
                yield path, as_bytes(edit.after)
            elif present != edit.after:
                self._warn("CONFLICT", f"{edit.path} was edited after an interrupted change, and is left as it is")

    def _roll_back(self, targets: list[tuple[Path, Edit]], intents: list[Path], cause: OSError) -> None:
        try:
            written = [(path, edit) for path, edit in reversed(targets) if read_file(path) == as_bytes(edit.after)]
            durable.write_all((path, as_bytes(edit.before)) for path, edit in written)
            durable.write_all((path, None) for path in reversed(intents))
        except OSError:
            if has_intent(self._folder):
                hint = "do not repeat the command: the change is saved, and the next one that can write completes it."
                raise HoldfastError("IO_ERROR", io_error(cause).message, hint) from None

    def _finish(self, intent: Intent, shared: Path | None) -> None:
        if "global" in self._roots and (paths := [edit.path for edit in intent.edits if edit.place == "global"]):
            self._commit_global(intent.entry, paths)
        if shared:
            durable.write(shared / INTENT, None)
        if intent.keep:
            durable.move(self._folder / INTENT, safe_path(self._folder, f"{CHANGES}/{intent.entry.id}.json"))
            _drop_oldest(self._folder / CHANGES)
        else:
            durable.write(self._folder / INTENT, None)

    def _commit_global(self, entry: Entry, paths: list[str]) -> None:
        from holdfast.git.own import commit_paths

        message = f"{' '.join([entry.action, *entry.ids[:5]])}\n\nHoldfast-Change: {entry.id}\n"
        try:
            commit_paths(self._roots["global"], paths, message, (entry.actor, entry.author))
        except GitError as error:
            self._warn("GLOBAL_NOT_COMMITTED", f"saved in the global store, but {error.message}")

    def _enter_global(self, intent: Intent, held: ExitStack) -> Path | None:
        """If the change touches the global store, lock and recover it, and return its journal's folder if separate."""
        if "global" not in self._roots or not any(edit.place == "global" for edit in intent.edits):
            return None
        folder = global_folder(self._roots["global"])
        if folder == self._folder:
            return None
        held.enter_context(global_journal(self._roots["global"], self._warn, WAIT_SECONDS))
        return folder


def global_folder(global_root: Path) -> Path:
    """The folder of the global store's own lock and journal."""
    return Control(global_root / ".git", None).home


@contextmanager
def global_journal(global_root: Path, warn: Warn, wait: float) -> Iterator[None]:
    """Lock the global store, and finish any change to it that was interrupted, in whatever repository."""
    folder = global_folder(global_root)
    with locked(folder / LOCK, wait):
        Journal(folder, {"control": folder, "global": global_root}, warn).recover()
        yield


def conflict(path: str) -> HoldfastError:
    """The error for an edit that was based on an older version of a file."""
    return HoldfastError("CONFLICT", f"{path} changed since it was read", "look at it again, then redo your change.")


def read_log(control: Control) -> list[Entry]:
    """Every change, oldest first."""
    logs = [control.home / LOG, control.path(LOG)]
    found = {entry.id: entry for log in dict.fromkeys(logs) for entry in _entries(read_file(log) or b"")}
    return list(found.values())


def read_change(control: Control, change_id: str) -> Intent | None:
    """What a logged change did, if its copy is still kept."""
    data = control.read(f"{CHANGES}/{change_id}.json")
    return None if data is None else _decoded(data, f"change {change_id}")


def _drop_oldest(changes: Path) -> None:
    """Keep the latest saved changes. The others go a batch at a time, so most writes only list the folder."""
    with suppress(OSError):
        if len(names := os.listdir(changes)) > KEPT_CHANGES + KEPT_CHANGES // 10:
            oldest_first = sorted((changes / name for name in names), key=lambda path: path.stat().st_mtime_ns)
            durable.write_all((path, None) for path in oldest_first[:-KEPT_CHANGES])


def _is_logged(folder: Path, entry: Entry) -> bool:
    lines = [line for line in (read_file(folder / LOG) or b"").splitlines() if entry.id.encode() in line]
    return any(logged.id == entry.id for logged in _entries(b"\n".join(lines)))


def _entries(log: bytes) -> Iterator[Entry]:
    for line in log.splitlines():
        with suppress(ValueError, RecursionError, HoldfastError):  # A line that a crash cut short.
            yield parse(Entry, check_format(json.loads(line), LOG, FORMAT))


def _encoded(value: Shape) -> bytes:
    return json.dumps({"format": FORMAT} | value.to_json(), separators=(",", ":")).encode()


def _decoded(data: bytes, what: str) -> Intent:
    try:
        return parse(Intent, check_format(json.loads(data), what, FORMAT))
    except (ValueError, RecursionError):
        raise HoldfastError("INVALID_INPUT", f"{what} is damaged", "it cannot be undone.") from None


def has_intent(folder: Path) -> bool:
    """Whether a change is under way in a folder, or was interrupted."""
    return os.path.exists(folder / INTENT)
