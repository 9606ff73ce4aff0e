"""Files that the project has and this worktree lacks: those outside a sparse checkout, or in an absent submodule.

What a sparse checkout leaves out is copied from git into the cache, so that it is read as any other file is. It is
never written: git would not show a deletion, and would not add an edit.
"""

import json
import os
import time
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from holdfast.git.code import gitlinks, ignored_paths, sparse_blobs
from holdfast.git.objects import blobs
from holdfast.git.repository import Repository, discover
from holdfast.model.errors import HoldfastError, Warn, as_holdfast_error
from holdfast.model.limits import BATCH_BYTES
from holdfast.model.records import FOLDERS
from holdfast.model.text import counted
from holdfast.store import durable
from holdfast.store.locks import locked
from holdfast.store.places import files_below, read_file, safe_path
from holdfast.store.stamps import exact_stamp

_BATCH = 200
_WAIT_SECONDS = 30


class Copies(NamedTuple):
    """`base` has the copies at their paths in the repository, if there are any. `fault` says why some are missing."""

    base: Path | None = None
    fault: HoldfastError | None = None


def sparse_copies(repository: Repository, what: Literal["settings", "store"], within: str) -> Copies:
    """Copies of a file, or of a folder's files, as far as a sparse checkout leaves them out."""
    base = repository.git_dir / "holdfast" / "cache" / "sparse" / what
    try:
        copied, missing = _refreshed(repository, base, within)
    except (HoldfastError, OSError) as error:
        cause = as_holdfast_error(error)
        message = f"{within} is outside this sparse checkout, and cannot be copied from git: {cause.message}"
        return Copies(None, HoldfastError("STORE_UNAVAILABLE", message, _widen(within)))
    lacking = f"{counted(missing, 'file')} of {within}" if what == "store" else within
    message = f"this sparse checkout leaves out {lacking}, which this partial clone has not fetched"
    fault = HoldfastError("STORE_UNAVAILABLE", message, _widen(within)) if missing else None
    return Copies(base if copied else None, fault)


def _refreshed(repository: Repository, base: Path, within: str) -> tuple[int, int]:
    """How many files are copied, and how many are missing. Git runs only when its index has changed, or some are."""
    index, manifest = repository.git_dir / "index", base.with_suffix(".json")
    if not index.exists():
        return 0, 0
    version = [within, exact_stamp(os.fspath(index), os.stat(index), time.time_ns())]
    saved_version, known = _load(manifest)
    if saved_version == version and (not known or base.is_dir()):
        return len(known), 0
    wanted = sparse_blobs(repository, within)
    if wanted == known and (not known or base.is_dir()):
        with suppress(OSError):  # In a sandbox the cache is read-only, which only costs time.
            durable.write(manifest, json.dumps([version, known]).encode())
        return len(known), 0
    with locked(base.with_suffix(".lock"), _WAIT_SECONDS):
        known = _load(manifest)[1]
        durable.write(manifest, None)
        copied = _copy(repository, base, wanted, known)
        durable.write(manifest, json.dumps([version if copied == wanted else None, copied]).encode())
    return len(copied), len(wanted) - len(copied)


def _load(manifest: Path) -> tuple[object, dict[str, str]]:
    try:
        version, known = json.loads(manifest.read_bytes())
        return version, dict(known)
    except (OSError, ValueError, TypeError):
        return None, {}


def _copy(repository: Repository, base: Path, wanted: dict[str, str], known: dict[str, str]) -> dict[str, str]:
    """Make the folder hold the wanted files and no others, a batch at a time. Return those that it now has."""
    present = files_below(base)
    copied = {path: known[path] for path in present if path in known and known[path] == wanted.get(path)}
    paths_of: dict[str, list[str]] = {}
    for path in wanted.keys() - copied.keys():
        paths_of.setdefault(wanted[path], []).append(path)
    found = ((path, data) for blob, data in blobs(repository, paths_of, BATCH_BYTES) for path in paths_of[blob])
    while batch := dict(islice(found, _BATCH)):
        files = ((safe_path(base, path), data) for path, data in batch.items())
        durable.write_all([(file, data) for file, data in files if read_file(file) != data])
        copied |= {path: wanted[path] for path in batch}
    durable.write_all((base / path, None) for path in present if path not in copied)
    return copied


def absent_module(repository: Repository, path: str) -> HoldfastError | None:
    """The error for a file or folder that is in a submodule which is not checked out, or holds one."""
    absent = [each for each in repository.modules_around(path) if not os.path.lexists(repository.root / each / ".git")]
    return absent_gitlink(repository, path) if absent else None


def absent_gitlink(repository: Repository, path: str) -> HoldfastError | None:
    """As `absent_module`, but git is always asked, which finds a submodule that no `.gitmodules` on the disk lists."""
    for module in gitlinks(repository, path.partition("/")[0]):
        is_around = f"{path}/".startswith(module + "/") or module.startswith(path + "/")
        if is_around and not os.path.lexists(repository.root / module / ".git"):
            message = f"{module} is a submodule that is not checked out, so the records in it are out of reach"
            return HoldfastError("STORE_UNAVAILABLE", message, f"run `git submodule update --init {module}`.")
    return None


class Checkout:
    """What a change must know of the worktree that it writes to."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def _left_out(self) -> dict[str, str]:
        return sparse_blobs(self._repository)

    def read_left_out(self, path: str) -> bytes | None:
        """A file that is not on the disk, if a sparse checkout is the reason."""
        blob = self._left_out.get(path)
        return dict(blobs(self._repository, [blob], BATCH_BYTES)).get(blob) if blob else None

    def refuse_absent(self, path: str) -> None:
        """Raise for a file that is not checked out."""
        if error := absent_module(self._repository, path):
            raise error
        if path in self._left_out and not os.path.lexists(self._repository.root / path):
            message = f"{path} is outside this sparse checkout, so it cannot be changed"
            raise HoldfastError("READ_ONLY", message, _widen(path))

    def warn_of_new_files(self, paths: list[str], warn: Warn) -> None:
        """Say so when `git add` would pass over files that were just made."""
        root = self._repository.root
        holder = discover((root / paths[0]).parent) if paths else None
        if holder is None or holder.root != root:  # A repository inside this one has rules of its own.
            return
        with suppress(HoldfastError):
            if ignored := ignored_paths(self._repository, paths):
                warn("STORE_IGNORED", _ignored_text(os.path.dirname(ignored[0])))
            folders = {os.path.dirname(path) for path in paths}
            if outside := min(folders.intersection(map(os.path.dirname, self._left_out)), default=None):
                warn("SPARSE_CHECKOUT", f"{outside} is outside this sparse checkout, so use `git add --sparse`")


def warn_if_ignored(repository: Repository, folder: str, warn: Warn) -> None:
    """Warn when git would ignore a new record in the store at a folder."""
    if ignored_paths(repository, [f"{folder}/{kind}/new.md" for kind in FOLDERS.values()]):
        warn("STORE_IGNORED", _ignored_text(folder))


def _ignored_text(folder: str) -> str:
    return f"git ignores new files in {folder}, so they reach no teammate; `git check-ignore -v` shows the rule"


def _widen(path: str) -> str:
    folder = os.path.dirname(path) if path.endswith((".md", ".toml")) else path
    return f"run `git sparse-checkout add {folder}`."
