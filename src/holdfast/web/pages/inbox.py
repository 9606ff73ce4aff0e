"""The inbox: one proposal at a time, beside what is needed to judge it."""

from starlette.responses import Response

from holdfast.model.errors import HoldfastError
from holdfast.ops.approve import approve
from holdfast.ops.reject import reject
from holdfast.review.view import awaiting_review, candidate_view
from holdfast.web.paging import Queue
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit, named


def show(visit: Visit) -> Response:
    proposals = awaiting_review(visit.workspace)
    queue = Queue(proposals, [each.record for each in proposals], visit.asked("id"), visit.asked("page"))
    if queue.current is None:
        return visit.page("inbox_empty.html", inbox_count=0)
    view = candidate_view(visit.workspace, queue.current)
    return visit.page("inbox.html", queue=queue, view=view, inbox_count=len(proposals))


def approve_chosen(visit: Visit) -> Response:
    ids = chosen(visit)
    result = visit.run(approve, ids=ids, scope=visit.typed("scope") or None, here=bool(visit.typed("here")))
    return move_on(visit, f"Approved {named([record.title for record in result.records], 'proposal')}.")


def reject_chosen(visit: Visit) -> Response:
    result = visit.run(reject, ids=chosen(visit), reason=visit.typed("reason"))
    return move_on(visit, f"Rejected {named([record.title for record in result.records], 'proposal')}.")


def chosen(visit: Visit) -> list[str]:
    """The ids that a form acts on."""
    if ids := visit.form.getlist("id"):
        return ids
    raise HoldfastError("INVALID_INPUT", "nothing is selected", "tick one or more in the list first.")


def move_on(visit: Visit, text: str) -> Response:
    """Open the next in the queue."""
    return visit.done(text, then=Address(visit.path, visit.typed("next")), undone=Address(visit.path, chosen(visit)[0]))


PAGES = [Page("/", show, {"approve": approve_chosen, "reject": reject_chosen})]
