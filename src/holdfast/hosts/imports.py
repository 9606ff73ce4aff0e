"""Core memory that a host loads itself, through `@path` lines that `install` keeps in its instruction file."""

import os
from collections.abc import Iterable
from pathlib import Path

from holdfast.hosts.host import Host
from holdfast.hosts.parts import Block
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.text import decode
from holdfast.store.places import read_file


def import_block(host: Host, project: Path | None, files: Iterable[Path] = ()) -> Block | None:
    """The block that imports these files, in a project's instructions or else the user's, if the host has one."""
    if (path := host.imports_file(project)) is None:
        return None
    spelled = [host.import_name(_spelling(file, path.parent if project else None)) for file in files]
    lines = [f"@{name}" for name in spelled if _is_plain(name.replace("\\ ", ""))]
    return Block(path, ["Core memory, listed by `holdfast install`:", "", *lines] if lines else [])


def imported_files(host: Host, project: Path | None) -> set[Path]:
    """The files that the project's instructions and the user's import now."""
    found: set[Path] = set()
    for block in filter(None, (import_block(host, place) for place in {project, None})):
        try:
            lines = block.lines_in(decode(read_file(block.path, DOCUMENT_BYTES) or b""))
        except (HoldfastError, OSError):
            continue
        names = [line[1:].replace("\\ ", " ") for line in lines if line.startswith("@")]
        found.update(Path(os.path.normpath(block.path.parent / name)) for name in names)
    return found


def _spelling(file: Path, relative_to: Path | None) -> str:
    if relative_to is None:
        return file.as_posix()
    name = Path(os.path.relpath(file, relative_to)).as_posix()
    return name if name.startswith("../") else f"./{name}"


def _is_plain(name: str) -> bool:
    """A name with any other character could end the import early, or start another."""
    return all(char.isalnum() or char in "/._-:" for char in name)
