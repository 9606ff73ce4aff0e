"""Telling which tool wrote a file or a folder, and reading it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from holdfast.formats.payload import load_json
from holdfast.interop import agent_memory, archive, claude_code, notes, ragit, rules, stormbuffer
from holdfast.interop.import_batch import ImportBatch
from holdfast.interop.user_paths import real_path
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.limits import BATCH_BYTES
from holdfast.search.prefetch import selection_of
from holdfast.store.places import is_link, read_file
from holdfast.workspace import Workspace

Format = Literal[
    "archive", "ragit", "stormbuffer", "agent-memory", "claude-code", "cline", "serena", "rules", "adr", "obsidian"
]

_EXPECTED = (
    "give a Holdfast archive, another tool's store or project, a folder of ADRs or rules, or an Obsidian vault. "
    "`--from agent-memory` reads any folder of Markdown."
)
_READERS: dict[Format, Callable[[Path], ImportBatch]] = {
    "agent-memory": agent_memory.read_folder,
    "claude-code": claude_code.read_folder,
    "cline": notes.read_memory_bank,
    "serena": notes.read_serena,
    "rules": rules.read_rules,
    "adr": notes.read_adrs,
    "obsidian": notes.read_vault,
}


def read_source(
    workspace: Workspace, path: Path, chosen: Format | None, *, is_named: bool
) -> tuple[Format, ImportBatch]:
    """Read a file or folder in the chosen format, or else the detected one. Returns the format and the contents."""
    if not path.is_dir():
        return _read_file(path, chosen)
    path = _folder_meant(path, chosen)
    name = chosen or only_format(formats_in(path), path)
    repository = workspace.found_repository
    if name in _READERS:
        path = path if name == "adr" and notes.is_adr_folder(path) else _places_in(path).get(name, path)
        batch = _READERS[name](path)
    else:
        batch = _read_store(path, name, repository.root if repository else None)
    if name == "claude-code" and not is_named:
        claude_code.leave_out_other_projects(batch, path, _main_worktree(workspace))
    batch.notices += _better_in_place(workspace, path, name, batch)
    return name, batch


def _better_in_place(workspace: Workspace, path: Path, name: Format, batch: ImportBatch) -> list[Notice]:
    """Documents that people go on editing are better searched where they are, since a copy falls behind."""
    is_loose = name in ("adr", "obsidian") or (name == "agent-memory" and not agent_memory.is_folder(path))
    repository = workspace.found_repository
    if repository and path.is_relative_to(repository.root):
        selection, folder = selection_of(workspace), path.relative_to(repository.root)
        if (is_loose or name in ("cline", "serena")) and any(
            selection.role((folder / each.origin).as_posix()) for each in batch.records
        ):
            text = "unless git ignores them, search already finds these files where they are, and would find copies too"
            return [Notice("BETTER_IN_PLACE", f"{text}. Import them only if you mean to remove the originals")]
    elif is_loose:
        text = "copies fall behind if these files are still edited. `holdfast attach` searches the folder where it is"
        return [Notice("BETTER_IN_PLACE", text)]
    return []


def _read_file(path: Path, chosen: Format | None) -> tuple[Format, ImportBatch]:
    if path.is_file() and (chosen == "rules" or (not chosen and rules.is_rules(path))):
        return "rules", rules.read_rules(path)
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
    marks: dict[Format, Callable[[Path], bool]] = {
        "obsidian": lambda path: (path / ".obsidian").is_dir(),
        "cline": notes.is_memory_bank,
        "serena": lambda path: path.as_posix().endswith(f"/{notes.SERENA_FOLDER}"),
        "rules": rules.is_rules,
        "claude-code": claude_code.is_auto_memory,
        "agent-memory": agent_memory.is_folder,
        "adr": notes.is_adr_folder,
    }
    return next(([name] for name, has_mark in marks.items() if has_mark(folder)), list(_places_in(folder)))


def _places_in(project: Path) -> dict[Format, Path]:
    """The notes, rules and ADRs that a project has in their usual places. A link may lead anywhere, so none counts."""

    def folders(*names: str) -> list[Path]:
        paths = (project / name for name in names)
        return [path for path in paths if path.is_dir() and os.path.realpath(path) == str(path)]

    found: dict[Format, list[Path]] = {
        "cline": list(filter(notes.is_memory_bank, folders(notes.CLINE_FOLDER))),
        "serena": folders(notes.SERENA_FOLDER),
        "rules": [project] if rules.rules_in(project) else [],
        "adr": list(filter(notes.is_adr_folder, folders(*notes.ADR_FOLDERS))),
    }
    return {name: paths[0] for name, paths in found.items() if paths}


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
    if chosen in (None, "claude-code") and (memory := claude_code.notes_below(folder)):
        return memory
    inner = folder / {".serena": "memories", ".cursor": "rules"}.get(folder.name, "")
    return inner if inner.is_dir() and not is_link(inner) else folder


def _read_store(folder: Path, name: Format, here: Path | None) -> ImportBatch:
    if name == "ragit" and (project := ragit.project_of(folder)):
        return ragit.read_project(project, is_here=project == here)
    if name == "stormbuffer" and (stormbuffer.is_store(folder) or (folder / "records").is_dir()):
        return stormbuffer.read_store(folder)
    raise HoldfastError("NOT_FOUND", f"{folder} is not in the format {name}", _EXPECTED)


def locate_source(workspace: Workspace, given: str | None, chosen: Format | None) -> tuple[Path, Format | None]:
    """The path to import and its format, if known. With no path given, another tool's memory of this repository."""
    if given == "-":
        raise HoldfastError("INVALID_INPUT", "an import is not read from stdin", "name a file or a folder.")
    if given:
        return real_path(workspace, given), chosen
    places = importable(workspace)
    found = [each for each in places if chosen in (None, each)]
    # Stores come first. What is searched where it is need not be imported, so it makes no choice ambiguous.
    first: list[Format] = [each for each in found if each in ("ragit", "stormbuffer", "claude-code")]
    first = first or [each for each in found if each not in ("rules", "adr")] or found[:1]
    if first == ["adr"] and not chosen:
        message = (
            f"there is nothing to import: the ADRs in {workspace.shown(places['adr'])} are searched where they are"
        )
        raise HoldfastError("NOT_FOUND", message, "to make records of them all the same, add `--from adr`.")
    name = only_format(first, workspace.repository.root)
    return places[name], name


def importable(workspace: Workspace) -> dict[Format, Path]:
    """What this repository has that `import --from` can read with no path."""
    root = workspace.repository.root
    places: dict[Format, Path] = dict.fromkeys(tools_in(root), root)
    if memory := claude_code.folder_for(_main_worktree(workspace)):
        places["claude-code"] = Path(os.path.realpath(memory))
    return places | _places_in(root)


def _main_worktree(workspace: Workspace) -> Path:
    """Claude Code keeps one folder for all worktrees, named after this one."""
    common_dir = workspace.repository.common_dir
    return common_dir.parent if common_dir.name == ".git" else workspace.repository.root
