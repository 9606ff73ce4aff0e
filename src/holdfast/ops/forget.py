"""Delete records for good: from the store, the inbox, the index and `undo`. It says where git still has them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from holdfast.git.past import commits_holding
from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import PEOPLE_PRESENT, Effect, operation
from holdfast.records.candidates import record_of, review_by
from holdfast.records.kept import drop_copy
from holdfast.records.lookup import Lookup, changing
from holdfast.records.publishing import mark_replaced
from holdfast.records.results import ShownRecord
from holdfast.store.journal import changes_mentioning
from holdfast.store.sessions import session_file, session_files
from holdfast.workspace import Workspace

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
        return "\n".join([*lines, "", *(self.remains or ["No commit in git history here has its file."])])


@operation(effect=Effect.WRITE, actors=PEOPLE_PRESENT, example="holdfast forget k7m2 --yes")
def forget(workspace: Workspace, request: Forget) -> ForgetResult:
    with changing(workspace, "forget") as (lookup, change):
        names = lookup.distinct(request.ids)
        if not request.yes and not workspace.dry_run:
            hint = "add --yes to go on, or use `holdfast archive`, which can be undone."
            raise HoldfastError("INVALID_INPUT", "forget deletes for good, so it needs --yes", hint)
        change.undoable, proposed = False, lookup.inbox.ids
        records = [_erase(lookup, change, name) for name in names]
    if not workspace.dry_run:
        _purge_caches(workspace, records)
    remains = [line for record in records for line in _in_git_history(workspace, record)]
    remains += (line for each in records for line in _elsewhere(workspace, each, was_proposed=each.id in proposed))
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
    for mark in (f'"{record.id}"', f"/{record.id}.", f"-{record.id}.md", "/".join(record.path.split("/")[-2:])):
        for path in changes_mentioning(workspace.control, mark):
            change.write("control", path, None, based_on=change.read("control", path))
    return record


def _purge_caches(workspace: Workspace, records: list[Record]) -> None:
    from holdfast.records.usage import forget_usage
    from holdfast.search.maintenance import purge_record
    from holdfast.store.conversations import drop_sightings

    for record in records:
        purge_record(workspace, record.id, [record.path])
    forget_usage(workspace, [record.id for record in records])
    drop_sightings(workspace.cache_dir)


def _in_git_history(workspace: Workspace, record: Record) -> Iterator[str]:
    """The commits that hold its file, which may once have had another slug or been in another scope."""
    home = workspace.global_root
    own = Repository(home, home / ".git") if (home / ".git/HEAD").exists() else None
    for repository in filter(None, (workspace.found_repository, own)):
        patterns = [f":(glob)**/*-{record.id}.md"]
        if (file := repository.root / record.path).is_relative_to(repository.root) and ".git" not in file.parts:
            patterns.append(f":(literal){file.relative_to(repository.root).as_posix()}")
        if commits := commits_holding(repository, patterns):
            yield (
                f"The git history of {repository.root} still has {record.id}, in {counted(len(commits), 'commit')} "
                f"({', '.join(commits[:5])}), and so does every clone of it. Only rewriting that history removes it."
            )


def _elsewhere(workspace: Workspace, record: Record, *, was_proposed: bool) -> Iterator[str]:
    from holdfast.sync.remotes import accepted_remote

    cited = {session_file(source.reference.removeprefix("session ")) for source in record.sources}
    for path in cited.intersection(session_files(workspace.control)):
        yield f"The wrap that {record.id} came from is kept: {workspace.shown(workspace.control.path(path))}"
    if was_proposed and workspace.found_repository and accepted_remote(workspace):
        yield f"If `sync` has shared {record.id} as a proposal, the git history of the sync remote still has it."
