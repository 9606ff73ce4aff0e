"""Telling which tool wrote a file or a folder, and reading it."""

import os
from pathlib import Path
from typing import Literal

from holdfast.formats.payload import load_json
from holdfast.interop import agent_memory, archive, claude_code, ragit, stormbuffer
from holdfast.interop.import_batch import ImportBatch
from holdfast.interop.user_paths import real_path
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES
from holdfast.store.places import read_file
from holdfast.workspace import Workspace

Format = Literal["archive", "ragit", "stormbuffer", "agent-memory", "claude-code"]

_EXPECTED = (
    "give a Holdfast archive, a Stormbuffer export or store, a project with .ragit, or a folder with a MEMORY.md. "
    "`--from agent-memory` reads any folder of Markdown."
)


def read_source(path: Path, chosen: Format | None) -> tuple[Format, ImportBatch]:
    """Read a file or folder in the chosen format, or else the detected one. Returns the format and the contents."""
    if path.is_dir():
        path = _folder_meant(path, chosen)
        name = chosen or only_format(formats_in(path), path)
        return name, _read_folder(path, name)
    if (data := read_file(path, BATCH_BYTES)) is None:
        raise HoldfastError("NOT_FOUND", f"{path} is not a file or a folder", _EXPECTED)
    if chosen not in (None, "archive", "stormbuffer") or path.suffix.lower() == ".md":
        raise HoldfastError("INVALID_INPUT", f"{path.name} is a file, and this format is a folder", "name its folder.")
    try:
        value = load_json(data, path.name, BATCH_BYTES)
    except HoldfastError as error:
        raise HoldfastError(error.code, error.message, _EXPECTED) from None
    if chosen == "archive" or (not chosen and archive.is_archive(value)):
        return "archive", archive.read_archive(value)
    if chosen or stormbuffer.is_export(value):
        return "stormbuffer", stormbuffer.read_export(value)
    raise HoldfastError("INVALID_INPUT", f"{path.name} is in no format that Holdfast imports", _EXPECTED)


def tools_in(project: Path) -> list[Format]:
    """The tools that keep a store in a project's root."""
    marks: dict[Format, object] = {"ragit": ragit.project_of(project), "stormbuffer": stormbuffer.is_store(project)}
    return [name for name, is_there in marks.items() if is_there]


def formats_in(folder: Path) -> list[Format]:
    """The formats that a folder could be read as."""
    if tools := tools_in(folder):
        return tools
    if claude_code.is_auto_memory(folder):
        return ["claude-code"]
    return ["agent-memory"] if agent_memory.is_folder(folder) else []


def only_format(found: list[Format], folder: Path) -> Format:
    """The one format that was found, or the reason why there is not exactly one."""
    if not found:
        raise HoldfastError("NOT_FOUND", f"{folder} has no memory that Holdfast can import", _EXPECTED)
    if len(found) > 1:
        hint = f"import each in turn, starting with `--from {found[0]}`."
        raise HoldfastError("INVALID_INPUT", f"{folder} has the memory of {' and '.join(found)}", hint)
    return found[0]


def _folder_meant(folder: Path, chosen: Format | None) -> Path:
    """The tool's own folder, when the user named the one just above or below it."""
    if chosen in (None, "stormbuffer") and (store := stormbuffer.store_around(folder)):
        return store
    if chosen in (None, "claude-code") and (notes := claude_code.notes_below(folder)):
        return notes
    return folder


def _read_folder(folder: Path, name: Format) -> ImportBatch:
    if name == "agent-memory":
        return agent_memory.read_folder(folder)
    if name == "claude-code":
        return claude_code.read_folder(folder)
    if name == "ragit" and (project := ragit.project_of(folder)):
        return ragit.read_project(project)
    if name == "stormbuffer" and (stormbuffer.is_store(folder) or (folder / "records").is_dir()):
        return stormbuffer.read_store(folder)
    raise HoldfastError("NOT_FOUND", f"{folder} is not in the format {name}", _EXPECTED)


def locate_source(workspace: Workspace, given: str | None, chosen: Format | None) -> tuple[Path, Format | None]:
    """The path to import and its format, if known. With no path given, another tool's memory of this repository."""
    if given == "-":
        raise HoldfastError("INVALID_INPUT", "an import is not read from stdin", "name a file or a folder.")
    if given:
        return real_path(workspace, given), chosen
    root, common_dir = workspace.repository.root, workspace.repository.common_dir
    places: dict[Format, Path] = dict.fromkeys(tools_in(root), root)
    # Claude Code keeps one folder for all worktrees, named after the main one.
    if notes := claude_code.folder_for(common_dir.parent if common_dir.name == ".git" else root):
        places["claude-code"] = Path(os.path.realpath(notes))
    name = only_format([each for each in places if chosen in (None, each)], root)
    return places[name], name
