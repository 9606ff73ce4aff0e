"""The records anchored in some files: quoted the first time, and named again if their code then changes."""

from holdfast.hooks.anchor_cache import look_up, seen_before
from holdfast.hooks.framing import inert_line, joined
from holdfast.model.anchors import Target, parse_target
from holdfast.model.records import Record
from holdfast.model.text import counted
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


def about_anchored(workspace: Workspace, conversation: Conversation, touches: dict[str, bool]) -> str:
    """What the conversation has not been told of the records anchored in these files."""
    local = _local_records(workspace)
    found = [
        _Anchored(record, path, edited)
        for path, edited in touches.items()
        for record in [*_stored(workspace, conversation, path), *(each for each in local if _covering(each, path))]
    ]
    if not found:
        return ""
    found.sort(key=lambda each: (each.narrowness, each.edited, each.record.created or ""), reverse=True)
    by_id: dict[str, _Anchored] = {}
    for each in found:
        by_id.setdefault(each.record.id, each)
    new = [each for each in by_id.values() if not _is_told(conversation, each)]
    quotes = _quotes(workspace, conversation, new) if new else ""
    just_told = {each.record.id for each in new if conversation.knows(each.record.id)}
    return joined([quotes, _stale_notice(workspace, conversation, [by_id[id] for id in by_id if id not in just_told])])


def _stored(workspace: Workspace, conversation: Conversation, path: str) -> list[Record]:
    seen = seen_before(workspace, conversation, path)
    if seen is not None and all(_is_told(conversation, _Anchored(record, path, False)) for record in seen):
        return seen
    return look_up(workspace, conversation, path)


def _covering(record: Record, path: str) -> list[Target]:
    return [target for anchor in record.anchors if (target := parse_target(anchor.target)).covers(path)]


def _local_records(workspace: Workspace) -> list[Record]:
    """This clone's local records. They are not indexed, and most clones have none."""
    if not workspace.control.files("local"):
        return []
    from holdfast.working.from_records import local_records

    return local_records(workspace)


def _is_told(conversation: Conversation, each: _Anchored) -> bool:
    return conversation.knows(each.record.id) or conversation.knows(f"more-at-{each.target.path}")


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
    """The records whose code has changed since they were quoted, or that were only counted and are now edited."""
    suspects = [
        each for each in found if each.target.path == each.path and (each.edited or conversation.knows(each.record.id))
    ]
    if not suspects:
        return ""
    from holdfast.hooks.quoting import freshness_now, heading, mark_stale_told, may_be_stale

    checked = zip(suspects, freshness_now(workspace, [each.record for each in suspects]), strict=True)
    stale = [(one, now) for one, now in checked if may_be_stale(now) and mark_stale_told(conversation, one.record)]
    if not stale:
        return ""
    paths = _paths([each for each, _ in stale])
    cause = f"After this edit to {paths}," if any(each.edited for each, _ in stale) else f"{paths} has changed, and"
    lines = [f"{cause} these records may be stale:", *(heading(e.record, now) for e, now in stale[:_MOST_STALE])]
    if len(stale) > _MOST_STALE:
        lines.append(f"{counted(len(stale) - _MOST_STALE, 'more record')}: `holdfast check`")
    return "\n".join([*lines, "A record that is no longer true can be replaced by a proposal that `supersedes` it."])


def _paths(found: list[_Anchored]) -> str:
    return inert_line(", ".join(dict.fromkeys(each.path for each in found)), 300)
