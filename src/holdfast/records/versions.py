"""The version of what a person looked at, and the refusal of a decision that is based on another.

A version is up to three marks joined by dots: of the text, of the records that a proposal would replace or change,
and of the anchored code. A version that stops early says nothing about the rest.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated

from holdfast.anchors.current import code_of, freshness
from holdfast.git.removals import renames_since
from holdfast.model.anchors import AnchorState, parse_target
from holdfast.model.errors import HoldfastError, Reason
from holdfast.model.proposals import Proposal
from holdfast.model.records import Anchor, Record, Status, derived_id
from holdfast.model.shape import Doc
from holdfast.records.catalog import StoredRecords
from holdfast.records.lookup import Lookup
from holdfast.records.results import version_of
from holdfast.workspace import Workspace

BasedOn = Annotated[str | None, Doc("The `version` that `show` gave. Refused if it has changed since.")]
EachBasedOn = Annotated[list[str], Doc("The `version` that `show` gave for each. Refused if any has changed since.")]


def version_now(workspace: Workspace, records: StoredRecords, seen: Record | Proposal) -> str:
    """The whole version of a record or a proposal."""
    record = seen if isinstance(seen, Record) else seen.record.replace(status="candidate")
    names = [] if isinstance(seen, Record) else seen.subjects
    subjects = [each for name in names for each in records.with_id(name)]
    code = [mark for each in (record, *subjects) for mark in _code_marks(workspace, each)]
    # A subject that is missing has a mark too, since a pull may bring it before the decision.
    of_subjects = derived_id(repr(list(map(version_of, subjects)))) if names else ""
    of_code = derived_id(repr(code)) if code else ""
    return f"{version_of(record)}.{of_subjects}.{of_code}".rstrip(".")


def text_version(version: str) -> str:
    """The part of a version that is about the text alone."""
    return version.partition(".")[0]


def version_after_edit(version: str, before: Record, after: Record) -> str:
    """The version that someone has seen once they have edited the text themselves."""
    rest = version.split(".")[1:]
    return ".".join([version_of(after), *(rest if after.anchors == before.anchors else rest[:1])])


def require_seen(lookup: Lookup, names: Sequence[str], versions: Sequence[str], status: Status) -> None:
    """Raise `CONFLICT` unless each thing named is at one of the versions. With no versions, nothing is checked.

    `status` is the one that the decision needs. Any other is left for the operation to refuse, as the plainer reason.
    """
    for name in names if versions else ():
        found = lookup.find(name)
        if isinstance(found, Record) and found.id in lookup.inbox.ids and not lookup.inbox.verdicts(found.id):
            # git brought a teammate's record before `sync` brought the verdict, so the inbox still shows it.
            found = (status == "candidate" and lookup.inbox.candidate(found.id)) or found
        if found.status == status:
            require_version(lookup, found if isinstance(found, Record) else found.proposal, versions)


def require_version(lookup: Lookup, seen: Record | Proposal, versions: Sequence[str]) -> None:
    """Raise `CONFLICT` unless it is at one of the versions, if there are any."""
    if not versions:
        return
    text, subjects, code = [*version_now(lookup.workspace, lookup.records, seen).split("."), "", ""][:3]
    given = next((each.split(".") for each in reversed(versions) if text_version(each) == text), None)
    if given is None:
        what, reason = f"{seen.id} changed", Reason("text changed", seen.id)
    elif given[1:2] not in ([], [subjects]):
        what, reason = f"the record that {seen.id} is about changed", Reason("subject changed", seen.id)
    elif given[2:3] not in ([], [code]):
        what, reason = f"the code of {seen.id} changed", Reason("code changed", seen.id)
    else:
        return
    hint = f"`holdfast show {seen.id}` prints it as it is now; redo your change on that."
    raise HoldfastError("CONFLICT", f"{what} since it was read", hint, reason)


def _code_marks(workspace: Workspace, record: Record) -> Iterator[str]:
    """Where each anchor's code is, and what it uses. Its whole file counts, as `confirm` vouches for all of that."""
    if not record.anchors or workspace.found_repository is None:
        return
    code = code_of(workspace)
    for state in freshness(workspace, record, patience=None).anchors:
        place = parse_target(state.now or state.target)
        yield f"{state.state} {place}"
        if state.state != "gone" and (file := code.tree.readable(place.path)):
            # An anchor that was written by hand is `unknown` until `confirm` takes its first fingerprint.
            yield file.digest if state.state == "unknown" else f"{file.digest} {code.reach(place).digest}"


def places_now(workspace: Workspace, record: Record) -> tuple[list[str], list[str]]:
    """The targets that a correction starts from, which are where the record's code is now, and those that are gone."""
    pairs = zip(record.anchors, freshness(workspace, record, patience=None).anchors, strict=True)
    states = [(state.state == "gone" and _after_rename(workspace, each)) or state for each, state in pairs]
    found = dict.fromkeys(state.now or state.target for state in states if state.state != "gone")
    return list(found), [state.target for state in states if state.state == "gone"]


def _after_rename(workspace: Workspace, anchor: Anchor) -> AnchorState | None:
    """An anchor's state in the file that git says its own became. By content alone, edited code is lost in a move."""
    target, repository = parse_target(anchor.target), workspace.repository
    commit = repository.find_commit(anchor.commit) if anchor.commit and anchor.commit.isalnum() else None
    if not commit or not (path := renames_since(repository, commit).get(target.path)):
        return None
    state = code_of(workspace).verify(anchor.replace(target=str(target.replace(path=path))))
    return None if state.state in ("gone", "unknown") else state
