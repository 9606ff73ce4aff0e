"""The records anchored in the code that a traceback passes through."""

import os
from typing import TYPE_CHECKING

from holdfast.formats.tracebacks import Frame, frames
from holdfast.hooks.events import Event
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.model.anchors import Target
    from holdfast.model.records import Record

_MOST_FRAMES = 60
_MOST_FILES = 4
_NOT_OURS = ("site-packages/", "dist-packages/", "node_modules/", "/lib/python", "/.cargo/", "/rustc/", "/pkg/mod/")
_JVM = (".java", ".kt", ".scala", ".groovy")


def records_in_frames(workspace: Workspace, output: str, event: Event) -> list["Record"]:
    """Those about a frame's own function or lines, innermost first, then those about the innermost frame's file."""
    if workspace.found_repository is None:
        return []
    ours = [frame for frame in frames(output) if not any(part in frame.path for part in _NOT_OURS)][:_MOST_FRAMES]
    if not ours:
        return []
    from holdfast.hooks.touches import working_folders

    root = os.fspath(workspace.found_repository.root)
    folders = [*working_folders(event.tool, event.tool_input, os.fspath(workspace.cwd)), root]
    paths = {path: _in_repository(path, root, folders) for path in dict.fromkeys(frame.path for frame in ours)}
    files = list(dict.fromkeys(filter(None, paths.values())))[:_MOST_FILES]
    if not files:
        return []
    from holdfast.model.anchors import parse_target
    from holdfast.search.hook_lookup import records_anchored_in

    placed = [frame._replace(path=path) for frame in ours if (path := paths[frame.path]) in files]

    def nearness(place: str) -> int | None:
        target = parse_target(place)
        if target.is_whole:
            return len(placed) if target.path == files[0] else None
        return next((at for at, frame in enumerate(placed) if _is_in(workspace, frame, target)), None)

    return records_anchored_in(workspace, files, nearness)


def _is_in(workspace: Workspace, frame: Frame, target: "Target") -> bool:
    """The line decides, because two classes in a file may have methods of one name."""
    from holdfast.hooks.line_ranges import overlaps

    return target.path == frame.path and overlaps(workspace, target, [(frame.line, frame.line)])


def _in_repository(path: str, root: str, folders: list[str]) -> str:
    """The path from the root of the file that a frame names, or nothing."""
    if "\0" in path:
        return ""
    candidates = [os.path.join(folder, path) for folder in folders]
    if path.endswith(_JVM) and not os.path.isabs(path):
        from glob import escape, glob

        sources = (f"{module}src/{kind}" for module in ("", "*/", "*/*/") for kind in ("", "*/*/"))
        candidates += [found for source in sources for found in glob(f"{escape(root)}/{source}{escape(path)}")]
    elif os.path.isabs(path) and not os.path.exists(path):  # It ran in a container, with the code at another place.
        parts = path.split("/")
        candidates += [os.path.join(root, *parts[start:]) for start in range(1, len(parts) - 1)]
    real = next((os.path.realpath(each) for each in candidates if os.path.isfile(each)), "")
    return real[len(root) + 1 :].replace(os.sep, "/") if real.startswith(root + os.sep) else ""
