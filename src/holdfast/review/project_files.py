"""The project's files that bear on a candidate: those that it names, and those that track the state of the work."""

import os
import re
from collections.abc import Iterator

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Record
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import decode
from holdfast.store.places import read_file, safe_path
from holdfast.workspace import Workspace

_STATUS_FILE = re.compile(
    r"(?:\w+[_-])?(?:status|todo|progress|roadmap|plan|tasks|backlog|handoff|notes|changelog)(?:\.(?:md|txt|rst))?",
    re.I,
)
_PATH = re.compile(r"(?<![\w:/.~-])[\w.-]++(?:/[\w.-]*+|(?!))*+")
_MOST_PATHS = 200
# Most projects have these, so advice that names one is not about this project.
_UNIVERSAL = re.compile(
    r"(?:readme|license|changelog|contributing|agents|claude)\.\w+|\.[\w.-]+/?|(?:src|tests?|docs|lib|node_modules)/"
    r"|pyproject\.toml|setup\.py|requirements\.txt|(?:package|package-lock|tsconfig)\.json|cargo\.toml|go\.mod|\w+\.lock",
    re.IGNORECASE,
)


def named_files(workspace: Workspace, record: Record) -> list[str]:
    """This project's own files and folders among a record's anchors and text."""
    if workspace.found_repository is None:
        return []
    root = workspace.found_repository.root
    text = f"{record.title}\n{record.prose}".replace("\\", "/").replace(f"{root.as_posix()}/", "")
    words = (word.removeprefix("./").rstrip(".") for word in _PATH.findall(text))
    paths = dict.fromkeys(word for word in words if ("/" in word or "." in word) and not _UNIVERSAL.fullmatch(word))
    named = [anchor.target for anchor in record.anchors]
    return named + [path for path in list(paths)[:_MOST_PATHS] if path not in named and in_project(workspace, path)]


def in_project(workspace: Workspace, path: str) -> bool:
    """Whether the worktree has this file or folder. Nothing outside it is looked at."""
    try:
        return os.path.lexists(safe_path(workspace.repository.root, path))
    except HoldfastError as error:
        return error.code == "NOT_PERMITTED"  # A link, which is there but is not followed.


def status_files(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """The path and masked text of files such as `STATUS.md` or `docs/TODO.txt`, whether or not git tracks them."""
    if workspace.found_repository is None:
        return
    root = workspace.found_repository.root
    for folder in ("", "docs/"):
        names = sorted(os.listdir(root / folder)) if (root / folder).is_dir() else []
        for name in filter(_STATUS_FILE.fullmatch, names):
            try:
                data = read_file(safe_path(root, folder + name), 4 * RECORD_BYTES)
            except (HoldfastError, OSError):
                continue
            if data:
                yield folder + name, mask_secrets(decode(data))
