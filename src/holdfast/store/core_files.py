"""The folders and root files of a store, read without following a link."""

import os
from contextlib import suppress
from pathlib import Path

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.shape import Shape
from holdfast.model.text import decode
from holdfast.store.places import files_below, is_link, read_file


class Contents(Shape):
    """The sorted names in one folder, less the hidden ones. Only Markdown counts as a file."""

    files: list[str]
    folders: list[str]
    links: list[str]


def contents_of(folder: Path) -> Contents:
    """What a folder holds. One that is not there holds nothing."""
    found = Contents([], [], [])
    try:
        with os.scandir(folder) as entries:
            visible = sorted((entry for entry in entries if not entry.name.startswith(".")), key=lambda e: e.name)
    except (FileNotFoundError, NotADirectoryError):
        return found
    for entry in visible:
        if entry.is_file(follow_symlinks=False):
            if entry.name.lower().endswith(".md"):
                found.files.append(entry.name)
        elif is_link(entry.path):
            found.links.append(entry.name)
        elif entry.is_dir(follow_symlinks=False):
            found.folders.append(entry.name)
    return found


def markdown_in(folder: Path) -> list[str]:
    """Every Markdown file below a folder that is not hidden, by its path from there."""
    return sorted(name for name in files_below(folder) if name.lower().endswith(".md") and "/." not in f"/{name}")


def holds_markdown(folder: Path) -> bool:
    """Whether `markdown_in` would find anything. It stops at the first file."""
    waiting = [os.fspath(folder)]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in (each for each in entries if not each.name.startswith(".")):
                if entry.is_file(follow_symlinks=False) and entry.name.lower().endswith(".md"):
                    return True
                if entry.is_dir(follow_symlinks=False) and not is_link(entry.path):
                    waiting.append(entry.path)
    return False


def read_text(file: Path) -> str | None:
    """A file's text in any encoding, or `None` when there is no such file."""
    try:
        data = read_file(file, DOCUMENT_BYTES)
    except OSError as error:
        message = f"{file.name} cannot be read: {error.strerror}"
        raise HoldfastError("IO_ERROR", message, "check the file's permissions.") from None
    return None if data is None else decode(data)
