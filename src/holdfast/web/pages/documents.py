"""Stale's second list: references in documents to what is no longer there."""

from starlette.responses import Response

from holdfast.model.secrets import masked
from holdfast.model.text import counted
from holdfast.standing.documents.versions import fix_as_shown, shown_references
from holdfast.web.paging import Pager
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit


def show(visit: Visit) -> Response:
    found = shown_references(visit.workspace)
    pager = Pager(len(found), visit.asked("page"))
    rows = [[*masked([each.dead, each.line]), each.version] for each in pager.of(found)]
    return visit.page("documents.html", rows=rows, pager=pager, dead_references=len(found))


def fix(visit: Visit) -> Response:
    results = fix_as_shown(visit.workspace, visit.form.getlist("version"))
    fixed = sum(each.fixed for each in results)
    rest = f" {len(results) - fixed:,} could not be rewritten, and need an editor." * (fixed < len(results))
    here = Address(visit.path)
    return visit.done(f"Rewrote {counted(fixed, 'reference')}.{rest}", then=here, undone=here)


PAGES = [Page("/stale/documents", show, {"fix": fix})]
