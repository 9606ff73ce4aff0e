"""Looking through a tree for code that has left its file.

A search reads only files of the code's language, and parses only those that have its rarest word. It is kept with
the stamps of the files that it covered, so that next time it looks only at what has changed, or goes on where it
ran out of time. History is never consulted: a shallow clone must give the same answer.
"""

import re
import time
from itertools import takewhile
from typing import Any, TypedDict
from zlib import crc32

from holdfast.anchors.cache import Cache
from holdfast.anchors.file import File
from holdfast.anchors.file_types import extension_of, language_of
from holdfast.anchors.findings import Match, Verdict
from holdfast.anchors.fingerprint import DISTINCTIVE, MOST_COPIES, TELLING, Fingerprint
from holdfast.anchors.trees import BATCH, Tree
from holdfast.model.anchors import Target

_NOT_OURS = re.compile(r"(?:^|/)(?:node_modules|site-packages)/")
_LAST_WORD = re.compile(r"(\w+)\W*$", re.ASCII)
_UNFINISHED = Verdict("unknown", detail="it is no longer there, and `holdfast check` will look for it")

Listing = dict[str, str]


class Search(TypedDict):
    """A search as it is cached: what it covered, what it has yet to read, and its matches with their files' digests."""

    listing: str
    waiting: list[str]
    matches: list[list[Any]]
    digests: dict[str, str]


class Follower:
    """Searches one tree for code that has moved. `spent` is the seconds taken so far."""

    def __init__(self, tree: Tree, cache: Cache) -> None:
        self._tree = tree
        self._cache = cache
        self._listings: dict[str, tuple[str, Listing]] = {}
        self._changes: dict[tuple[str, str], set[str]] = {}
        self._marks: dict[str, str] = {}
        self.spent = 0.0

    def follow(self, target: Target, pinned: Fingerprint, lost: Verdict, patience: float | None) -> Verdict:
        """Find code that has left its file. Under a time limit, an earlier match that is still there is accepted."""
        key = ("search", self._tree.name, str(target), str(pinned))
        earlier = self._cache.get(*key)
        if earlier and patience is not None:
            best = _best(target, pinned, lost, [Match(*match) for match in earlier["matches"]])
            if best and (file := self._tree.readable(best.path)) and file.digest == earlier["digests"][best.path]:
                return _verdict(best)
            if not best and not patience and not earlier["waiting"]:
                return lost
        if patience is not None and self.spent >= patience:
            return _UNFINISHED if lost.state == "gone" else lost
        started = time.monotonic()
        search = self._search(target, pinned, earlier, None if patience is None else started + patience - self.spent)
        self.spent += time.monotonic() - started
        if search != earlier:
            self._cache.put(search, *key)
        if best := _best(target, pinned, lost, [Match(*match) for match in search["matches"]]):
            return _verdict(best)
        return _UNFINISHED if search["waiting"] and lost.state == "gone" else lost

    def may_hold(self, path: str, target: Target, pinned: Fingerprint) -> bool:
        """Whether a file has the words that the pinned code has. It parses nothing."""
        return family_of(path) == family_of(target.path) and self._has_marks(path, _needed_marks(target, pinned))

    def _has_marks(self, path: str, marks: list[str]) -> bool:
        if path not in self._marks:
            file = self._tree.readable(path)
            # As characters of one string: sets of numbers for ten thousand files would fill the memory.
            self._marks[path] = "".join({chr(crc32(word) >> 16) for word in file.words}) if file else ""
        return all(map(self._marks[path].__contains__, marks))

    def _search(self, target: Target, pinned: Fingerprint, earlier: Search | None, end: float | None) -> Search:
        name, listing = self._listing(family_of(target.path))
        changed = self._changed_since(earlier["listing"], name, listing) if earlier else set(listing)
        search: Search = {"listing": name, "waiting": [], "matches": [], "digests": {}}
        if earlier:
            search["matches"] = [
                match for match in earlier["matches"] if match[2] in listing and match[2] not in changed
            ]
            search["digests"] = {match[2]: earlier["digests"][match[2]] for match in search["matches"]}
            changed = changed.union(path for path in earlier["waiting"] if path in listing)
        waiting = sorted(changed)
        if end is not None:
            waiting.sort(key=lambda path: distance(path, target.path))
        marks = _needed_marks(target, pinned)
        for index, path in enumerate(waiting):
            if index and end is not None and time.monotonic() > end:
                search["waiting"] = waiting[index:]
                break
            if index % BATCH == 0:
                self._tree.expect([path for path in waiting[index : index + BATCH] if path not in self._marks])
            if self._has_marks(path, marks) and path != target.path and (file := self._tree.readable(path)):
                _add_matches(search, target, pinned, file)
        return search

    def _listing(self, family: str) -> tuple[str, Listing]:
        """The change stamp of each file of one language, and a hash of them all."""
        if family not in self._listings:
            paths = (path for path in self._tree.paths if family_of(path) == family and is_ours(path))
            listing = {path: stamp for path in paths if (stamp := self._tree.stamp(path))}
            name = File("", repr(listing).encode("ascii", "backslashreplace")).digest
            self._listings[family] = name, listing
            if not self._cache.has("listing", name):
                self._cache.put(listing, "listing", name)
        return self._listings[family]

    def _changed_since(self, earlier: str, name: str, listing: Listing) -> set[str]:
        if earlier == name:
            return set()
        if (earlier, name) not in self._changes:
            before = self._cache.get("listing", earlier) or {}
            self._changes[earlier, name] = {path for path, stamp in listing.items() if before.get(path) != stamp}
        return self._changes[earlier, name]


def family_of(path: str) -> str:
    """The group of files that moved code is looked for in: those of its language, or else of its extension."""
    return language_of(path) or ("." + extension_of(path) if "." in path.rpartition("/")[2][1:] else "")


def is_ours(path: str) -> bool:
    """Whether a file is outside the folders of installed packages."""
    return not _NOT_OURS.search(path)


def _needed_marks(target: Target, pinned: Fingerprint) -> list[str]:
    marks = [chr(int(pinned.mark[:4], 16))] if pinned.mark != "0" else []
    # Code that says little is followed only under its own name. A heading's name may be a slug, and so not a word.
    is_named = target.symbol and target.symbol.isascii() and language_of(target.path) != "markdown"
    if is_named and pinned.weight < DISTINCTIVE and (word := _LAST_WORD.search(target.symbol or "")):
        marks += [] if word[1].isdigit() else [chr(crc32(word[1].encode()) >> 16)]
    return marks


def _add_matches(search: Search, target: Target, pinned: Fingerprint, file: File) -> None:
    from holdfast.anchors.kinds import kind_of

    for match in kind_of(target).matches(target, pinned, file):
        search["matches"].append(list(match))
        search["digests"][file.path] = file.digest


def _best(target: Target, pinned: Fingerprint, lost: Verdict, matches: list[Match]) -> Match | None:
    """The likeliest match. A tie goes to the nearest file, unless the code is too trivial to guess at."""
    allowed = [match for match in matches if lost.orphaned or not match.needs_orphan]
    # Past the number of copies that a fingerprint can list, only the file's own rename is believed.
    is_common = len(pinned.copies) >= 4 * MOST_COPIES
    allowed = [match for match in allowed if not pinned.had_copy_at(match.now) and not (is_common and match.rank)]
    ranked = sorted(((match.rank, *distance(match.path, target.path)), match.now, match) for match in allowed)
    if not ranked:
        return None
    order, now, best = ranked[0]
    is_tied = any(other[:2] == order[:2] and place != now for other, place, _ in ranked)
    return None if is_tied and (pinned.weight < TELLING or not best.exact) else best


def distance(path: str, origin: str) -> tuple[bool, int]:
    """A sort key: files of the same name first, then those in nearer folders."""
    (*folders, name), (*origin_folders, origin_name) = path.split("/"), origin.split("/")
    return name != origin_name, -sum(takewhile(bool, map(str.__eq__, folders, origin_folders)))


def _verdict(match: Match) -> Verdict:
    return Verdict("moved" if match.exact else "changed", match.now)
