"""A change: files that are written together under one lock, or not at all."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from holdfast.model.errors import HoldfastError, Warn, io_error
from holdfast.store.checkout import Checkout
from holdfast.store.control import LOCK, PENDING, Control
from holdfast.store.journal import (
    Edit,
    Entry,
    Intent,
    Journal,
    as_text,
    conflict,
    global_folder,
    global_journal,
    has_intent,
)
from holdfast.store.locks import WAIT_SECONDS, LockBusyError, is_read_only, locked, locked_for_reading
from holdfast.store.pending import move_home, pending_journal
from holdfast.store.places import Place, read_file, safe_path


class Change:
    """Collects writes. They reach the disk, in the order given, when the `with` block ends without an error."""

    def __init__(self, entry: Entry, control: Control, roots: Mapping[Place, Path], *, dry_run: bool) -> None:
        self.entry = entry
        self.dry_run = dry_run
        self.undoable = True
        self._control = control
        self._roots = roots
        self._checkout = Checkout(control.repository) if control.repository else None
        self._before: dict[tuple[Place, str], bytes | None] = {}
        self._after: dict[tuple[Place, str], bytes | None] = {}
        self._ids: dict[str, None] = {}
        self._replaced: list[bytes] = []
        self._afterwards: list[Callable[[], object]] = []

    @property
    def pending(self) -> bool:
        """Whether control-plane files go to the worktree's pending folder."""
        return self._roots["control"] != self._control.home

    def path(self, place: Place, relative: str) -> Path:
        """Where a file is written."""
        if place == "project" and place not in self._roots:
            raise not_a_repository()
        if place not in self._roots:
            raise _read_only("the global store")
        return safe_path(self._roots[place], relative)

    def read(self, place: Place, relative: str) -> bytes | None:
        """A file's bytes, including what this change has staged, or `None`."""
        key = (place, relative)
        if key in self._after:
            return self._after[key]
        if key not in self._before:
            path = self.path(place, relative)
            self._before[key] = self._control.read(relative) if place == "control" else read_file(path)
            if self._before[key] is None and place == "project" and self._checkout:
                self._before[key] = self._checkout.read_left_out(relative)
        return self._before[key]

    def write(self, place: Place, relative: str, data: bytes | None, *, based_on: bytes | None) -> None:
        """Write a file, or delete it for `None`. `based_on` is what the caller last saw there: `None` for no file."""
        if place == "project" and self._checkout and data != based_on:
            self._checkout.refuse_absent(relative)
        if self.read(place, relative) != based_on:
            raise conflict(relative)
        if place == "control" and self.pending and based_on is not None and self._is_home(relative):
            raise _read_only(".git")
        self._after[place, relative] = data

    def about(self, *ids: str) -> None:
        """Name the records or sessions that the log should list for this change."""
        self._ids.update(dict.fromkeys(ids))

    def replaces(self, text: bytes) -> None:
        """Name a text that this change replaces without rewriting its file, as an edit of a candidate does."""
        self._replaced.append(text)

    def secrets(self) -> tuple[set[str], set[str]]:
        """The secrets in the text that this change replaces, and those of them that it takes out."""
        pages = [key for key in self.written() if key[1].lower().endswith(".md")]
        if not (before := [*self._replaced, *filter(None, map(self._before.get, pages))]):
            return set(), set()
        from holdfast.store.removed_secrets import secrets_in

        found = secrets_in(before)
        return found, found and found - secrets_in(filter(None, map(self._after.get, pages)))

    def afterwards(self, step: Callable[[], object]) -> None:
        """Run a step once the files are written, still under the lock. It is for derived state, and may fail."""
        self._afterwards.append(step)

    def written(self) -> list[tuple[Place, str]]:
        """The files that this change alters so far."""
        return [key for key, data in self._after.items() if data != self._before[key]]

    def commit(self, journal: Journal) -> None:
        """Write everything. `writing` calls this."""
        edits = [Edit(*key, as_text(self._before[key]), as_text(self._after[key])) for key in self.written()]
        if edits:
            worktree = self._roots.get("project")
            entry = self.entry.replace(ids=list(self._ids))
            try:
                journal.apply(Intent(entry, edits, str(worktree) if worktree else None, self.undoable))
            except OSError as error:
                raise (_read_only(str(error.filename)) if is_read_only(error) else error) from None
            self._control.refresh()
        for step in self._afterwards:
            with suppress(OSError):
                step()

    def warn_of_new_files(self, warn: Warn) -> None:
        """Say so when git would pass over the files that this change made in the project."""
        if self._checkout:
            made = [path for place, path in self.written() if place == "project" and self._before[place, path] is None]
            self._checkout.warn_of_new_files(made, warn)

    def _is_home(self, relative: str) -> bool:
        return (
            self._control.path(relative) == self._control.home / relative and (self._control.home / relative).exists()
        )


@contextmanager
def writing(control: Control, global_root: Path, entry: Entry, warn: Warn, *, dry_run: bool) -> Iterator[Change]:
    """Lock the control plane, and commit the change that the block collects."""
    roots = _roots(control, global_root)
    if dry_run:
        yield Change(entry, control, roots, dry_run=True)
        return
    with ExitStack() as held:
        try:
            journal = held.enter_context(_home_journal(control, roots, warn, WAIT_SECONDS))
        except OSError as error:
            if not is_read_only(error):
                raise
            journal = _fall_back(held, roots, warn)
            control.refresh()
        change = Change(entry, control, roots, dry_run=False)
        yield change
        secrets, removed = change.secrets()
        change.undoable = change.undoable and not secrets  # `undo` would refuse to write a secret back.
        change.commit(journal)
        if removed:
            from holdfast.store.removed_secrets import clear_away

            clear_away(removed, [control.home, global_folder(global_root)], warn)
        change.warn_of_new_files(warn)
        if change.pending and any(place == "control" for place, _ in change.written()):
            warn("PENDING_SAVE", f".git is read-only here, so this waits in {PENDING}/ until a command can move it")


def settle(control: Control, global_root: Path, warn: Warn, wait: float) -> None:
    """Before a read, try to finish an interrupted change and to move pending files into `.git`."""
    waiting = control.pending_worktrees()
    if waiting or has_intent(control.home):
        _settle_home(control, waiting, global_root, warn, wait)
    if has_intent(global_folder(global_root)) and global_folder(global_root) != control.home:
        with suppress(OSError, LockBusyError), global_journal(global_root, warn, wait):
            pass


def _settle_home(control: Control, waiting: list[Path], global_root: Path, warn: Warn, wait: float) -> None:
    try:
        with _home_journal(control, _roots(control, global_root), warn, wait):
            return
    except LockBusyError:
        return
    except OSError as error:
        # A writer outside the sandbox may be at work this moment, and that needs no warning.
        with (
            suppress(OSError, LockBusyError),
            locked_for_reading(control.home / LOCK, wait if has_intent(control.home) else 0),
        ):
            if has_intent(control.home):
                cause = io_error(error).message
                warn("CHANGE_UNFINISHED", f"a change may show only in part until it can be completed: {cause}")
        for worktree in filter(lambda root: has_intent(root / PENDING), waiting):
            with suppress(OSError, HoldfastError), pending_journal(worktree, warn, wait):
                control.refresh()


def not_a_repository() -> HoldfastError:
    """The error for work that needs a project."""
    hint = "run it inside one, or name one with --cwd. Only the global store works elsewhere."
    return HoldfastError("NOT_A_REPOSITORY", "this folder is not in a git repository", hint)


def _roots(control: Control, global_root: Path) -> dict[Place, Path]:
    roots: dict[Place, Path] = {"control": control.home, "global": global_root}
    if control.repository:
        roots["project"] = control.repository.root
    return roots


@contextmanager
def _home_journal(control: Control, roots: Mapping[Place, Path], warn: Warn, wait: float) -> Iterator[Journal]:
    with locked(control.home / LOCK, wait):
        # A lock file that exists can be writable in a folder that is not.
        _prove_writable(control.home)
        journal = Journal(control.home, roots, warn)
        journal.recover()
        for worktree in control.pending_worktrees():
            # Files that cannot move yet are still read where they are.
            with suppress(OSError, HoldfastError):
                move_home(control, worktree, warn, min(wait, 2.0))
        control.refresh()
        yield journal


def _prove_writable(folder: Path) -> None:
    probe = folder / ".holdfast-probe.tmp"
    probe.touch()
    probe.unlink()


def _fall_back(held: ExitStack, roots: dict[Place, Path], warn: Warn) -> Journal:
    if "project" not in roots:
        raise _read_only("the global store")
    try:
        journal = held.enter_context(pending_journal(roots["project"], warn, WAIT_SECONDS))
    except OSError as error:
        raise (_read_only(".git and the worktree") if is_read_only(error) else error) from None
    roots["control"] = roots["project"] / PENDING
    del roots["global"]
    return journal


def _read_only(what: str) -> HoldfastError:
    hint = "run the command where that can be written, such as outside the sandbox. Nothing was changed."
    return HoldfastError("READ_ONLY", f"{what} cannot be written", hint)
