"""Activity: what was done to memory, and taking it back."""

from starlette.responses import Response

from holdfast.model.errors import HoldfastError
from holdfast.ops.log import log
from holdfast.ops.undo import undo
from holdfast.web.paging import PAGE_SIZE, Pager, page_number
from holdfast.web.rendering import without_ids
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit


def show(visit: Visit) -> Response:
    found = visit.run(log, limit=page_number(visit.asked("page")) * PAGE_SIZE)
    pager = Pager(len(found.entries), visit.asked("page"), more=found.more)
    return visit.page("activity.html", events=pager.of(found.entries), pager=pager)


def undo_event(visit: Visit) -> Response:
    """Undo one entry of the log. The id is required, since without one `undo` would pick the latest."""
    if not (name := visit.typed("id").strip()):
        raise HoldfastError("INVALID_INPUT", "the form names nothing to undo", "use one of the Undo buttons.")
    undone = visit.run(undo, id=name).undone
    text = "Redone." if undone.undoes else f"Undone: {without_ids(undone.what())}"
    return visit.tell(text, Address(visit.path, page=visit.asked("page")))


def undo_step(visit: Visit) -> Response:
    """The Undo button of a confirmation note. The next note offers the step before, so repeating walks back."""
    note = visit.site.notes.get(visit.typed("note"))
    if note is None or note.step is None:
        raise HoldfastError("NOT_FOUND", "this Undo is no longer on offer", "the Activity page has every change.")
    for change in reversed(note.step.changes):
        visit.run(undo, id=change)
    visit.site.last_step = note.step.earlier
    return visit.tell(f"Undone: {note.step.text}", note.step.address, note.step.earlier)


PAGES = [Page("/activity", show, {"revert": undo_event})]
