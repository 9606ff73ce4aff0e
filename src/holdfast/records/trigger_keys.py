"""What brings a record to an agent: its triggers, the messages that it quotes, and the folders where it applies."""

import time
from collections.abc import Iterator

from holdfast.formats.record_file import read_record
from holdfast.model.access import may_know
from holdfast.model.anchors import parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.lifecycle import retired_by
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.records import Record, Triggers
from holdfast.model.secrets import mask_secrets
from holdfast.records.error_triggers import quoted_messages
from holdfast.store.places import Store, read_file

Key = tuple[str, str]
"""A column of the trigger table, and a value in it."""


def keys_of(record: Record) -> list[Key]:
    """A record's keys. None has a secret in it, because they are cached."""
    keys = [("retires", old) for old in retired_by(record.id, record.status, record.supersedes)]
    if record.status != "active" or not may_know(record, is_agent=True):
        return keys
    triggers, anchored = record.triggers or Triggers(), (parse_target(anchor.target) for anchor in record.anchors)
    places = [target.path for target in (*map(parse_target, record.applies or ()), *anchored) if target.is_whole]
    for column, values in (("commands", triggers.commands), ("errors", triggers.errors), ("places", places)):
        keys += [(column, value) for value in values if mask_secrets(value) == value]
    # A checkpoint or a plan quotes an error that it met. It does not explain it.
    if record.kind not in ("checkpoint", "plan") and quoted_messages(text := f"{record.title}\n{record.prose}"):
        keys += [("quotes", quote) for quote in quoted_messages(mask_secrets(text))]
    return keys


def read_keys(store: Store, names: list[str], seconds: float) -> Iterator[tuple[str, list[Key]]]:
    """The keys of as many of a store's files as there is time for. Guards, and what may retire them, come first."""
    deadline = time.monotonic() + seconds
    later = []
    for name in names:
        if time.monotonic() > deadline + seconds:
            return
        data = _bytes(store, name)
        if b"triggers" in data or b"supersedes" in data:
            yield name, _keys(data, name, store)
        else:
            later.append((name, data))
    yield from ((name, _keys(data, name, store)) for name, data in later if time.monotonic() < deadline)


def _keys(data: bytes, name: str, store: Store) -> list[Key]:
    record = read_record(data, f"{store.folder}/{name}".lstrip("/"), store.scope).record if data else None
    return keys_of(record) if record else []


def _bytes(store: Store, name: str) -> bytes:
    try:
        return read_file(store.root / name, 2 * RECORD_BYTES) or b""
    except (HoldfastError, OSError):
        return b""
