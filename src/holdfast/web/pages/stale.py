"""Stale records: each beside what became of its code."""

from starlette.responses import Response

from holdfast.ops.archive import archive
from holdfast.ops.confirm import confirm
from holdfast.records.candidates import pending
from holdfast.review.view import stale_records, stale_view
from holdfast.web.pages.inbox import chosen, move_on
from holdfast.web.paging import Queue
from holdfast.web.visit import Page, Visit, named


def show(visit: Visit) -> Response:
    records = stale_records(visit.workspace)
    visit.site.stale_count.last = len(records)
    queue = Queue(records, records, visit.asked("id"), visit.asked("page"))
    if queue.current is None:
        return visit.page("stale_empty.html")
    name = queue.current.id
    waiting = [each for each in pending(visit.workspace) if name in (each.target, *each.record.supersedes)]
    return visit.page("stale.html", queue=queue, view=stale_view(visit.workspace, queue.current), waiting=waiting)


def confirm_chosen(visit: Visit) -> Response:
    moved_to = visit.typed("anchor").strip()
    result = visit.run(
        confirm, ids=chosen(visit), anchors=[moved_to] * bool(moved_to), drop_gone=bool(visit.typed("drop_gone"))
    )
    return move_on(visit, f"Confirmed {named([record.title for record in result.records])}.")


def archive_chosen(visit: Visit) -> Response:
    result = visit.run(archive, ids=chosen(visit))
    return move_on(visit, f"Archived {named([record.title for record in result.records])}.")


PAGES = [Page("/stale", show, {"confirm": confirm_chosen, "archive": archive_chosen})]
