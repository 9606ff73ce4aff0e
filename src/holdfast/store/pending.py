"""Writes that wait in the worktree because `.git` is read-only, and moving them into `.git` later."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from holdfast.model.errors import HoldfastError, Warn
from holdfast.store import durable
from holdfast.store.control import LOCK, PENDING, Control, tracked_pending, untracked_pending
from holdfast.store.journal import INTENT, LOG, Journal
from holdfast.store.locks import locked
from holdfast.store.places import read_file, safe_path

_IGNORE = ".gitignore"
# Derived state is rebuilt at home. A saved change could tell `undo` to write outside the sandbox that saved it.
_LEFT_BEHIND = ("working/", "changes/")


@contextmanager
def pending_journal(worktree: Path, warn: Warn, wait: float) -> Iterator[Journal]:
    """Lock a worktree's pending folder, finish any interrupted change, and give its journal."""
    tracked = tracked_pending(worktree)
    if tracked is None or tracked & {LOCK, INTENT, LOG}:
        message = f".git cannot be written, and the repository itself supplies {PENDING}"
        raise HoldfastError("READ_ONLY", message, f"remove {PENDING} from git, or let this command write to .git.")
    folder = worktree / PENDING
    with locked(folder / LOCK, wait):
        if not os.path.lexists(folder / _IGNORE):
            durable.write(folder / _IGNORE, b"*\n")
        safe_path(folder, LOG)
        journal = Journal(folder, {"project": worktree, "control": folder}, warn)
        journal.recover(own_worktree_only=True)
        yield journal


def move_home(control: Control, worktree: Path, warn: Warn, wait: float) -> None:
    """Move a worktree's pending files into the control plane, whose lock the caller holds."""
    if not untracked_pending(worktree):
        return
    folder = worktree / PENDING
    with pending_journal(worktree, warn, wait):
        waiting = untracked_pending(worktree)
        kept = [name for name in waiting if "/" in name and not name.startswith(_LEFT_BEHIND)]
        for name in kept:
            _move_file(control, name, read_file(folder / name), warn)
        logged = set((read_file(control.home / LOG) or b"").splitlines())
        if lines := [line for line in (read_file(folder / LOG) or b"").splitlines() if line not in logged]:
            durable.append_line(control.home / LOG, b"\n".join(lines))
        for name in waiting:
            if name not in (_IGNORE, LOCK):
                (folder / name).unlink(missing_ok=True)
        _remove_if_empty(Path(inner) for inner, _, _ in os.walk(folder, topdown=False))
        # The lock goes last, because the next writer may begin the moment that it is gone.
        for name in (name for name in (_IGNORE, LOCK) if name in waiting):
            with suppress(PermissionError):  # Windows cannot delete the lock while it is open.
                (folder / name).unlink(missing_ok=True)
    _remove_if_empty([folder, folder.parent])


def _move_file(control: Control, name: str, data: bytes | None, warn: Warn) -> None:
    if data is None or durable.is_temporary(name.rpartition("/")[2]):
        return
    present = read_file(control.home / name)
    if present is None:
        durable.write(control.home / name, data)
    elif present != data:
        aside = control.home / "conflicts" / name
        durable.write(aside, data)
        warn("CONFLICT", f"a pending {name} differs from the saved one, and is kept as {aside}")


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            os.rmdir(folder)
