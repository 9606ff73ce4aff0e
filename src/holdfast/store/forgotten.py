"""The ids of forgotten global records. Any clone may have copies of one, and learns from this list to drop them."""

import os
from pathlib import Path

from holdfast.store import durable
from holdfast.store.places import read_file


class ForgottenGlobals:
    """The global store's list, and the part of it that one clone has acted on."""

    def __init__(self, global_root: Path, cache_dir: Path) -> None:
        self._list = global_root / ".git" / "holdfast" / "forgotten"
        self._done = cache_dir / "forgotten"

    def add(self, ids: list[str]) -> None:
        """Tell every clone."""
        durable.append_line(self._list, "\n".join(ids).encode())

    def waiting(self) -> set[str]:
        """The ids that this clone has yet to act on. There are none while it holds nothing, or cannot be written."""
        if not os.access(self._list, os.R_OK) or not os.access(self._done.parent.parent, os.W_OK):
            return set()
        return _ids(self._list) - _ids(self._done)

    def mark_done(self, ids: set[str]) -> None:
        """Note that this clone has dropped its copies."""
        durable.append_line(self._done, "\n".join(sorted(ids)).encode())


def _ids(path: Path) -> set[str]:
    return set((read_file(path) or b"").decode("utf-8", "replace").split())
