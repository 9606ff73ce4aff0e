"""Faults in how the records of one store replace each other."""

from collections import defaultdict
from collections.abc import Iterator, Set

from holdfast.model.lifecycle import retired_by
from holdfast.model.records import Record
from holdfast.review.findings import Finding, about, command, in_file, named, quoted


def link_findings(records: list[Record], forgotten: Set[str]) -> Iterator[Finding]:
    """Links to nothing, and records that were replaced in two ways."""
    by_id = {record.id: record for record in records}
    successors: defaultdict[str, list[Record]] = defaultdict(list)
    for record in by_id.values():
        for old in dict.fromkeys(retired_by(record.id, record.status, record.supersedes)):
            successors[old].append(record)
            if old not in by_id and old not in forgotten:
                yield _broken(record, f"supersedes {quoted(old)}, which is not in its store")
    latest = _latest(by_id, successors)
    for record in by_id.values():
        if record.id not in latest:
            yield _broken(record, "leads to a circle of records that supersede each other")
        elif record.status == "superseded" and record.id not in successors and not forgotten:
            # Nothing tells what a forgotten record replaced, so any one of them may explain this.
            yield _broken(record, "is marked superseded, but no record supersedes it")
    for old, followers in successors.items():
        branches = {latest.get(follower.id, frozenset()) for follower in followers} - {frozenset()}
        if len(branches) > 1:
            yield _fork(old, [by_id[tip] for tip in frozenset().union(*branches)])


def _broken(record: Record, complaint: str) -> Finding:
    if record.status == "superseded":
        return in_file(record.path, "BROKEN_LINK", f"{named(record)} {complaint}", [record.id])
    return about(record, "BROKEN_LINK", complaint, "edit")


def _latest(by_id: dict[str, Record], successors: dict[str, list[Record]]) -> dict[str, frozenset[str]]:
    """For each record, the active records at the end of its chain of replacements. One with none is left out."""
    unsettled = {record_id: len(successors.get(record_id, ())) for record_id in by_id}
    ready = [record_id for record_id, count in unsettled.items() if not count]
    latest: dict[str, frozenset[str]] = {}
    while ready:
        record = by_id[ready.pop()]
        ends = [latest[follower.id] for follower in successors.get(record.id, ())]
        latest[record.id] = frozenset([record.id] if record.status == "active" else []).union(*ends)
        for old in set(retired_by(record.id, record.status, record.supersedes)).intersection(unsettled):
            unsettled[old] -= 1
            if not unsettled[old]:
                ready.append(old)
    return latest


def _fork(old: str, tips: list[Record]) -> Finding:
    *older, newest = sorted(tips, key=lambda tip: (tip.created or "", tip.id))
    message = f"{old} has more than one active replacement: {', '.join(map(named, [*older, newest]))}"
    spare = [tip.id for tip in older]
    return Finding("FORK", message, command("archive", *spare), [old, *spare, newest.id], newest.path)
