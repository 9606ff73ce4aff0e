"""Deleting a record for good, with every copy that Holdfast has made of it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from holdfast.formats.record_file import read_record
from holdfast.model.actor import parse_actor
from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import EDIT_OF, Proposal
from holdfast.model.records import Record
from holdfast.model.text import folded
from holdfast.records.candidates import record_of, review_by
from holdfast.records.kept import drop_copy
from holdfast.records.lookup import Lookup, changing
from holdfast.records.publishing import mark_replaced
from holdfast.records.trigger_table import drop_trigger_tables
from holdfast.records.usage import usage_log
from holdfast.review.remains import Forgotten, store_folders
from holdfast.search.maintenance import purge_records
from holdfast.standing.proof_verdicts import drop_verdicts
from holdfast.store.changes import Change
from holdfast.store.conversations import drop_anchor_cache, fallback_folder
from holdfast.store.copies import Texts, delete_holders
from holdfast.store.forgotten import ForgottenGlobals
from holdfast.store.inbox import Inbox
from holdfast.store.journal import CHANGES, as_bytes, read_change
from holdfast.store.sessions import encode_session, read_sessions, session_file
from holdfast.store.trails import Trails
from holdfast.workspace import Workspace


def erase(lookup: Lookup, change: Change, names: list[str]) -> tuple[list[Record], Forgotten]:
    """Delete records or candidates, and their copies in the control plane. Return them, and every version found."""
    workspace, records = lookup.workspace, []
    for found in map(lookup.find, names):
        if isinstance(found, Record):
            mark_replaced(lookup, change, found)
            lookup.records.delete(change, found)
        records.append(found if isinstance(found, Record) else record_of(workspace, found))
    forgotten = _erase_copies(lookup, change, {record.id for record in records}, records)
    if ids := forgotten.global_ids():
        change.afterwards(lambda: ForgottenGlobals(workspace.global_root, workspace.cache_dir).add(ids))
    return records, forgotten


def purge_caches(workspace: Workspace, forgotten: Forgotten) -> None:
    """Remove the records from all that is derived: the index, usage counts, verdicts, trails and other caches."""
    cache_dir, texts = workspace.cache_dir, Texts(forgotten.texts())
    purge_records(workspace, forgotten.ids, [record.path for record in forgotten.records])
    usage_log(workspace).forget(forgotten.ids)  # Even if the log has been turned off since.
    drop_verdicts(workspace, forgotten.versions)
    drop_anchor_cache(cache_dir)
    drop_trigger_tables(cache_dir)
    Trails(cache_dir).drop_quotations(lambda note: bool(texts.found_in(note.encode("utf-8", "replace"))))
    delete_holders(texts, cache_dir, fallback_folder(cache_dir))
    # A line that another record has too, as from a template, must not cost that record its `undo`.
    shared = set().union(*texts.files_in(*store_folders(workspace)).values())
    delete_holders(Texts(forgotten.texts() - shared), workspace.control.home / CHANGES)


def follow_global_store(workspace: Workspace) -> None:
    """Drop this clone's copies of the global records that were forgotten elsewhere. A failure is tried again later."""
    listed = ForgottenGlobals(workspace.global_root, workspace.cache_dir)
    if not (waiting := listed.waiting()):
        return
    # It finishes what a person asked for, and must see what is kept from agents.
    workspace = Workspace(workspace.cwd, parse_actor("human"), caches=workspace.caches)
    with suppress(HoldfastError, OSError):
        with changing(workspace, "forget") as (lookup, change):
            if change.pending:
                return
            change.undoable = False
            ids = {name for name in waiting if "forgotten" not in lookup.inbox.verdicts(name)}
            forgotten = _erase_copies(lookup, change, {name for name in ids if not lookup.records.with_id(name)}, [])
        if forgotten.ids:
            purge_caches(workspace, forgotten)
        listed.mark_done(waiting)


def _erase_copies(lookup: Lookup, change: Change, ids: set[str], records: list[Record]) -> Forgotten:
    workspace, inbox = lookup.workspace, lookup.inbox
    proposals = [proposal for name in sorted(inbox.ids) if (proposal := _latest(inbox, name))]
    originals = filter(None, map(inbox.as_proposed, ids & inbox.ids))
    own = [proposal.record for proposal in (*originals, *proposals) if proposal.id in ids]
    titles = {folded(record.title) for record in (*records, *own)}
    quoting = [each.record for each in proposals if _quotes(each, ids, titles) and not lookup.records.with_id(each.id)]
    gone = {record.id: record for record in (*records, *own, *quoting)}
    for record in gone.values():
        drop_copy(change, record.id)
        inbox.erase(change, review_by(workspace, "forgotten", record))
    # A file that was made by hand may not have its id in it.
    marks = [*ids, *gone, *("/".join(record.path.split("/")[-2:]) for record in records)]
    versions = [*records, *own, *(each for each in _erase_saved_changes(workspace, change, marks) if each.id in ids)]
    _erase_from_sessions(workspace, change, [*versions, *quoting])
    return Forgotten(ids, records, versions)


def _latest(inbox: Inbox, name: str) -> Proposal | None:
    """A proposal after its edits, even one that was withdrawn."""
    candidate = inbox.candidate(name)
    return candidate.proposal if candidate else inbox.as_proposed(name)


def _quotes(proposal: Proposal, ids: set[str], titles: set[str]) -> bool:
    """A proposal to archive or confirm a record quotes its title, and a replacement may have inherited that."""
    inherited = not ids.isdisjoint(proposal.subjects) and folded(proposal.record.title) in titles
    return proposal.target in ids or inherited or proposal.details.get(EDIT_OF) in ids


def _erase_saved_changes(workspace: Workspace, change: Change, marks: list[str]) -> list[Record]:
    """Delete the saved changes that have any of these ids or paths, and return the records that they held."""
    if not marks:
        return []
    mentioned = re.compile(rb"(?<![a-z0-9])(?:%b)(?![a-z0-9])" % b"|".join(map(re.escape, _as_saved(marks))))
    held: list[Record] = []
    for path in workspace.control.files(CHANGES):
        if mentioned.search(workspace.control.read(path) or b""):
            with suppress(HoldfastError):  # A damaged one goes too.
                held += _records_in(workspace, path.rpartition("/")[2].removesuffix(".json"))
            change.write("control", path, None, based_on=change.read("control", path))
    return held


def _as_saved(marks: Iterable[str]) -> Iterator[bytes]:
    return (json.dumps(mark)[1:-1].encode() for mark in marks)


def _records_in(workspace: Workspace, change_id: str) -> Iterator[Record]:
    intent = read_change(workspace.control, change_id)
    for edit in intent.edits if intent else ():
        scope = "local" if edit.place == "control" else edit.place
        for data in map(as_bytes, (edit.before, edit.after) if edit.path.endswith(".md") else ()):
            if data and (record := read_record(data, edit.path, scope).record):
                yield record


def _erase_from_sessions(workspace: Workspace, change: Change, versions: list[Record]) -> None:
    """Take the candidates out of the wraps that offered them. `sync` never sends that part, so clones still agree."""
    titles = {folded(record.title) for record in versions}
    for session in read_sessions(workspace.control, workspace.warn) if titles else ():
        others = [each for each in session.promotion_candidates if folded(each.title) not in titles]
        path = session_file(session.session_id)
        if others != session.promotion_candidates and (before := change.read("control", path)):
            change.write("control", path, encode_session(session.replace(promotion_candidates=others)), based_on=before)
