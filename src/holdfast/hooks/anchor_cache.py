"""The records that a conversation has seen anchored in a file. Touching it again then needs no index."""

import json
import os
import time
from contextlib import suppress

from holdfast.model.records import Anchor, Record
from holdfast.search.recent_records import changed_folders, changed_records
from holdfast.store.conversations import SEEN, Conversation
from holdfast.store.stamps import changed_since
from holdfast.workspace import Workspace


def look_up(workspace: Workspace, conversation: Conversation, path: str) -> list[Record]:
    """The records in any store that are anchored or apply at a path."""
    from holdfast.search.hook_lookup import records_at

    since = time.time_ns()
    if (records := records_at(workspace, path)) is None:
        return []
    rows = [
        [one.id, one.kind, one.scope, one.path, [at.values() for at in one.anchors], one.applies] for one in records
    ]
    conversation.set(SEEN + path, json.dumps([path, since, rows]))
    return records


def seen_before(workspace: Workspace, conversation: Conversation, path: str) -> list[Record] | None:
    """What `look_up` last found, without their text, unless a store or the index has changed since."""
    try:
        seen_path, since, rows = json.loads(conversation.get(SEEN + path) or "")
        records = [
            Record(id, kind, "", "", scope=scope, path=file, anchors=[Anchor(**at) for at in pins], applies=applies)
            for id, kind, scope, file, pins, applies in rows
        ]
    except (ValueError, TypeError):
        return None
    return None if seen_path != path or _has_changed(workspace, records, since) else records


def _has_changed(workspace: Workspace, records: list[Record], since: int) -> bool:
    stores = workspace.stores()
    if any(changed_folders(store, since) or changed_records(store, since) for store in stores):
        return True
    # A large store is checked only in part, so check these records' own files too.
    bases = {str(store.scope): store.base for store in stores if store.scope != "attached"}
    with suppress(OSError, KeyError), os.scandir(workspace.cache_dir) as cache:
        index = [entry.stat() for entry in cache if entry.name.endswith((".sqlite", "-wal"))]
        files = [os.stat(os.path.join(bases[record.scope], record.path)) for record in records]
        return any(status.st_size and changed_since(status, since) for status in (*index, *files))
    return True
