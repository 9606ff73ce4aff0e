"""Work: each thread's goal, open loops and timeline."""

from starlette.responses import Response

from holdfast.ops.threads import threads
from holdfast.web.paging import Pager
from holdfast.web.visit import Page, Visit

_WRAPS_SHOWN = 50


def show(visit: Visit) -> Response:
    found = sorted(visit.run(threads, all=True, wraps=_WRAPS_SHOWN).threads, key=lambda thread: thread.done)
    pager = Pager(len(found), visit.asked("page"))
    return visit.page("work.html", threads=pager.of(found), pager=pager)


PAGES = [Page("/work", show)]
