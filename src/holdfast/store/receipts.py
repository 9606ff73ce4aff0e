"""What `uninstall` needs to restore a host's file byte for byte, such as an empty `{}` or no final newline."""

import hashlib
import re
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from holdfast.formats.payload import check_format, dump_json, load_json
from holdfast.model.errors import HoldfastError
from holdfast.store import durable
from holdfast.store.places import read_file


class Receipts:
    """Stores only the differing pieces, because a host's settings may hold API keys. Losing it costs only layout."""

    def __init__(self, git_dir: Path) -> None:
        self._path = git_dir / "holdfast" / "installed.json"
        self._stored = self._load()
        self._files: dict[str, Any] = dict(self._stored.get("files", {}))
        self.empty_folders: set[str] = set(self._stored.get("emptyFolders", []))

    def note(self, path: Path, stripped: str, original: str | None) -> None:
        """Remember how the original differs from what taking Holdfast out again would leave."""
        self._files.pop(str(path), None)
        if original is None or (original and original == stripped):
            return
        ours, theirs = (re.findall(r'"(?:[^"\\\n]|\\.|(?!))*+"|\w+|\s+|.', text) for text in (stripped, original))
        patch = [
            [len("".join(ours[:start])), len("".join(ours[:end])), "".join(theirs[first:last])]
            for verb, start, end, first, last in SequenceMatcher(None, ours, theirs).get_opcodes()
            if verb != "equal"
        ]
        self._files[str(path)] = {"digest": _digest(stripped), "patch": patch}

    def restore(self, path: Path, stripped: str) -> str | None:
        """The original, if the file has not been edited since it was noted."""
        receipt = self._files.pop(str(path), {})
        if receipt.get("digest") != _digest(stripped):
            return None
        for start, end, piece in reversed(receipt["patch"]):
            stripped = stripped[:start] + piece + stripped[end:]
        return stripped

    def save(self) -> None:
        """Write the receipts, where that is possible."""
        fields = {"files": self._files, "emptyFolders": sorted(self.empty_folders)}
        if fields != self._stored:
            with suppress(OSError):
                durable.write(self._path, dump_json({"format": 1} | fields) if any(fields.values()) else None)

    def _load(self) -> dict[str, Any]:
        try:
            return check_format(load_json(read_file(self._path) or b"{}"), str(self._path))
        except HoldfastError as error:
            if error.code == "FORMAT_UNSUPPORTED":
                raise
            return {}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
