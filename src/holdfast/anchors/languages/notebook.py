"""Jupyter notebooks. A notebook's code is the source of its cells: running it again changes nothing."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from holdfast.anchors.languages import python
from holdfast.anchors.lines import Lines
from holdfast.anchors.outline import Key, Outline, Symbol

_EXTENSIONS = {"python": "py", "julia": "jl", "javascript": "js", "typescript": "ts", "bash": "sh"}


class Cell(NamedTuple):
    """`kind` is `code`, `markdown` or `raw`."""

    kind: bytes
    source: bytes


class NotebookOutline(Outline):
    """It is anchored whole: a line of a cell is no line of the file."""

    def __init__(self, source: bytes, cells: list[Cell], language: str) -> None:
        super().__init__(source)
        self._cells = cells
        self._extension = _EXTENSIONS.get(language, language)

    def key(self, name: str) -> Key:
        return (name,)

    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        return ()

    @cached_property
    def tokens(self) -> list[bytes]:
        spelled = ((cell.kind, self._spell(cell)) for cell in self._cells)
        return [token for kind, tokens in spelled if tokens for token in (b"\x04" + kind, *tokens)]

    @property
    def shown(self) -> bytes:
        return b"\n\n".join(b"# %% [" + cell.kind + b"]\n" + cell.source.rstrip() for cell in self._cells)

    def _spell(self, cell: Cell) -> list[bytes]:
        if cell.kind != b"code":
            return cell.source.split()
        # A magic or a shell command is not in the notebook's language, so its cell is read as text of no known type.
        if any(line.lstrip().startswith((b"%", b"!")) for line in cell.source.split(b"\n")):
            return Lines("cell", cell.source, comments=False).tokens
        if self._extension == "py" and not (outline := python.read(cell.source, "py")).broken:
            return outline.tokens
        return Lines(f"cell.{self._extension}", cell.source, comments=False).tokens


def read(source: bytes, extension: str) -> NotebookOutline | None:
    """The outline of a notebook, or None when it is not one."""
    try:
        notebook = json.loads(source)
        texts = ((cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"])
        cells = [Cell(kind.encode("utf-8", "replace"), text.encode("utf-8", "replace")) for kind, text in texts]
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python").lower()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return NotebookOutline(source, cells, language)
