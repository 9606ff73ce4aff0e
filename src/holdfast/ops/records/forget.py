"""Delete records for good: from the store, the inbox, the index and `undo`. It says where git still has them."""

import glob
from typing import TYPE_CHECKING, Annotated

from holdfast.git.past import commits_holding
from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import PEOPLE_PRESENT, Effect, Positional, Result, WriteRequest, operation
from holdfast.ops.records.candidates import record_of, review_by
from holdfast.ops.records.kept import drop_copy
from holdfast.ops.records.lookup import Lookup
from holdfast.ops.records.publishing import mark_replaced
from holdfast.ops.records.results import ShownRecord
from holdfast.ops.workspace import Workspace
from holdfast.store.journal import changes_mentioning

if TYPE_CHECKING:
    from holdfast.store.changes import Change


class Forget(WriteRequest):
    ids: Annotated[list[str], Positional("ID"), Doc("The records or candidates.")]
    yes: Annotated[bool, Doc("Confirm it. Nothing undoes `forget`.")] = False


class ForgetResult(Result):
    records: Annotated[list[ShownRecord], Doc("What was deleted, without its text.")]
    remains: Annotated[list[str], Doc("Where a copy is still held, which Holdfast does not rewrite.")]
    dry_run: bool

    def text(self) -> str:
        lines = [
            f"{'Would forget' if self.dry_run else 'Forgot'} `{record.id}` {record.title}" for record in self.records
        ]
        return "\n".join([*lines, "", *(self.remains or ["No commit in git history here has it."])])


@operation(effect=Effect.WRITE, actors=PEOPLE_PRESENT, example="holdfast forget k7m2 --yes")
def forget(workspace: Workspace, request: Forget) -> ForgetResult:
    with workspace.writing("forget") as change:
        lookup = Lookup(workspace)
        names = lookup.distinct(request.ids)
        if not request.yes and not workspace.dry_run:
            hint = "add --yes to go on, or use `holdfast archive`, which can be undone."
            raise HoldfastError("INVALID_INPUT", "forget deletes for good, so it needs --yes", hint)
        change.undoable = False
        records = [_erase(lookup, change, name) for name in names]
    if not workspace.dry_run:
        _purge_caches(workspace, records)
    remains = [line for record in records for line in _remains(workspace, record)]
    return ForgetResult([ShownRecord.of(record.replace(body="")) for record in records], remains, workspace.dry_run)


def _erase(lookup: Lookup, change: "Change", name: str) -> Record:
    workspace, inbox = lookup.workspace, lookup.inbox
    found = lookup.find(name)
    record = found if isinstance(found, Record) else record_of(workspace, found)
    if isinstance(found, Record):
        mark_replaced(lookup, change, record)
        lookup.records.delete(change, record)
    drop_copy(change, record.id)
    # A proposal to archive or confirm a record quotes its title.
    about_it = [
        each.proposal.record for each in map(inbox.candidate, inbox.ids) if each and each.proposal.target == record.id
    ]
    for gone in (record, *about_it):
        proposed = inbox.candidate(gone.id)
        inbox.erase(change, review_by(workspace, "forgotten", proposed.proposal.record if proposed else gone))
    # `undo` keeps what each change wrote. These marks are the record's id in a list, its inbox file, and its own file.
    for mark in (f'"{record.id}"', f"/{record.id}.", "/".join(record.path.split("/")[-2:])):
        for path in changes_mentioning(workspace.control, mark):
            change.write("control", path, None, based_on=change.read("control", path))
    return record


def _purge_caches(workspace: Workspace, records: list[Record]) -> None:
    from holdfast.ops.review.served import forget_usage
    from holdfast.ops.search.upkeep import purge_record

    for record in records:
        purge_record(workspace, record.id, [record.path])
    forget_usage(workspace, [record.id for record in records])


def _remains(workspace: Workspace, record: Record) -> list[str]:
    """Where the record's text outlives it. Its file may once have had another name, or been in another scope."""
    lines = []
    home = workspace.global_root
    repositories = [
        workspace.found_repository,
        Repository(home, home / ".git") if (home / ".git/HEAD").exists() else None,
    ]
    for repository in filter(None, repositories):
        patterns = [f":(glob)**/*-{glob.escape(record.id)}.md"]
        if (file := (repository.root / record.path)).is_relative_to(repository.root) and ".git" not in file.parts:
            patterns.append(f":(literal){file.relative_to(repository.root).as_posix()}")
        if commits := commits_holding(repository, patterns):
            lines.append(
                f"The git history of {repository.root} still has {record.id}, in {counted(len(commits), 'commit')} "
                f"({', '.join(commits[:5])}), and so does every clone of it. Only rewriting that history removes it."
            )
    sessions = [source.reference[8:] for source in record.sources if source.reference.startswith("session ")]
    lines += [f"Session {session}, which {record.id} came from, is unchanged." for session in sessions]
    return lines
