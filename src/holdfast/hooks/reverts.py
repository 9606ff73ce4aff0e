"""After an edit: one line, once, if an earlier change to that code was reverted."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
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
_MOST_REVERTS = 4
_LARGEST_FILE = 1_000_000

Known = list[tuple[str, str, list[int], list[int]]]
"""Each revert's id, the line to say of it, and its site."""


def about_reverts(workspace: Workspace, conversation: Conversation, event: Event, paths: list[str]) -> str:
    """The line for the first of the edited files whose edit is where a change was reverted."""
    for path in paths if workspace.settings.search.history else ():
        if conversation.knows(_KNOWN + path) or conversation.get(_NONE + path) is not None:
            continue
        with suppress(OSError, HoldfastError):
            if line := _about_file(workspace, conversation, event, path):
                return line
    return ""


def _about_file(workspace: Workspace, conversation: Conversation, event: Event, path: str) -> str:
    if os.path.getsize(workspace.repository.root / path) > _LARGEST_FILE:
        return ""
    if not (known := _known(workspace, conversation, path)):
        return ""
    from holdfast.history.reverted_code import Site

    source, quoted = _source(workspace, path), list(_texts(event.tool_input))
    for sha, line, kept, removed in known:
        if source.is_edited_at(Site(kept, removed), quoted) and conversation.tell(f"revert-{sha}"):
            conversation.tell(_KNOWN + path)
            return line
    return ""


def _known(workspace: Workspace, conversation: Conversation, path: str) -> Known:
    """The file's reverts. The conversation keeps them, so that further edits need neither the index nor git."""
    head = workspace.repository.head()
    with suppress(ValueError, TypeError):
        at, kept = json.loads(conversation.get(_KNOWN + path) or "")
        if at == head:
            return [(sha, line, site, removed) for sha, line, site, removed in kept]
    from holdfast.history.reading import peek_history

    def look_up(history: "History") -> Known:
        found = _reverts(workspace, history, path)
        if history.complete:
            conversation.set(*(_KNOWN + path, json.dumps([head, found])) if found else (_NONE + path, ""))
        return found

    return peek_history(workspace, look_up) or []


def _reverts(workspace: Workspace, history: "History", path: str) -> Known:
    if not (reverts := history.reverts(path)):
        return []
    from holdfast.git.file_versions import hunks
    from holdfast.history.disclosure import Disclosure
    from holdfast.hooks.framing import inert_line

    disclosure = Disclosure(workspace, history)
    reverts = [pair for pair in reverts if all(map(disclosure.may_quote, pair))]
    reverts = sorted(reverts, key=lambda pair: not pair.revert.body)[:_MOST_REVERTS]
    ids = {pair.revert.id for pair in reverts}
    names = {name for touch in history.touches(path) if touch.id in ids for name in (touch.path, touch.source) if name}
    patches, source = (
        hunks(workspace.repository, [pair.revert.sha for pair in reverts], names),
        _source(workspace, path),
    )
    found: Known = []
    for original, revert in reverts:
        reason = f'Its reason: "{inert_line(revert.body, 400)}"' if revert.body else "It gives no reason."
        change = f'An earlier change to this code in {inert_line(path, 200)}, "{inert_line(original.subject, 150)}",'
        line = f"{change} was reverted by commit {revert.sha[:10]} on {revert.date}. {reason}"
        found.append((revert.sha, line, *source.site(patches.get(revert.sha, []))))
    return found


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
