"""The inbox: one proposal at a time, beside what is needed to judge it."""

from collections.abc import Sequence

from starlette.responses import RedirectResponse, Response

from holdfast.ops.approve import approve
from holdfast.ops.edit import edit
from holdfast.ops.reject import reject
from holdfast.records.catalog import StoredRecords
from holdfast.records.results import ShownRecord
from holdfast.review.view import awaiting_review, candidate_view, proposal_version
from holdfast.web.pages.queues import as_seen, chosen, move_on, tick_versions, wanted
from holdfast.web.paging import Queue
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit, named


def show(visit: Visit) -> Response:
    proposals = awaiting_review(visit.workspace)
    queue = Queue(proposals, [each.record for each in proposals], wanted(visit), visit.asked("page"))
    if queue.current is None:
        return visit.page("inbox_empty.html", inbox_count=0)
    stored = StoredRecords(visit.workspace)
    present = {each.id: proposal_version(visit.workspace, stored, each) for each in queue.items}
    view = candidate_view(visit.workspace, queue.current)
    versions = tick_versions(visit, present, view.record.id)
    return visit.page("inbox.html", queue=queue, view=view, versions=versions, inbox_count=len(proposals))


def approve_chosen(visit: Visit) -> Response:
    scope = visit.typed("scope") or None
    each_scope = [visit.typed(f"scope-{name}") for name in chosen(visit)]
    place = {"each_scope": each_scope} if scope is None and any(each_scope) else {"scope": scope}
    result = visit.run(approve, **as_seen(visit), **place, here=bool(visit.typed("here")))
    return move_on(visit, f"Approved {approved(result.records)}.")


def approved(records: Sequence[ShownRecord]) -> str:
    """What was approved, and where it went unless all went to the project."""
    scopes = sorted({record.scope for record in records})
    place = "" if scopes == ["project"] else f" as {scopes[0]}"
    if scopes[1:]:
        place = ": " + ", ".join(f"{sum(each.scope == scope for each in records)} as {scope}" for scope in scopes)
    return named([record.title for record in records], "proposal") + place


def reject_chosen(visit: Visit) -> Response:
    result = visit.run(reject, **as_seen(visit), reason=visit.typed("reason"))
    return move_on(visit, f"Rejected {named([record.title for record in result.records], 'proposal')}.")


def open_editor(visit: Visit) -> Response:
    """A button of the form, and not a link, so that the chosen scope goes along."""
    path = f"/records/{chosen(visit)[0]}/edit"
    return RedirectResponse(visit.link(path, next=visit.typed("next"), scope=visit.typed("scope")), 303)


def replace_successor(visit: Visit) -> Response:
    """Point a replacement that lost to a rival at the record that won. It goes on waiting."""
    name = chosen(visit)[0]
    fields = {"supersedes": visit.form.getlist("supersedes"), "based_on": visit.version(f"version-{name}")}
    (record,) = visit.run(edit, id=name, **fields).records
    here = Address("/", record.id)
    return visit.done(f"Changed what {named([record.title])} would replace.", then=here, undone=here)


PAGES = [
    Page("/", show, {"approve": approve_chosen, "reject": reject_chosen, "edit": open_editor, "aim": replace_successor})
]
