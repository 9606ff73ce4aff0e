"""The chain of records that replaced each other."""

from graphlib import CycleError, TopologicalSorter

from holdfast.model.records import Record
from holdfast.records.catalog import StoredRecords


def lineage(records: StoredRecords, start: list[Record]) -> list[Record]:
    """Every record that is linked to these, each after those that it replaced."""
    family: dict[str, Record] = {}
    waiting = list(start)
    while waiting:
        record = waiting.pop()
        if family.setdefault(record.id, record) is record:
            waiting += (
                relative
                for relative in (*records.predecessors(record), *records.successors(record))
                if relative.id not in family
            )
    by_age = sorted(family.values(), key=lambda record: (record.created or "", record.id))
    try:
        order = TopologicalSorter({record.id: record.supersedes for record in by_age}).static_order()
        return [family[record_id] for record_id in order if record_id in family]
    except CycleError:  # Only a hand edit makes one, and `audit` reports it.
        return by_age
