"""After an edit: one line, once, if an earlier change to that code was reverted."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from holdfast.hooks.events import Event
from holdfast.model.errors import HoldfastError
from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.history.commits import History
    from holdfast.history.reverted_code import Source

_NONE = "no-reverts-"
_KNOWN = "reverts-"
_MOST_REVERTS = 8
_LARGEST_FILE = 1_000_000

Known = list[tuple[str, list[int], list[int]]]
"""Each revert's id and its site."""


def about_reverts(workspace: Workspace, conversation: Conversation, event: Event, paths: list[str]) -> str:
    """The line for the first of the edited files whose edit is where a change was reverted."""
    for path in paths if workspace.settings.search.history else ():
        if conversation.knows(_KNOWN + path) or conversation.get(_NONE + path) is not None:
            continue
        try:
            sha, line = _about_file(workspace, conversation, event, path)
        except (OSError, HoldfastError):
            continue
        if line and conversation.tell(f"revert-{sha}") and conversation.tell(_KNOWN + path):
            return line
    return ""


def _about_file(workspace: Workspace, conversation: Conversation, event: Event, path: str) -> tuple[str, str]:
    """A revert's id and its line, or two empty texts."""
    if os.path.getsize(workspace.repository.root / path) > _LARGEST_FILE:
        return "", ""
    source = cache(lambda: _source(workspace, path))
    if not (known := _known(workspace, conversation, path, source)):
        return "", ""
    from holdfast.history.reverted_code import Site

    quoted = list(_texts(event.tool_input))
    here = [sha for sha, *site in known if source().is_edited_at(Site(*site), quoted)]
    if not (new := [sha for sha in here if not conversation.knows(f"revert-{sha}")]):
        return "", ""
    from holdfast.history.reading import peek_history

    return peek_history(workspace, lambda history: _line(workspace, history, path, new)) or ("", "")


def _known(workspace: Workspace, conversation: Conversation, path: str, source: "Callable[[], Source]") -> Known:
    """The file's reverts. The conversation keeps them, so that further edits need neither the index nor git."""
    head = workspace.repository.head()
    with suppress(ValueError, TypeError):
        at, kept = json.loads(conversation.get(_KNOWN + path) or "")
        if at == head:
            return [(sha, site, removed) for sha, site, removed in kept]
    from holdfast.history.reading import peek_history

    def look_up(history: "History") -> Known:
        found = _sites(workspace, history, path, source)
        if history.complete:
            conversation.set(*(_KNOWN + path, json.dumps([head, found])) if found else (_NONE + path, ""))
        return found

    return peek_history(workspace, look_up) or []


def _sites(workspace: Workspace, history: "History", path: str, source: "Callable[[], Source]") -> Known:
    if not (shas := list(dict.fromkeys(pair.revert.sha for pair in history.reverts(path)))[:_MOST_REVERTS]):
        return []
    from holdfast.git.file_versions import hunks

    patches = hunks(workspace.repository, shas, history.names(path))
    return [(sha, *source().site(patches.get(sha, []))) for sha in shas]


def _line(workspace: Workspace, history: "History", path: str, shas: list[str]) -> tuple[str, str]:
    """The id of one of these reverts, and what to say of it. One that gives a reason is preferred."""
    from holdfast.history.disclosure import Disclosure
    from holdfast.hooks.framing import inert_line

    may_quote = Disclosure(workspace, history).may_quote
    pairs = [pair for pair in history.reverts(path) if pair.revert.sha in shas and all(map(may_quote, pair))]
    if not pairs:
        return "", ""
    pair = min(pairs, key=lambda pair: not pair.reason)
    change = f'An earlier change to this code in {inert_line(path, 200)}, "{inert_line(pair.original.subject, 150)}",'
    reason = f'Its message says: "{inert_line(pair.reason, 400)}"' if pair.reason else "It gives no reason."
    return pair.revert.sha, f"{change} was reverted by commit {pair.revert.sha[:10]} on {pair.revert.date}. {reason}"


def _source(workspace: Workspace, path: str) -> "Source":
    from holdfast.history.reverted_code import Source
    from holdfast.model.text import decode

    return Source(decode((workspace.repository.root / path).read_bytes()))


def _texts(value: object) -> Iterator[str]:
    """The texts among a tool's arguments, at any depth, less the names of files."""
    if isinstance(value, str):
        yield value.replace("\r\n", "\n")
    elif isinstance(value, dict):
        yield from _texts([each for key, each in value.items() if not key.lower().endswith(("path", "file"))])
    elif isinstance(value, list):
        yield from (text for each in value for text in _texts(each))
