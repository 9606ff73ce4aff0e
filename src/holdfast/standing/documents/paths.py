"""Dead references to files and folders. A path that no commit ever had is an example, and is never reported."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from holdfast.anchors.current import code_of
from holdfast.anchors.file_types import language_of
from holdfast.formats.mentions import Mention, places_of
from holdfast.git import removals
from holdfast.model.errors import HoldfastError
from holdfast.model.references import DeadReference
from holdfast.standing.documents.choosing import may_see
from holdfast.standing.documents.code_words import absent_from_code
from holdfast.standing.documents.document import Document
from holdfast.standing.documents.findings import dead
from holdfast.standing.documents.past import Past

_MOST_RENAMES = 20
_MOST_FOLLOWED = 5


class _Lost(NamedTuple):
    """A mention and the removed path that it fits. It `is_whole` if it spells that path out, and not just its end."""

    document: Document
    mention: Mention
    place: str
    is_whole: bool


def dead_paths(past: Past, documents: list[Document]) -> list[DeadReference]:
    """The links and paths that name something that was removed."""
    named = ((each, mention) for each in documents for mention in each.mentions if mention.kind in ("link", "path"))
    lost = [found for document, mention in named if (found := _lost(past, document, mention))]
    spelled = {each: each.place + "/" * (each.place not in past.removed) for each in lost}
    generated = removals.ignored(past.repository, set(spelled.values()))
    lost = [each for each in lost if spelled[each] not in generated and _was_meant(past, each)]
    doubtful = {each: _name(each.mention) for each in lost if _may_be_made_at_run_time(past, each)}
    unused = absent_from_code(past, doubtful.values())
    return [_finding(past, each) for each in lost if each not in doubtful or doubtful[each] in unused]


def _name(mention: Mention) -> str:
    return posixpath.normpath(mention.name).strip("/")


def _lost(past: Past, document: Document, mention: Mention) -> _Lost | None:
    name = _name(mention)
    last = name.rpartition("/")[2]
    if not (former := past.former.get(last)):
        return None
    places = places_of(mention, document.path)
    if any(map(past.exists, places)):
        return None
    if mention.name.endswith("/"):
        former = [path for path in former if path not in past.removed]
    place = next((place for place in places if place in former), None)
    if mention.kind == "link":
        return _Lost(document, mention, place, True) if place else None
    # The text may have said which folder it is talking about.
    folders = [path.removesuffix(name) for path in past.present.get(last, ()) if path.endswith(f"/{name}")]
    if folders and ("/" not in name or any(each.split("/")[-2] in document.text for each in folders)):
        return None
    if place:
        return _Lost(document, mention, place, "/" in name or mention.name.startswith("./"))
    endings = [path for path in former if path.endswith(f"/{name}") and not folders]
    near = [
        path
        for path in endings
        if path.startswith(_scope(document.path)) and _was_there(past, document, mention.text, path)
    ]
    return _Lost(document, mention, near[0], False) if len(near) == 1 and not mention.name.startswith("/") else None


def _scope(document: str) -> str:
    """The folder that a document is about, with its slash."""
    return re.sub(r"(?:(?<![^/])(?:\.[^/]+|docs?)/.*|[^/]*)$", "", document, count=1)


def _was_there(past: Past, document: Document, text: str, place: str) -> bool:
    """Whether a path existed when the document first had some text."""
    return bool(document.when_written(text, lambda at: removals.has_path(past.repository, at, place), "path", place))


def _was_meant(past: Past, lost: _Lost) -> bool:
    """Whether the document sends its reader to the removed path, and does not just share its name or tell of it."""
    document, mention, place, is_whole = lost
    if past.tree.module_of(place):
        return False
    if mention.kind == "link":
        return True
    if document.has_it_made(mention):
        return False
    if not is_whole and (document.gives_an_example(mention) or not _was_there(past, document, mention.text, place)):
        return False
    if document.tells_of_the_past(mention) or document.gives_an_example(mention):
        return _was_there(past, document, document.lines[mention.line - 1].strip(), place)
    return True


def _may_be_made_at_run_time(past: Past, lost: _Lost) -> bool:
    """Such a file may once have been committed. It is taken to be alive while the code has its name."""
    if lost.mention.kind == "link":
        return False
    is_data = lost.place in past.removed and language_of(lost.place) in (None, "keys")
    return not lost.is_whole or lost.place.startswith(".") or is_data


def _finding(past: Past, lost: _Lost) -> DeadReference:
    commit, now = _destination(past, lost.place)
    if now and (file := past.tree.readable(now)) and not may_see(past.workspace, file):
        now = None
    shown = now and now + "/" * (lost.place not in past.removed)
    return dead(lost.document.path, lost.mention, commit, shown, now and _respelled(lost, now))


def _destination(past: Past, place: str) -> tuple[str | None, str | None]:
    """The commit that removed a file or a folder, and where it is now, through any later moves."""
    commit, now = _next_place(past, place)
    for _ in range(_MOST_RENAMES):
        if now is None or past.exists(now):
            return commit, now
        now = _next_place(past, now)[1]
    return commit, None


def _next_place(past: Past, place: str) -> tuple[str | None, str | None]:
    if place in past.removed:
        return past.removed[place], _renamed(past, place)
    inside = [path for path in past.removed if path.startswith(f"{place}/")]
    if not inside:
        return None, None
    commit = past.removed[inside[-1]]
    last = [path for path in inside if past.removed[path] == commit][: None if commit else _MOST_FOLLOWED]
    moves = ((_renamed(past, path) or "", path.removeprefix(place)) for path in last)
    votes = Counter(new.removesuffix(rest) for new, rest in moves if new.endswith(rest))
    return commit, next((folder for folder, count in votes.items() if 2 * count > len(last)), None)


def _renamed(past: Past, path: str) -> str | None:
    commit = past.removed[path]
    if (new := past.renames(commit).get(path)) or commit:
        return new
    try:  # Git does not see a move to an untracked file, and an anchor does.
        [anchor] = code_of(past.workspace, past.head).pin([str(past.repository.root / path)])
    except HoldfastError:
        return None
    return code_of(past.workspace).verify(anchor).now


def _respelled(lost: _Lost, now: str) -> str:
    """The new path, written from the same folder and in the same style as the old one."""
    mention, folder = lost.mention, lost.place.removesuffix(_name(lost.mention))
    if mention.name.startswith("/"):
        new = "/" * mention.text.startswith("/") + now
    elif mention.kind == "link" or mention.name.startswith("../"):
        new = posixpath.relpath(f"/{now}", posixpath.dirname(f"/{lost.document.path}"))
    else:
        new = now.removeprefix(folder)
    if mention.kind == "link":
        new = re.sub(r"[ %#?()<>]", lambda found: f"%{ord(found[0]):02X}", new)
    return "./" * (mention.name.startswith("./") and not new.startswith("../")) + new + "/" * mention.name.endswith("/")
