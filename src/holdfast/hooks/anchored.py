"""The records anchored in some files: quoted the first time, and named again if a change casts doubt on them."""

from collections.abc import Callable, Sequence

from holdfast.hooks.anchor_cache import look_up, seen_before
from holdfast.hooks.framing import inert_line, joined
from holdfast.hooks.line_ranges import Lines, overlaps
from holdfast.model.anchors import Target, parse_target
from holdfast.model.records import Record
from holdfast.model.text import counted
from holdfast.records.local import local_records
from holdfast.records.rereading import reread
from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

_MOST_QUOTED = 12
_MOST_STALE = 5
_ROOM = 4_500


class _Anchored:
    """A record, and the narrowest of its anchors that covers the touched file."""

    def __init__(self, record: Record, path: str, edited: bool) -> None:
        self.record = record
        self.path = path
        self.edited = edited
        self.target = max(_covering(record, path), key=self._narrowness)
        self.narrowness = self._narrowness(self.target)

    def _narrowness(self, target: Target) -> tuple[bool, int]:
        return target.path == self.path, len(target.path)


def about_anchored(
    workspace: Workspace, conversation: Conversation, touches: dict[str, bool], read: Sequence[Lines] = ()
) -> str:
    """What the conversation has not been told of the records anchored in these files, those on lines `read` first."""

    def is_read(each: _Anchored) -> bool:
        return bool(read) and any(overlaps(workspace, at, list(read)) for at in _covering(each.record, each.path))

    def is_new(each: _Anchored) -> bool:
        was_counted = conversation.knows(f"more-at-{each.target.path}")
        return not conversation.knows(each.record.id) and (not was_counted or is_read(each))

    local = local_records(workspace)
    found = [
        _Anchored(record, path, edited)
        for path, edited in touches.items()
        for record in [*_stored(workspace, conversation, path, is_new), *(one for one in local if _covering(one, path))]
    ]
    if not found:
        return ""
    found.sort(key=lambda each: (each.narrowness, each.edited, each.record.created or ""), reverse=True)
    by_id: dict[str, _Anchored] = {}
    for each in found:
        by_id.setdefault(each.record.id, each)
    new = list(filter(is_new, by_id.values()))
    if len(new) > 1:
        new.sort(key=is_read, reverse=True)
    quotes = _quotes(workspace, conversation, new) if new else ""
    just_told = {each.record.id for each in new if conversation.knows(each.record.id)}
    return joined([quotes, _stale_notice(workspace, conversation, [by_id[id] for id in by_id if id not in just_told])])


def _stored(
    workspace: Workspace, conversation: Conversation, path: str, is_new: Callable[[_Anchored], bool]
) -> list[Record]:
    seen = seen_before(workspace, conversation, path)
    if seen is not None and not any(is_new(_Anchored(record, path, False)) for record in seen):
        return seen
    return look_up(workspace, conversation, path)


def _covering(record: Record, path: str) -> list[Target]:
    return [target for place in record.places if (target := parse_target(place)).covers(path)]


def _quotes(workspace: Workspace, conversation: Conversation, new: list[_Anchored]) -> str:
    from holdfast.hooks.quoting import quoted

    items = quoted(workspace, conversation, [each.record for each in new[:_MOST_QUOTED]], _ROOM)
    if not items:
        return ""
    rest = [each for each in new if not conversation.knows(each.record.id)]
    # Mentioned once, so that a folder with hundreds of records does not add a dozen more at every read.
    for place in {each.target.path for each in rest}:
        conversation.tell(f"more-at-{place}")
    if rest:
        items.append(f"At least {len(rest)} more left out: `holdfast why {inert_line(rest[0].path, 200)}`")
    return "\n".join([f"Records about {_paths(new)}:", *items])


def _stale_notice(workspace: Workspace, conversation: Conversation, found: list[_Anchored]) -> str:
    """The records that have come into doubt since they were quoted, or that were only counted and are now edited."""
    suspects = [
        each
        for each in found
        if each.target.path == each.path and each.record.anchors and (each.edited or conversation.knows(each.record.id))
    ]
    if not suspects:
        return ""
    from holdfast.hooks.quoting import heading, mark_doubt_told, standing_now

    whole = {each: record for each in suspects if (record := _with_text(workspace, each.record))}
    checked = zip(whole, standing_now(workspace, list(whole.values())), strict=True)
    stale = [(one, now) for one, now in checked if now.needs_review and mark_doubt_told(conversation, one.record, now)]
    if not stale:
        return ""
    paths = _paths([each for each, _ in stale])
    cause = f"After this edit to {paths}," if any(each.edited for each, _ in stale) else f"{paths} has changed, and"
    lines = [f"{cause} these records may be stale:", *(heading(whole[e], now) for e, now in stale[:_MOST_STALE])]
    if len(stale) > _MOST_STALE:
        lines.append(f"{counted(len(stale) - _MOST_STALE, 'more record')}: `holdfast check`")
    return "\n".join([*lines, "A record that is no longer true can be replaced by a proposal that `supersedes` it."])


def _with_text(workspace: Workspace, record: Record) -> Record | None:
    """A change is weighed against a record's text, which the conversation's cache does not keep."""
    return record if record.title else reread(workspace, record)


def _paths(found: list[_Anchored]) -> str:
    return inert_line(", ".join(dict.fromkeys(each.path for each in found)), 300)
