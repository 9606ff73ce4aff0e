"""Stale records, and documents with anchors: the worst first, each beside the evidence."""

from starlette.responses import Response

from holdfast.model.errors import HoldfastError
from holdfast.model.secrets import masked
from holdfast.ops.archive import archive
from holdfast.ops.confirm import confirm
from holdfast.records.candidates import pending
from holdfast.records.catalog import StoredRecords
from holdfast.records.versions import version_now
from holdfast.review.bearing import sentence_at_stake
from holdfast.review.view import by_standing, stale_view
from holdfast.standing.documents.declared import declared_documents, name_anywhere
from holdfast.standing.documents.versions import shown_references
from holdfast.web.pages.queues import as_seen, chosen, move_on, tick_versions, wanted
from holdfast.web.paging import Queue
from holdfast.web.visit import Page, Visit, named


def show(visit: Visit) -> Response:
    judged = by_standing(visit.workspace)
    records = [record for record, now in judged if now.needs_review]
    around = {
        "standings": {record.id: now.standing for record, now in judged},
        "touched": [(record, masked(now)) for record, now in judged if now.standing == "touched"],
        "dead_references": len(shown_references(visit.workspace)),
    }
    visit.site.stale_count.last = len(records)
    queue = Queue(records, records, wanted(visit), visit.asked("page"))
    if queue.current is None:
        return visit.page("stale_empty.html", **around)
    name = queue.current.id
    waiting = [each for each in pending(visit.workspace) if name in (each.target, *each.record.supersedes)]
    stored = StoredRecords(visit.workspace)
    versions = tick_versions(visit, {each.id: version_now(visit.workspace, stored, each) for each in queue.items}, name)
    view = stale_view(visit.workspace, queue.current)
    return visit.page(
        "stale.html",
        queue=queue,
        view=view,
        versions=versions,
        waiting=waiting,
        at_stake=sentence_at_stake(view),
        **around,
    )


def confirm_chosen(visit: Visit) -> Response:
    places = visit.pairs("gone", "anchor")
    documents = _documents(visit)
    seen = as_seen(visit) | {"ids": [documents.get(name, name) for name in chosen(visit)]}
    result = visit.run(confirm, **seen, anchors=list(filter(None, places.values())), drop_gone=bool(places))
    dropped = ", ".join(target for target, place in places.items() if not place)
    ending = f", and dropped {dropped}." if dropped else "."
    return move_on(visit, f"Confirmed {named([record.title for record in result.records])}{ending}")


def archive_chosen(visit: Visit) -> Response:
    if documents := sorted(_documents(visit).keys() & chosen(visit)):
        raise HoldfastError("INVALID_INPUT", f"`{documents[0]}` is a document, and cannot be archived", "untick it.")
    result = visit.run(archive, **as_seen(visit))
    return move_on(visit, f"Archived {named([record.title for record in result.records])}.")


def _documents(visit: Visit) -> dict[str, str]:
    """The documents with anchors, by id, each with the name that an operation finds it by."""
    found = declared_documents(visit.workspace) if visit.workspace.found_repository else []
    return {document.id: name_anywhere(visit.workspace, document) for document in found}


PAGES = [Page("/stale", show, {"confirm": confirm_chosen, "archive": archive_chosen})]
