"""Which documents are checked."""

import os
import re
from collections.abc import Iterable

from holdfast.anchors.current import code_of
from holdfast.anchors.file import File
from holdfast.formats.access import may_restrict, read_access
from holdfast.formats.front_matter import read_front_matter
from holdfast.index.selection import Selection
from holdfast.model.documents import CHANGELOG, is_dated, is_instruction_file, kind_of, may_be_changelog
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import MIB
from holdfast.model.text import decode, one_line, printable
from holdfast.workspace import Workspace

_GUIDE = r"(?i)(?:^|/)(?:readme|contributing)(?:[._-][\w-]+)?\.\w+$"
# What these hold is about some other project, or about none.
_SAMPLES = r"(?i)(?:^|/)_*(?:fixtures?|test[-_]?data|templates?|snapshots?|archived?|versioned_docs)_*/"
_LARGEST = 2 * MIB


def documents_to_check(workspace: Workspace, files: Iterable[str], named: list[str]) -> list[File]:
    """The documents that are named or in a named folder, or else instruction files, READMEs and contributing guides."""
    if named:
        paths = [path for name in named for path in _named(workspace, files, name)]
    else:
        guides = (path for path in files if _is_guide(path) and not re.search(_SAMPLES, path))
        paths = [path for path in among_documents(workspace, guides) if not _is_dated(path)]
    return readable_documents(workspace, dict.fromkeys(paths))


def among_documents(workspace: Workspace, paths: Iterable[str]) -> list[str]:
    """The paths that search reads as documents, which leaves out records and vendored or excluded files."""
    selection = Selection(workspace.settings.search, workspace.settings.memory.dir)
    return sorted(path for path in paths if selection.role(path) in ("document", "page"))


def readable_documents(workspace: Workspace, paths: Iterable[str]) -> list[File]:
    """The text files among some paths that this actor may see. A link is left out, as it repeats its target."""
    files = filter(None, map(code_of(workspace).tree.readable, paths))
    return [each for each in files if not each.is_binary and len(each.source) <= _LARGEST and may_see(workspace, each)]


def may_see(workspace: Workspace, file: File) -> bool:
    """Whether this actor may be told of a file."""
    if not workspace.actor.is_agent or b"access" not in file.source.lower():
        return True
    text = decode(file.source)
    is_page = file.path.startswith(f"{workspace.settings.memory.dir}/")
    return read_access(read_front_matter(text))[0] == "all" and not (is_page and may_restrict(text))


def _is_guide(path: str) -> bool:
    return path.lower().endswith(("md", "mdx", "mdc", "markdown", "rst", "doc", "rules")) and bool(
        re.search(_GUIDE, path) or is_instruction_file(path)
    )


def _is_dated(path: str) -> bool:
    return is_dated(path, CHANGELOG if may_be_changelog(path) and not _is_guide(path) else kind_of(path))


def _named(workspace: Workspace, files: Iterable[str], name: str) -> list[str]:
    root = workspace.repository.root
    given = [base / name for base in (workspace.cwd, root) if "\0" not in name and os.path.exists(base / name)]
    place, shown = given[0].resolve() if given else None, printable(one_line(name, 200))
    if place is None or not place.is_relative_to(root):
        hint = "with --docs, name documents or folders of this repository."
        raise HoldfastError("NOT_FOUND", f"{shown} is not a file or folder in this repository", hint)
    path = place.relative_to(root).as_posix()
    if place.is_dir():
        inside = among_documents(workspace, (each for each in files if place == root or each.startswith(f"{path}/")))
        return inside if _is_dated(f"{path}/x.md") else [each for each in inside if not _is_dated(each)]
    if not readable_documents(workspace, [path]):
        raise HoldfastError("NOT_FOUND", f"{shown} cannot be read as a document", "name a text file of up to 2 MiB.")
    return [path]
