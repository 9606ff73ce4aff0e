"""The records that a command, an error or a new file brings to an agent."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from holdfast.records.trigger_table import Column, TriggerTable
from holdfast.store.places import Store
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.model.records import Record

_MOST_READ = 200


class Triggered:
    """Looks records up in the trigger tables of every store, the local one too."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tables = [(scope, TriggerTable(store, workspace.cache_dir)) for scope, store in _stores(workspace)]

    def records(self, column: Column, matches: Callable[[str], bool]) -> list["Record"]:
        """The records that an agent may be given and that have a matching key, those with the longest key first."""
        found: list[tuple[int, Record]] = []
        for scope, table in self._tables:
            keys = {key: names for key, names in table.column(column).items() if matches(key)}
            if table.unread:
                self._workspace.warn("FILE_SKIPPED", f"the triggers of {table.unread:,} records are not read yet")
            if keys:
                alike = [table] if scope != "project" else [each for its, each in self._tables if its == scope]
                retired = {old for each in alike for old in each.column("retires")}
                found += [pair for pair in _current(table, scope, column, keys) if pair[1].id not in retired]
        found.sort(key=lambda pair: (pair[0], pair[1].created or ""), reverse=True)
        return list({record.id: record for _, record in found}.values())


def prepare_triggers(workspace: Workspace) -> None:
    """Bring the tables up to date, however long that takes, so that no hook has to."""
    for _, store in _stores(workspace):
        TriggerTable(store, workspace.cache_dir, seconds=float("inf")).column("commands")


def _stores(workspace: Workspace) -> list[tuple[str, Store]]:
    local = Store("project", workspace.control.home, "local")
    stores = workspace.stores()
    stores += [Store(store.scope, store.copies, store.folder) for store in stores if store.copies]
    return [*((store.scope, store) for store in stores), ("local", local)]


def _current(table: TriggerTable, scope: str, column: Column, keys: dict[str, list[str]]) -> list[tuple[int, "Record"]]:
    from holdfast.model.access import may_retrieve
    from holdfast.records.rereading import record_at
    from holdfast.records.trigger_keys import keys_of

    found = []
    names = dict.fromkeys(name for key in sorted(keys, key=len, reverse=True) for name in keys[key])
    for name in list(names)[:_MOST_READ]:
        record = record_at(table.store, f"{table.store.folder}/{name}".lstrip("/"), scope)
        if record and may_retrieve(record, is_agent=True, now=time.time()):
            found += [(len(key), record) for kind, key in keys_of(record) if kind == column and key in keys]
    return found
