"""The checks that an audit makes."""

import time
from collections import defaultdict
from collections.abc import Iterator

from holdfast.core_memory.loading import page_of
from holdfast.model.access import may_read, may_retrieve
from holdfast.model.actor import Actor
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES
from holdfast.model.records import Record, is_record_path, seconds_at
from holdfast.model.secrets import find_secrets
from holdfast.model.text import counted, decode, one_line
from holdfast.records.candidates import pending
from holdfast.records.catalog import StoredRecords
from holdfast.records.usage import usage_log
from holdfast.records.vanished import vanished_files
from holdfast.review.dismissals import with_keys
from holdfast.review.findings import Finding, about, command, in_file, named, quoted
from holdfast.review.links import link_findings
from holdfast.review.pairs import paired
from holdfast.review.sources import broken_sources
from holdfast.standing.assess import assess
from holdfast.store.inbox import REVIEWS
from holdfast.store.places import read_file
from holdfast.workspace import Workspace

_DAY = 24 * 60 * 60
_CHECKPOINT_DAYS = 30
_CANDIDATE_DAYS = 14
_OFTEN_SERVED = 5
_MOST_FROM_USAGE = 10


class Inspection:
    """One audit. For an agent, its findings never name or quote a human-only or unreviewed record."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.now = time.time()
        self.is_agent = workspace.actor.is_agent
        # Links are followed through every record, or one that an agent cannot see would look like a broken link.
        self.stored = StoredRecords(Workspace(workspace.cwd, Actor(is_agent=False), caches=workspace.caches))
        self.every = self.stored.select((), expired=True)
        self.visible = [record for record in self.every if may_read(record, is_agent=self.is_agent)]
        self.live = [record for record in self.visible if may_retrieve(record, is_agent=self.is_agent, now=self.now)]

    def findings(self) -> list[Finding]:
        links = list(self._links())
        forks = [set(finding.ids) for finding in links if finding.code == "FORK"]
        distinct = list({record.id: record for record in reversed(self.live)}.values())
        found = [
            *self.secrets(),
            *self._damaged_files(),
            *self._in_doubt(),
            *links,
            *(pair for pair in paired(distinct) if not any(fork.issuperset(pair.ids) for fork in forks)),
            *broken_sources(self.workspace, self.live),
            *self._aged(),
            *self._usage(),
        ]
        withheld = {record.id for record in self.every if not may_read(record, is_agent=self.is_agent)}
        return with_keys((finding for finding in found if withheld.isdisjoint(finding.ids)), self.live)

    def secrets(self) -> Iterator[Finding]:
        """The findings of secrets alone."""
        for record in self.visible:
            if record.scope != "attached" and (complaint := _secret_in(record.path, self.stored.content_of(record))):
                is_editable = record.status in ("active", "archived") and find_secrets(f"{record.title}\n{record.body}")
                finding = in_file(record.path, "SECRET", complaint, [record.id])
                yield finding.replace(fix=command("edit", record.id)) if is_editable else finding
        for path, data in self._other_files():
            if (complaint := _secret_in(path, data)) and page_of(self.workspace, decode(data), path):
                yield in_file(path, "SECRET", complaint, [])

    def _other_files(self) -> Iterator[tuple[str, bytes]]:
        """Core memory, indexes and, for a person, files that could not be read as records."""
        read = {record.path for record in self.every}
        for store in self.workspace.stores():
            for name in sorted(store.names()) if store.scope != "attached" else ():
                path = self.workspace.shown(store.root / name)
                if name.lower().endswith(".md") and path not in read and not (self.is_agent and is_record_path(name)):
                    try:
                        yield path, read_file(store.file(f"{store.folder}/{name}".lstrip("/")), DOCUMENT_BYTES) or b""
                    except (HoldfastError, OSError):
                        self.workspace.warn("FILE_SKIPPED", f"{path} could not be searched for secrets")

    def _damaged_files(self) -> Iterator[Finding]:
        paths = {record.path for record in self.visible}
        for problem in self.stored.problems(("project", "global", "local")):
            if problem.path in paths or not self.is_agent:  # Nothing tells whom an unreadable file is for.
                yield in_file(problem.path, "UNREADABLE", str(problem), [])
        for record, _ in vanished_files(self.workspace):
            yield about(record, "VANISHED", "was approved, but is in no worktree and no commit", "restore")
        first: dict[str, Record] = {}
        for record in self.visible:
            if record.scope != "attached" and (original := first.setdefault(record.id, record)) is not record:
                complaint = f"{record.path} has the id of {original.path}; delete one file, or one `id:` line"
                yield in_file(record.path, "SHARED_ID", complaint, [record.id])

    def _in_doubt(self) -> Iterator[Finding]:
        ours = [record for record in self.live if record.scope != "attached"]
        for record, now in zip(ours, assess(self.workspace, ours), strict=True):
            reason = f": {one_line(now.evidence[0].text)}" if now.evidence else ""
            if now.standing == "refuted":
                yield about(record, "REFUTED", f"is false now{reason}", "supersede")
            elif now.standing == "doubted":
                yield about(record, "DOUBTED", f"may be false now{reason}", "confirm").replace(fix=command("review"))

    def _links(self) -> Iterator[Finding]:
        reviews = (path.removeprefix(f"{REVIEWS}/") for path in self.workspace.control.files(REVIEWS))
        forgotten = {name.partition(".forgotten.")[0] for name in reviews if ".forgotten." in name}
        stores: defaultdict[str, list[Record]] = defaultdict(list)
        for record in self.every:
            stores[record.scope].append(record)
        stores.pop("attached", None)
        for records in stores.values():
            yield from link_findings(records, forgotten)

    def _aged(self) -> Iterator[Finding]:
        live = {record.path for record in self.live}
        for record in self.visible:
            if record.status != "active" or record.scope == "attached":
                continue
            if record.path not in live:
                yield about(record, "EXPIRED", f"expired on {(record.expires or '')[:10]}", "archive")
            elif record.kind == "checkpoint" and (days := self._days_old(record)) > _CHECKPOINT_DAYS:
                yield about(record, "OLD_CHECKPOINT", f"is {counted(days, 'day')} old", "archive")
        files = [record for record in self.visible if record.status == "candidate" and record.scope != "attached"]
        for record in (*(proposal.record for proposal in pending(self.workspace)), *files):
            if (days := self._days_old(record)) > _CANDIDATE_DAYS:
                message = (
                    f"{record.id if self.is_agent else named(record)} has waited {counted(days, 'day')} for review"
                )
                yield Finding("OLD_CANDIDATE", message, command("review"), [record.id])

    def _days_old(self, record: Record) -> int:
        return int((self.now - (seconds_at(record.created or "") or self.now)) // _DAY)

    def _usage(self) -> Iterator[Finding]:
        if not self.workspace.settings.usage.log:
            return
        usage = usage_log(self.workspace).read()
        unhelpful = [
            record
            for record in self.live
            if usage.served[record.id] >= _OFTEN_SERVED and not usage.was_used(record.id) and record.scope != "attached"
        ]
        for record in sorted(unhelpful, key=lambda record: -usage.served[record.id])[:_MOST_FROM_USAGE]:
            complaint = (
                f"was served {usage.served[record.id]} times, never cited and never marked useful (`feedback --useful`)"
            )
            yield about(record, "NEVER_USEFUL", complaint, "archive")
        for query, count in list(usage.misses.items())[:_MOST_FROM_USAGE]:
            message = f"{quoted(query)} was searched for {count} times and found nothing"
            yield Finding("UNANSWERED", message, command("add", "--kind", "fact", f"--title={query}"))


def _secret_in(path: str, data: bytes) -> str | None:
    found = find_secrets(decode(data))
    if not found:
        return None
    more = f", and {len(found) - 1} more further on" if found[1:] else ""
    return f"{path}, line {found[0].line}, holds what looks like {found[0].kind}{more}; revoke it, then remove it"
