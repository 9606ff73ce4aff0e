"""The documents about a touched file: the current ADRs that name it, and those that declare it in front matter."""

import json
from typing import TYPE_CHECKING

from holdfast.hooks.framing import cut, inert, inert_line, joined
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import MIB
from holdfast.model.records import Record
from holdfast.model.text import decode
from holdfast.store.conversations import Conversation
from holdfast.store.places import read_file, safe_path
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.formats.front_matter import FrontMatter

_MOST_FILES = 5
_MOST_NAMED = 3
_MOST_QUOTED = 2
_BODY_BYTES = 600


def about_documents(workspace: Workspace, conversation: Conversation, touches: dict[str, bool]) -> str:
    """Each document is pointed to once, and one with anchors again if an edit casts doubt on it."""
    sections = []
    for path, edited in list(touches.items())[:_MOST_FILES]:
        found = _indexed(workspace, conversation, path)
        wanted = [at for at, is_anchored in found if (edited and is_anchored) or not conversation.knows(at)]
        if matters := {at: matter for at in wanted if at != path and (matter := current_matter(workspace, at))}:
            sections += [_declaring(workspace, conversation, path, matters), _naming(conversation, path, matters)]
            break
    return joined(sections)


def current_matter(workspace: Workspace, path: str) -> "FrontMatter | None":
    """A document as it is now, if an agent may see it."""
    from holdfast.formats.access import read_access
    from holdfast.formats.document_matter import read_document_matter

    try:
        data = read_file(safe_path(workspace.repository.root, path), 2 * MIB)
    except (HoldfastError, OSError):
        return None
    matter = read_document_matter(decode(data or b""))
    return matter if data and read_access(matter)[0] == "all" else None


def _indexed(workspace: Workspace, conversation: Conversation, path: str) -> list[tuple[str, bool]]:
    """What the index had when the conversation first touched a file."""
    try:
        return [(at, is_anchored) for at, is_anchored in json.loads(conversation.get(f"documents-{path}") or "")]
    except (ValueError, TypeError):
        from holdfast.search.hook_lookup import documents_at

        found = documents_at(workspace, path)
        if found is not None:
            conversation.set(f"documents-{path}", json.dumps(found))
        return found or []


def _naming(conversation: Conversation, path: str, matters: "dict[str, FrontMatter]") -> str:
    from holdfast.formats.document_places import files_named, is_current, title_of

    untold = (at for at in sorted(matters, reverse=True) if not conversation.knows(at))
    naming = [at for at in untold if path in files_named(matters[at], at) and is_current(matters[at], at)]
    named = [
        f"`{inert_line(at, 200)}` ({inert_line(title_of(matters[at], at), 120)})"
        for at in naming
        if conversation.tell(at)
    ]
    more = f"; and {len(named) - _MOST_NAMED} more: `holdfast why {inert_line(path, 200)}`" * (len(named) > _MOST_NAMED)
    return f"ADRs that name {inert_line(path, 200)}: {'; '.join(named[:_MOST_NAMED])}{more}" if named else ""


def _declaring(workspace: Workspace, conversation: Conversation, path: str, matters: "dict[str, FrontMatter]") -> str:
    from holdfast.formats.document_places import declared_record
    from holdfast.model.anchors import parse_target

    declared = filter(None, (declared_record(matter, at) for at, matter in matters.items()))
    records = [each for each in declared if any(parse_target(place).covers(path) for place in each.places)]
    if not records:
        return ""
    from holdfast.hooks.quoting import heading, mark_doubt_told, standing_now

    items: list[str] = []
    for record, now in zip(records, standing_now(workspace, records), strict=True):
        is_new = conversation.tell(record.id)
        is_newly_doubted = now.needs_review and mark_doubt_told(conversation, record, now)
        if is_new or is_newly_doubted:
            items.append(heading(record, now) + (_opening(record) if is_new and len(items) < _MOST_QUOTED else ""))
    return "\n".join([f"Documents about {inert_line(path, 200)}:", *items[: 2 * _MOST_NAMED]]) if items else ""


def _opening(document: Record) -> str:
    from holdfast.formats.markup import without_comments

    text = inert(without_comments(document.body, document.path))
    body = "".join(f"\n  | {line}" for line in text.splitlines() if line.strip())
    shown = cut(body, _BODY_BYTES)
    return shown if shown == body else f"{shown}\n  (the file has the rest)"
