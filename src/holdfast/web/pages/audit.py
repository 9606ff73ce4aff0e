"""The audit. It has a page of its own, because it reads and compares every record."""

from starlette.responses import RedirectResponse, Response

from holdfast.model.errors import HoldfastError
from holdfast.ops.audit import audit
from holdfast.ops.restore import restore
from holdfast.records.catalog import StoredRecords
from holdfast.records.vanished import vanished_files
from holdfast.records.versions import version_now
from holdfast.review.dismissals import set_dismissed
from holdfast.review.findings import Finding
from holdfast.web.paging import Pager
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit, named

_QUEUES = {"OLD_CANDIDATE": "/", "DOUBTED": "/stale", "REFUTED": "/stale"}


def show(visit: Visit) -> Response:
    stored = StoredRecords(visit.workspace)
    # Taken before the audit, so that a change in between leads to a refusal.
    versions = {lost.id: version_now(visit.workspace, stored, lost) for lost, _ in vanished_files(visit.workspace)}
    result, code = visit.run(audit, dismissed=bool(visit.asked("dismissed"))), visit.asked("code")
    chosen = [finding for finding in result.findings if finding.code == code] or result.findings
    pager, code = Pager(len(chosen), visit.asked("page")), code if code in result.counts else ""
    rows = [(finding, links_of(visit, stored, finding)) for finding in pager.of(chosen)]
    return visit.page("audit.html", result=result, rows=rows, pager=pager, code=code, versions=versions)


def links_of(visit: Visit, stored: StoredRecords, finding: Finding) -> dict[str, str]:
    """The address for each id that has a page. One that no file has, or that two have, has none."""
    if queue := _QUEUES.get(finding.code):
        return {name: visit.link(queue, id=name) for name in finding.ids}
    return {name: visit.link(f"/records/{name}") for name in finding.ids[:3] if len(stored.with_id(name)) == 1}


def dismiss(visit: Visit) -> Response:
    return _set(visit, dismissed=True)


def bring_back(visit: Visit) -> Response:
    return _set(visit, dismissed=False)


def _set(visit: Visit, *, dismissed: bool) -> Response:
    found = [each for each in visit.run(audit, dismissed=not dismissed).findings if each.key == visit.typed("key")]
    if not found:
        raise HoldfastError("CONFLICT", "that finding has changed or is settled", "this is the audit as it is now.")
    set_dismissed(visit.workspace, found[0], dismissed=dismissed)
    return RedirectResponse(visit.here(), 303)


def restore_vanished(visit: Visit) -> Response:
    result = visit.run(restore, ids=[visit.typed("id")], based_on=[visit.version()])
    titles = [record.title for record in result.records]
    return visit.done(f"Restored {named(titles)}.", then=Address(visit.path), undone=Address(visit.path))


PAGES = [Page("/audit", show, {"dismiss": dismiss, "bring_back": bring_back, "restore": restore_vanished})]
