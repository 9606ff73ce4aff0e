"""Work: who is live, the trails that no wrap has taken up, and each thread's state and timeline."""

from starlette.responses import Response

from holdfast.model.secrets import masked
from holdfast.ops.threads import threads
from holdfast.web.paging import Pager
from holdfast.web.visit import Page, Visit
from holdfast.working.trails import list_trails

_WRAPS_SHOWN = 50


def show(visit: Visit) -> Response:
    found = sorted(visit.run(threads, all=True, wraps=_WRAPS_SHOWN).threads, key=lambda thread: thread.done)
    pager = Pager(len(found), visit.asked("page"))
    return visit.page("work.html", threads=pager.of(found), pager=pager, trails=masked(list_trails(visit.workspace)))


PAGES = [Page("/work", show)]
