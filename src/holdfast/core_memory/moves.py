"""Finding the new path of a file that a broken link points to."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from holdfast.formats.index_block import is_index
from holdfast.git.command import names
from holdfast.git.commits import commits_touching
from holdfast.git.objects import blobs
from holdfast.git.repository import Repository, discover
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.text import decode
from holdfast.store.journal import read_change, read_log
from holdfast.store.places import Store
from holdfast.workspace import Workspace

# The share of their words that two texts have in common when one is taken for the other, moved and edited.
_ALIKE = 0.6


class Moves:
    """Finds moved files. Paths are from the store's base, and `texts` holds the possible new targets."""

    def __init__(self, workspace: Workspace, store: Store, texts: Mapping[str, str]) -> None:
        self._workspace = workspace
        self._store = store
        self._texts = texts
        self._known: dict[str, str | None] = {}

    def of(self, path: str) -> str | None:
        """The one likely new path of a missing file."""
        if path not in self._known:
            self._known[path] = self._logged(path) or self._by_text(path) or self._by_name(path)
        return self._known[path]

    def _logged(self, path: str) -> str | None:
        for source, target in self._logged_moves:
            path = target if path == source else path
        return path if path in self._texts else None

    def _by_text(self, path: str) -> str | None:
        old = _words(self._last_committed(path)) if path.lower().endswith(".md") else set()
        shares = sorted((len(old & new) / len(old | new), name) for name, new in self._word_sets.items() if old)
        is_clear = shares and shares[-1][0] >= _ALIKE and (len(shares) == 1 or shares[-2][0] < shares[-1][0])
        return shares[-1][1] if is_clear else None

    def _by_name(self, path: str) -> str | None:
        for candidates in (self._texts, self._outside):
            if same := [name for name in candidates if _identity(name) == _identity(path)]:
                return same[0] if len(same) == 1 else None
        return None

    def _last_committed(self, path: str) -> str:
        with suppress(HoldfastError):
            if repository := self._repository:
                within = (self._store.base / path).relative_to(repository.root).as_posix()
                for commit in commits_touching(repository, within):
                    wanted = filter(None, (file.after or file.before for file in commit.files))
                    return next((decode(data) for _, data in blobs(repository, wanted, DOCUMENT_BYTES)), "")
        return ""

    @cached_property
    def _repository(self) -> Repository | None:
        # Git is not run in another owner's folder, whose settings could name a program.
        return None if self._store.scope == "attached" else discover(self._store.base)

    @cached_property
    def _word_sets(self) -> dict[str, set[str]]:
        return {name: _words(text) for name, text in self._texts.items()}

    @cached_property
    def _outside(self) -> list[str]:
        """The project's files outside its store."""
        if self._store.scope != "project":
            return []
        listed = names(self._workspace.repository.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        outside = (name for name in listed if not name.startswith(f"{self._store.folder}/"))
        return [name for name in outside if (self._store.base / name).exists()]

    @cached_property
    def _logged_moves(self) -> list[tuple[str, str]]:
        control, moves = self._workspace.control, []
        for entry in read_log(control):
            with suppress(HoldfastError):
                if entry.action == "core move" and (intent := read_change(control, entry.id)):
                    new, old, *_ = intent.edits
                    moves += [(old.path, new.path)] if old.place == self._store.scope else []
        return moves


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _identity(path: str) -> str:
    """What a file keeps when it is moved: a record its id, an index its folder's name, any other its own name."""
    if is_index(path):
        return "/".join(path.lower().split("/")[-2:])
    name = posixpath.basename(path).lower()
    record_id = re.search(r"-((?=[a-z]*\d)[a-z0-9]{10})\.md$", name)
    return record_id[1] if record_id else name
