"""Core memory within a hook's size limit: whole files, and the names of those that did not fit."""

import json
import os
import zlib

from holdfast.core_memory.loading import core_files, core_folders, within_budget
from holdfast.formats.core_file import CoreFile
from holdfast.formats.core_text import render_core, render_file
from holdfast.hooks.framing import inert, inert_line, joined, room_beside, size
from holdfast.hosts.host import Host
from holdfast.model.records import KIND_OF_FOLDER
from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

_SENT = "core-sent"
_NAMES_BYTES = 1_200


class CoreMemory:
    """Core memory as it is now, for one host."""

    def __init__(self, workspace: Workspace, host: Host) -> None:
        self._folders = core_folders(workspace)
        self._files, self._over_budget = _loadable(workspace)
        self._imported = _imported(workspace, host, self._files)
        self._ours = [file for file in self._files if file not in self._imported]

    def leave_out_record_folders(self) -> None:
        """Name only the other folders, because the titles of records say more than `decisions/` does."""
        self._folders = [folder for folder in self._folders if folder.path.rpartition("/")[2] not in KIND_OF_FOLDER]

    def least_room(self) -> int:
        """The bytes needed to name every file without quoting any."""
        return size(self._text([]))

    def whole(self, conversation: Conversation, room: int) -> str:
        """Every file that fits and that the host does not load itself."""
        conversation.set(_SENT, json.dumps(_versions(self._files)))
        return self._text(_fitting(self._ours, room - self.least_room() - len("# Core memory\n\n")))

    def _text(self, quoted: list[CoreFile]) -> str:
        left_out = [file for file in self._ours if file not in quoted] + self._over_budget
        return joined(
            [
                inert(render_core(quoted, self._folders[:12])).rstrip(),
                _named("Core memory that the instruction file imports", self._imported),
                _named("Core memory left out for its size, to read when relevant", left_out),
            ]
        )


def core_changes(workspace: Workspace, conversation: Conversation, *, beside: str) -> str:
    """The files that have changed since the conversation was last sent them."""
    files, _ = _loadable(workspace)
    now = _versions(files)
    try:
        before = dict(json.loads(conversation.get(_SENT) or "{}"))
    except ValueError:
        before = {}
    if now == before:
        return ""
    conversation.set(_SENT, json.dumps(now))
    changed = [file for file in files if before.get(file.path) != now[file.path]]
    title = "# Core memory has changed"
    gone = inert_line(", ".join(path for path in before if path not in now), _NAMES_BYTES)
    gone = gone and f"No longer part of it: {gone}"
    too_large = "Changed too, and left out for its size"
    quoted = _fitting(changed, room_beside(beside, title, gone, _named(too_large, changed)))
    left_out = _named(too_large, [file for file in changed if file not in quoted])
    return joined([title, *(inert(render_file(file)) for file in quoted), left_out, gone])


def _loadable(workspace: Workspace) -> tuple[list[CoreFile], list[CoreFile]]:
    files = [file for file in core_files(workspace) if file.text]
    return within_budget(workspace, files, core_folders(workspace))


def _imported(workspace: Workspace, host: Host, files: list[CoreFile]) -> list[CoreFile]:
    project = workspace.found_repository.root if workspace.found_repository else None
    instructions = filter(None, map(host.imports_file, (project, None)))
    if not (files and any(map(os.path.exists, instructions))):
        return []
    from holdfast.hosts.imports import imported_files

    paths = imported_files(host, project)
    return [file for file in files if file.file in paths]


def _fitting(files: list[CoreFile], room: int) -> list[CoreFile]:
    """Half a file could say the opposite of the whole, so none is cut."""
    kept = []
    for file in files:
        if len(file.text) < room and (cost := size(inert(render_file(file))) + 2) <= room:
            kept.append(file)
            room -= cost
    return kept


def _named(label: str, files: list[CoreFile]) -> str:
    if not files:
        return ""
    names = inert_line(", ".join(f"`{file.path}`" for file in files), _NAMES_BYTES)
    return f"{label}: {names}" + f" ({len(files)} files; `holdfast core` lists them)" * names.endswith("...")


def _versions(files: list[CoreFile]) -> dict[str, int]:
    return {file.path: zlib.crc32(render_file(file).encode("utf-8", "replace")) for file in files}
