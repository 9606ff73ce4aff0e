"""Where an export may be written, and writing it without overwriting anything else."""

import os
from contextlib import suppress
from pathlib import Path

from holdfast.formats.payload import load_json
from holdfast.interop.archive import is_archive
from holdfast.interop.user_paths import is_in_memory, real_path
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES
from holdfast.store import durable
from holdfast.store.places import is_link, read_file
from holdfast.workspace import Workspace


def destination(workspace: Workspace, given: str, *, archive: bool, force: bool) -> Path:
    """The real path of the archive's file or of the folder, if an export may write there."""
    if given == "-":
        raise HoldfastError("INVALID_INPUT", "an export is not written to stdout", "name a file or a folder.")
    path = real_path(workspace, given)
    if is_in_memory(workspace, path) or ".git" in (part.lower() for part in path.parts):
        raise HoldfastError("NOT_PERMITTED", f"{path} is inside a store or .git", "export to some other place.")
    if archive and (path.is_dir() or given.endswith(("/", os.sep))):
        hint = "name a file, such as memory.json; or add --to agent-memory."
        raise HoldfastError("INVALID_INPUT", f"{path} is a folder, and an archive is a file", hint)
    if not os.path.lexists(path):
        return path
    if not archive:
        if not path.is_dir():
            raise _not_empty(path)
    elif not _holds_archive(path):
        raise HoldfastError("CONFLICT", f"{path} exists, and is not an archive", "name another file.")
    elif not force:
        raise HoldfastError("CONFLICT", f"{path} exists", "add --force to replace that archive.")
    return path


def check_folder(path: Path, files: dict[Path, bytes]) -> None:
    """Refuse a folder that holds anything but a part of this same export, as an interrupted one leaves."""
    folders = {folder for file in files for folder in file.parents}
    waiting, present = [path] if path.is_dir() else [], 0
    while waiting:
        # Hidden entries may stay, so that it can be a repository that is waiting for its first files.
        for entry in (each for each in waiting.pop().iterdir() if not each.name.startswith(".")):
            if entry in folders and entry.is_dir() and not is_link(entry):
                waiting.append(entry)
            elif entry in files and not is_link(entry) and read_file(entry, BATCH_BYTES) == files[entry]:
                present += 1
            else:
                raise _not_empty(path)
    if files and present == len(files):
        raise _not_empty(path)


def write_files(files: dict[Path, bytes]) -> None:
    """Write the export durably."""
    if len(files) == 1:  # An archive's folder is not ours alone, and another export may be under way in it.
        return durable.write(*next(iter(files.items())))
    for folder in {file.parent for file in files}:
        durable.remove_leftovers(folder)
    return durable.write_all(files.items())


def _not_empty(path: Path) -> HoldfastError:
    return HoldfastError("CONFLICT", f"{path} is not an empty folder", "name one that is new or empty.")


def _holds_archive(path: Path) -> bool:
    with suppress(HoldfastError):
        return is_archive(load_json(read_file(path, BATCH_BYTES) or b"", "it", BATCH_BYTES))
    return False
