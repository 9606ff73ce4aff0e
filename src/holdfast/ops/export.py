"""Write this memory out: as an archive that `import` restores, or as an Agent Memory folder for another tool.

An archive holds the records, core memory, sessions and inbox of every scope. A folder holds what an agent is served:
core memory and the active records.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from holdfast.formats.payload import load_json
from holdfast.interop.agent_memory_export import write_folder
from holdfast.interop.archive import is_archive, write_archive
from holdfast.interop.export_contents import Gathering
from holdfast.interop.import_batch import Skipped
from holdfast.interop.report import skipped_lines
from holdfast.interop.source import MOST_ITEMS
from holdfast.interop.user_paths import is_in_memory, real_path
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES, size_text
from holdfast.model.records import Scope
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.store import durable
from holdfast.store.places import is_link, read_file
from holdfast.workspace import Workspace

Target = Literal["archive", "agent-memory"]


class Export(WriteRequest):
    path: Annotated[str, Positional("PATH"), Doc("The archive's file, or a folder that is new or empty.")]
    to: Annotated[Target, Doc("The format.")] = "archive"
    scopes: Annotated[
        list[Scope], Doc("A scope to export. By default all for an archive, and project for a folder.")
    ] = []
    force: Annotated[bool, Doc("Replace an earlier archive. Nothing else is ever overwritten.")] = False


class Exported(Result):
    path: str
    to: Target
    scopes: list[str]
    record_count: int
    file_count: Annotated[int, Doc("Markdown files: records, core files and indexes.")]
    session_count: int
    inbox_count: Annotated[int, Doc("Proposals that wait or were rejected.")]
    skipped: Annotated[list[Skipped], Doc("What was not carried over, and why.")]
    dry_run: bool

    def text(self) -> str:
        others = {"session": self.session_count, "proposal": self.inbox_count}
        amounts = [f"{counted(self.record_count, 'record')} in {counted(self.file_count, 'file')}"]
        amounts += [counted(number, noun) for noun, number in others.items() if number]
        verb = "Would export" if self.dry_run else "Exported"
        opening = f"{verb} {', '.join(amounts)} to {self.path} ({self.to}: {', '.join(self.scopes)})."
        return "\n".join([opening, *skipped_lines(self.skipped)])


@operation(effect=Effect.WRITE, example="holdfast export ../memory.json")
def export(workspace: Workspace, request: Export) -> Exported:
    path, scopes = _destination(workspace, request), _scopes(workspace, request)
    gathering = Gathering(workspace, scopes, for_agents=workspace.actor.is_agent or request.to != "archive")
    if request.to == "archive":
        holdings = gathering.holdings()
        counts = len(holdings.files), len(holdings.sessions), len(holdings.inbox)
        files = {path: write_archive(holdings)}
        if len(files[path]) > BATCH_BYTES or sum(counts) > MOST_ITEMS:
            message = f"the archive would be past what import reads: {size_text(BATCH_BYTES)} or {MOST_ITEMS:,} items"
            raise HoldfastError("LIMIT_EXCEEDED", message, "export one --scope at a time, or copy the store's folder.")
    else:
        texts = write_folder(gathering.notes(), gathering.omissions)
        counts = len(texts), 0, 0
        files = {path / name: text.encode("utf-8", "replace") for name, text in texts.items()}
        _check_folder(path, files)
    if not workspace.dry_run:
        _write(files)
    skipped = gathering.omissions.listed()
    if any(each.code == "SECRET_DETECTED" for each in skipped):
        workspace.warn("SECRET_DETECTED", "what looks like a secret is left out of the export, but is still here")
    if gathering.has_private:
        workspace.warn("PRIVATE_CONTENT", "it holds local, global or people-only memory, so do not commit or share it")
    return Exported(workspace.shown(path), request.to, scopes, gathering.records, *counts, skipped, workspace.dry_run)


def _scopes(workspace: Workspace, request: Export) -> list[str]:
    if request.scopes:
        return [scope for scope in ("project", "global", "local") if scope in request.scopes]
    if workspace.found_repository is None or workspace.repository.root == workspace.global_root:
        return ["global"]
    return ["project", "global", "local"] if request.to == "archive" else ["project"]


def _destination(workspace: Workspace, request: Export) -> Path:
    if request.path == "-":
        raise HoldfastError("INVALID_INPUT", "an export is not written to stdout", "name a file or a folder.")
    path = real_path(workspace, request.path)
    if is_in_memory(workspace, path) or ".git" in (part.lower() for part in path.parts):
        raise HoldfastError("NOT_PERMITTED", f"{path} is inside a store or .git", "export to some other place.")
    if request.to == "archive" and (path.is_dir() or request.path.endswith(("/", os.sep))):
        hint = "name a file, such as memory.json; or add --to agent-memory."
        raise HoldfastError("INVALID_INPUT", f"{path} is a folder, and an archive is a file", hint)
    if not os.path.lexists(path):
        return path
    if request.to != "archive":
        if not path.is_dir():
            raise _not_empty(path)
    elif not _holds_archive(path):
        raise HoldfastError("CONFLICT", f"{path} exists, and is not an archive", "name another file.")
    elif not request.force:
        raise HoldfastError("CONFLICT", f"{path} exists", "add --force to replace that archive.")
    return path


def _check_folder(path: Path, files: dict[Path, bytes]) -> None:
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


def _write(files: dict[Path, bytes]) -> None:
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
