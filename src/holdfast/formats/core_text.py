"""Core memory as one text. The same files always give the same bytes, so that a prompt cache keeps it."""

from collections.abc import Iterable, Sequence

from holdfast.formats.core_file import CoreFile
from holdfast.model.shape import Shape
from holdfast.model.text import one_line, printable

_MOST_NAMED = 40


class Listed(Shape):
    """A file that can be read on demand, by its name in its folder."""

    name: str
    title: str


class Folder(Shape):
    """A folder that can be read on demand. `more` counts the files that `files` leaves out."""

    path: str
    scope: str
    files: list[Listed] = []
    more: int = 0


def render_core(files: Iterable[CoreFile], folders: Sequence[Folder] = (), left_out: Sequence[CoreFile] = ()) -> str:
    """The files in order, then what can be read on demand. The listing changes most often, so it comes last."""
    sections = [render_file(file) for file in files if file.text]
    if left_out:
        sections.append(_section("Core memory that did not fit", [f"- {_code(file.path)}" for file in left_out]))
    if folders:
        sections.append(_section("Memory to read on demand", [render_folder(folder) for folder in folders]))
    return "\n\n".join(["# Core memory", *sections]) + "\n" if sections else ""


def render_file(file: CoreFile) -> str:
    """One file under a heading that says whose it is."""
    owner = f"{file.scope}: {file.label}" if file.label else file.scope
    return "\n\n".join(filter(None, [f"## {_code(file.path)} ({_line(owner)})", file.description, file.text]))


def render_folder(folder: Folder) -> str:
    """A folder as one item of a list, with its files below it."""
    lines = [f"- {_code(folder.path + '/')} ({folder.scope})"]
    lines += [f"  - {_code(file.name)}: {_line(file.title)}" for file in folder.files]
    if folder.more:
        lines.append(f"  - {folder.more:,} more" if folder.files else f"  - files: {folder.more:,}")
    return "\n".join(lines)


def _section(title: str, items: list[str]) -> str:
    rest = [f"- and {len(items) - _MOST_NAMED:,} more"] if len(items) > _MOST_NAMED else []
    return "\n".join([f"## {title}", "", *items[:_MOST_NAMED], *rest])


def _code(name: str) -> str:
    return f"`` {_line(name)} ``" if "`" in name else f"`{_line(name)}`"


def _line(text: str) -> str:
    return printable(one_line(text)).encode("utf-8", "replace").decode()
