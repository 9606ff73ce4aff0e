"""Activity: what was done to memory, and taking it back."""

from collections.abc import Iterator

from starlette.responses import Response

from holdfast.activity.changes import Changes
from holdfast.activity.events import Event
from holdfast.activity.members import Members
from holdfast.formats.index_block import is_index
from holdfast.model.errors import HoldfastError
from holdfast.ops.log import log
from holdfast.ops.undo import Undo, undo
from holdfast.records.lookup import Lookup
from holdfast.web.paging import PAGE_SIZE, Pager, page_number
from holdfast.web.rendering import without_ids
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit

_MOST_UNASKED = 10
_FILTERS = ("q", "action", "by")


def show(visit: Visit) -> Response:
    if visit.asked("change"):
        return _show_one(visit)
    filters = {"grep": visit.asked("q"), "actions": visit.asked("action").split(), "actor": visit.asked("by")}
    found = visit.run(log, limit=page_number(visit.asked("page")) * PAGE_SIZE, **filters)
    pager = Pager(len(found.entries), visit.asked("page"), more=found.more)
    lookup = Lookup(visit.workspace)
    rows = [(event, list(_pieces(visit, lookup, event))) for event in pager.of(found.entries)]
    return visit.page("activity.html", rows=rows, pager=pager, narrowed=any(filters.values()))


def _show_one(visit: Visit) -> Response:
    name = visit.asked("change")
    event = next((each for each in visit.run(log, id=name, limit=1000).entries if each.id == name), None)
    if event is None:
        raise HoldfastError("NOT_FOUND", "the log has no such change", "the Activity page lists them all.")
    members, lookup = Members.of(visit.workspace, Changes(visit.workspace), event), Lookup(visit.workspace)
    every = members.all() if event.source == "change" else []
    pager = Pager(len(every), visit.asked("page"))
    rows = [(member, _link_to(visit, lookup, member.id)) for member in pager.of(every)]
    can_split = event.undoable and not event.undoes and members.can_split
    return visit.page("change.html", event=event, rows=rows, pager=pager, can_split=can_split)


def _pieces(visit: Visit, lookup: Lookup, event: Event) -> Iterator[tuple[str, str | None]]:
    """An event's summary in pieces, each with the address of what it names, if that has a page."""
    rest = event.summary
    for name in event.ids:
        title, found, after = rest.partition(f" [{name}]")
        if not found:
            break
        if title.startswith("; "):
            yield "; ", None
        yield title.removeprefix("; "), _link_to(visit, lookup, name)
        rest = after
    yield without_ids(rest), None


def _link_to(visit: Visit, lookup: Lookup, name: str) -> str | None:
    if len(lookup.records.with_id(name)) == 1:
        return visit.link(f"/records/{name}")
    candidate = lookup.inbox.candidate(name) if name in lookup.inbox.ids else None
    if candidate is None or candidate.status == "active":
        return None
    return visit.link("/", id=name) if candidate.status == "candidate" else visit.link(f"/records/{name}")


def undo_event(visit: Visit) -> Response:
    """Undo one entry of the log. The id is required, since without one `undo` would pick the latest."""
    if not (name := visit.typed("id").strip()):
        raise HoldfastError("INVALID_INPUT", "the form names nothing to undo", "use one of the Undo buttons.")
    only = visit.typed("only") or None
    if question := _question(visit, name, only):
        return question
    undone = visit.run(undo, id=name, only=only).undone
    if not only and visit.step and name in visit.step.changes:
        visit.step.is_undone = True
    verb = "Redid" if undone.undoes and not undone.redo else "Undid"
    text = f"{verb} {undone.reverts or undone.action}: {without_ids(undone.summary)}".removesuffix(": ")
    kept = {field: visit.asked(field) for field in (*_FILTERS, "change")}
    return visit.tell(text, Address(visit.path, page=visit.asked("page")), None, **kept)


def undo_step(visit: Visit) -> Response:
    """The Undo button of a note. The next note offers this tab's step before, so repeating walks back."""
    step = visit.step
    if step is None or visit.typed("change") != step.changes[0]:
        raise HoldfastError("NOT_FOUND", "this Undo is no longer on offer", "the Activity page has every change.")
    if Changes(visit.workspace).undone_by(step.changes[-1]):
        step.is_undone = True
        return visit.tell(f"That was undone already, from Activity or a terminal: {step.text}", step.address)
    if question := _question(visit, step.changes[-1], None):
        return question
    for change in reversed(step.changes):
        visit.run(undo, id=change)
    step.is_undone = True
    return visit.tell(f"Undone: {step.text}", step.address)


def _question(visit: Visit, name: str, only: str | None) -> Response | None:
    """The page that asks before a commit or a large change is undone, unless it has been answered."""
    if visit.typed("sure"):
        return None
    plan = undo(visit.site.workspace(), Undo(name, only, dry_run=True))
    size = max(sum(not is_index(path) for path in plan.paths), len(plan.undone.ids))
    if plan.undone.source != "commit" and size <= _MOST_UNASKED:
        return None
    paths = sorted(plan.paths, key=is_index)
    deleted = set(plan.deleted)
    groups = {
        "deletes": [path for path in paths if path in deleted],
        "rewrites": [path for path in paths if path not in deleted],
    }
    return visit.page("undo.html", event=plan.undone, groups=groups)


PAGES = [Page("/activity", show, {"revert": undo_event})]
