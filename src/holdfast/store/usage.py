"""The usage log: which records were served, cited or helped, and which searches found nothing.

It stays on this machine, and losing it loses nothing else. So a write is one unlocked append, and never raises.
"""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from holdfast.model.limits import KIB
from holdfast.model.shape import Shape
from holdfast.model.text import folded, masked_line

FORMAT = 1
FILE_BYTES = 512 * KIB
_MOST_IDS = 50
_QUERY_CHARACTERS = 200
_LISTS_OF_IDS = ("served", "cited", "heeded")


class Usage(Shape):
    """Counts by record id, and by the text of each search that has found nothing since it last found something."""

    served: Counter[str]
    useful: Counter[str]
    misses: dict[str, int]
    cited: Counter[str]  # In an agent's last message.
    heeded: Counter[str]  # As a guard: the agent did not try the refused command again.

    def was_used(self, record_id: str) -> bool:
        """Whether anything shows that a record helped."""
        return bool(self.useful[record_id] or self.cited[record_id] or self.heeded[record_id])


class UsageLog:
    """Two files of JSON lines. When the newer is full it replaces the older, so the log is bounded."""

    def __init__(self, folder: Path) -> None:
        self.newer = folder / "usage.jsonl"
        self.older = folder / "usage.1.jsonl"

    def served(self, ids: Collection[str], *, via: str, at: float, query: str | None, found: bool) -> None:
        """Note one answer. A search's words are kept only when it finds nothing for the second time."""
        entry: dict[str, Any] = {"via": via, "served": list(ids)[:_MOST_IDS]}
        if query:
            from zlib import crc32

            digest = f"{crc32(folded(query).encode('utf-8', 'replace')):08x}"
            entry["found" if found else "missed"] = digest
            if not found and any(f'"missed":"{digest}"'.encode() in data for data in self._contents()):
                entry["query"] = masked_line(query, _QUERY_CHARACTERS)
        if ids or query:
            self._append(entry, at)

    def useful(self, record_id: str, *, at: float) -> bool:
        """Note that a record helped. False if the log cannot be written."""
        return self._append({"useful": record_id}, at)

    def used(self, how: Literal["cited", "heeded"], ids: Collection[str], *, at: float) -> None:
        """Note what hooks saw an agent do with records."""
        self._append({how: list(ids)[:_MOST_IDS]}, at)

    def ever_served(self, names: list[str]) -> list[str]:
        """Those of the names that are the id of a record that was served. It parses one line for each."""
        data = b"\n".join(self._contents()) if names else b""
        return [name for name in names if _names_a_record(data, name)]

    def read(self) -> Usage:
        counts = {key: Counter[str]() for key in _LISTS_OF_IDS}
        useful: Counter[str] = Counter()
        missed: Counter[str] = Counter()
        texts: dict[str, str] = {}
        for entry in (entry for data in self._contents() for entry in _entries(data)):
            for key in entry.keys() & counts:
                counts[key].update(entry[key])
            if "useful" in entry:
                useful[entry["useful"]] += 1
            if "missed" in entry:
                missed[entry["missed"]] += 1
                texts[entry["missed"]] = entry.get("query") or texts.get(entry["missed"], "")
            missed.pop(entry.get("found", ""), None)
        misses = {texts[digest]: count for digest, count in missed.most_common() if texts[digest]}
        return Usage(useful=useful, misses=misses, **counts)

    def forget(self, ids: Collection[str]) -> None:
        """Remove these records, and the words of every search, since any might quote one of them."""
        from holdfast.store.durable import write

        for path in (self.older, self.newer):
            if path.is_file():
                kept = (_without(entry, ids) for entry in _entries(path.read_bytes()) if entry.get("useful") not in ids)
                write(path, b"".join(map(_line, kept)))

    def _contents(self) -> Iterator[bytes]:
        for path in (self.older, self.newer):
            with suppress(OSError), path.open("rb") as file:
                yield file.read(2 * FILE_BYTES)

    def _append(self, entry: dict[str, Any], at: float) -> bool:
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)
        try:
            self.newer.parent.mkdir(exist_ok=True)
            with open(os.open(self.newer, flags, 0o600), "wb", buffering=0) as file:
                file.write(_line({"format": FORMAT, "at": int(at)} | entry))
            if self.newer.stat().st_size > FILE_BYTES:
                self.newer.replace(self.older)
        except OSError:
            return False
        return True


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry, separators=(",", ":")).encode("ascii") + b"\n"


def _entries(data: bytes) -> Iterator[dict[str, Any]]:
    """The entries of this format. A torn or foreign line is passed over."""
    for line in data.splitlines():
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(entry, dict) and entry.get("format") == FORMAT:
            lists = [entry.get(key, []) for key in _LISTS_OF_IDS]
            lists.append([entry.get(key, "") for key in ("useful", "missed", "found", "query")])
            if all(isinstance(texts, list) and all(isinstance(text, str) for text in texts) for texts in lists):
                yield entry


def _names_a_record(data: bytes, name: str) -> bool:
    if (at := data.rfind(json.dumps(name).encode())) < 0:
        return False
    line = data[data.rfind(b"\n", 0, at) + 1 : data.find(b"\n", at)]
    return any(
        name == entry.get("useful") or any(name in entry.get(key, ()) for key in _LISTS_OF_IDS)
        for entry in _entries(line)
    )


def _without(entry: dict[str, Any], ids: Collection[str]) -> dict[str, Any]:
    kept = {key: value for key, value in entry.items() if key not in ("query", "missed", "found")}
    return kept | {key: [each for each in entry[key] if each not in ids] for key in _LISTS_OF_IDS if key in entry}
