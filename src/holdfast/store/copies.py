"""Find the files that still hold a text, and delete those that are only copies: caches and saved changes."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from holdfast.store.places import files_below, read_file

_MOST_NAMED = 3


class Texts:
    """Some texts, as a file may spell them: plainly, in JSON, or in JSON within a saved change."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._spellings = {text: _spellings(text) for text in texts if text}

    def found_in(self, data: bytes) -> set[str]:
        """Those that some bytes hold."""
        return {text for text, spellings in self._spellings.items() if any(each in data for each in spellings)}

    def files_in(self, *folders: Path) -> dict[Path, set[str]]:
        """The files at any depth in these folders that hold any, each with those that it holds."""
        holders = {}
        for path in dict.fromkeys(folder / name for folder in folders for name in sorted(files_below(folder))):
            with suppress(PermissionError):  # Windows cannot read a lock that is held.
                if found := self.found_in(read_file(path) or b""):
                    holders[path] = found
        return holders


def delete_holders(texts: Texts, *folders: Path) -> None:
    """Delete the files that hold a text. A database is left, since another process may have it open."""
    for path in texts.files_in(*folders):
        if ".sqlite" not in path.name:
            with suppress(OSError):  # The caller names whatever is left.
                path.unlink()


def listed(paths: Iterable[Path]) -> list[str]:
    """The files by name, or by their folder where it has more than a few."""
    by_folder = defaultdict(list)
    for path in paths:
        by_folder[path.parent].append(str(path))
    return [
        place
        for folder, files in by_folder.items()
        for place in (files if len(files) <= _MOST_NAMED else [f"{len(files):,} files in {folder}"])
    ]


def _spellings(text: str) -> set[bytes]:
    once = {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
    return {each.encode("utf-8", "replace") for each in once | {json.dumps(each)[1:-1] for each in once}}
