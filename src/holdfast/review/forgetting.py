"""Deleting a record for good, and finding the commits that still hold it."""

from collections.abc import Iterator

from holdfast.git.history import commits_holding
from holdfast.git.repository import Repository
from holdfast.model.records import Record
from holdfast.model.text import counted
from holdfast.records.candidates import record_of, review_by
from holdfast.records.kept import drop_copy
from holdfast.records.lookup import Lookup
from holdfast.records.publishing import mark_replaced
from holdfast.records.trigger_table import drop_trigger_tables
from holdfast.records.usage import usage_log
from holdfast.search.maintenance import purge_record
from holdfast.store.changes import Change
from holdfast.store.conversations import drop_anchor_cache
from holdfast.store.journal import changes_mentioning
from holdfast.store.trails import Trails
from holdfast.workspace import Workspace


def erase(lookup: Lookup, change: Change, name: str) -> Record:
    """Delete a record or candidate, the proposals about it, and the copies that `undo` keeps."""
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


def purge_caches(workspace: Workspace, records: list[Record]) -> None:
    """Remove the records from the index, the usage counts and the hooks' cache."""
    for record in records:
        purge_record(workspace, record.id, [record.path])
    usage_log(workspace).forget({record.id for record in records})  # Even if the log has been turned off since.
    drop_anchor_cache(workspace.cache_dir)
    drop_trigger_tables(workspace.cache_dir)
    Trails(workspace.cache_dir).drop_summaries()


def in_git_history(workspace: Workspace, record: Record) -> Iterator[str]:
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
