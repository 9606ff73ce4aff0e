"""Files kept in Git LFS, read from the clone's own store of them. Nothing is downloaded."""

import re
from pathlib import Path

from holdfast.git.repository import Repository

_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"


def lfs_object(repository: Repository, data: bytes) -> Path | None:
    """Where the content would be, if these bytes are only a pointer to it."""
    pointer = re.fullmatch(_POINTER, data) if len(data) < 1024 and data.startswith(b"version ") else None
    if pointer is None:
        return None
    name = pointer[1].decode()
    return repository.common_dir / "lfs" / "objects" / name[:2] / name[2:4] / name
