"""The form for editing, superseding and adding a record. After any refusal it keeps what was typed."""

from typing import Any, get_args

from starlette.responses import HTMLResponse, Response

from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Proposal
from holdfast.model.records import Anchor, Record, Scope
from holdfast.model.secrets import find_secrets, masked
from holdfast.model.text import decode
from holdfast.ops.add import add
from holdfast.ops.approve import approve
from holdfast.ops.edit import edit
from holdfast.ops.supersede import supersede
from holdfast.records.editing import editable
from holdfast.records.lookup import Lookup
from holdfast.records.results import ShownRecord
from holdfast.records.versions import places_now, require_seen, version_after_edit
from holdfast.review.annotations import with_suggestions
from holdfast.review.view import ReviewView, awaiting_review, candidate_view, stale_view
from holdfast.web.pages.inbox import approved
from holdfast.web.record_form import Form, difference, differing, fields_of, form_of, items, marks, merged
from holdfast.web.rendering import render
from holdfast.web.samples import tried
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit, named
from holdfast.web.wording import Wording

_BLANK = Record("", "fact", "", "")
_QUEUES = {"inbox": "/", "stale": "/stale"}


def show_edit(visit: Visit) -> Response:
    found, record = editable(Lookup(visit.workspace), visit.name)
    if record.status == "candidate":
        view = candidate_view(visit.workspace, Proposal("add", found) if isinstance(found, Record) else found.proposal)
    else:
        view = stale_view(visit.workspace, record)
    scope = visit.asked("scope")
    return _page(
        visit, "edit", view.replace(record=record), record, {"scope": scope} if scope in get_args(Scope) else {}
    )


def save_edit(visit: Visit) -> Response:
    before, record = _edited(visit)
    text = f"Saved {named([record.title])}." if record != before else "Nothing was changed, so nothing was saved."
    return visit.done(text, then=_address_of(record), undone=_address_of(record))


def save_and_approve(visit: Visit) -> Response:
    # First, because the edit gives the proposal a new version, which would cover up a change by someone else.
    try:
        require_seen(Lookup(visit.workspace), [visit.name], [visit.version()], "candidate")
    except HoldfastError as error:
        if not error.reason or error.reason.name != "subject changed":  # That stops the approval, and not the edit.
            raise
    before, record = _edited(visit)
    seen = version_after_edit(visit.version(), before, record)
    edits = len(visit.workspace.changes)
    try:
        result = visit.run(approve, ids=[record.id], here=bool(visit.typed("here")), based_on=[seen])
    except HoldfastError as error:
        if record == before:
            raise
        visit.workspace.warn("NOT_APPROVED", f"{Wording(visit.workspace).refusal(error).message}.")
        text = f"Saved {named([record.title])}, which still waits."
        return visit.done(text, then=_address_of(record), undone=_address_of(record))
    # Undo puts it back in the inbox as edited, because typing is not to be lost to one key.
    del visit.workspace.changes[:edits]
    text = f"Approved {approved(result.records)}{', with your edit' if record != before else ''}."
    return visit.done(text, then=Address("/", visit.asked("next")), undone=_address_of(record))


def show_supersede(visit: Visit) -> Response:
    lookup = Lookup(visit.workspace)
    old = lookup.record(visit.name, "be superseded")
    found, gone = places_now(visit.workspace, old)
    start = old.replace(sources=[], anchors=[Anchor(target) for target in found])
    newer = [each for each in lookup.records.successors(old) if each.status == "active"]
    view = stale_view(visit.workspace, old).replace(successors=newer)
    return _page(visit, "supersede", view, start, {}, gone=gone, report=_report_on(visit, old))


def _report_on(visit: Visit, old: Record) -> ReviewView | None:
    """The report that a correction answers, while it waits. Like the record, it keeps the version that was read."""
    name = visit.asked("report")
    for proposal in awaiting_review(visit.workspace, name) if name else ():
        if (proposal.action, proposal.target) == ("feedback", old.id):
            view = candidate_view(visit.workspace, proposal)
            is_shown_anew = visit.error and visit.error.reason and visit.error.reason.is_unseen_change
            return view if is_shown_anew else view.replace(version=visit.typed(f"version-{name}") or view.version)
    return None


def save_supersede(visit: Visit) -> Response:
    old = Lookup(visit.workspace).record(visit.name, "be superseded")
    form, report = _posted(visit, old), visit.typed("report")
    fields = fields_of(form, masked(old), [name for name in form if name != "scope"])
    if report:
        fields |= {"report": report, "report_based_on": visit.version(f"version-{report}")}
    new = visit.run(supersede, id=visit.name, based_on=visit.version(), **fields).records[0]
    text = f"Superseded {named([old.title])}."
    if queue := _QUEUES.get(visit.asked("back")):
        return visit.done(text, then=Address(queue, visit.asked("next")), undone=Address(queue, report or old.id))
    return visit.done(text, then=_address_of(new), undone=_address_of(old))


def show_add(visit: Visit) -> Response:
    return _page(visit, "add", ReviewView("add", _BLANK), _BLANK, {})


def save_add(visit: Visit) -> Response:
    form = _posted(visit, _BLANK)
    (record,) = visit.run(add, **fields_of(form, _BLANK, list(form))).records
    return visit.done(f"Added {named([record.title])}.", then=_address_of(record), undone=Address("/records"))


def preview(visit: Visit) -> Response:
    """The preview alone, for the script that refreshes it as one types."""
    form = _posted(visit, _BLANK)
    return HTMLResponse(render("preview.html", form=form, samples=_samples(visit, form)))


def _page(visit: Visit, mode: str, view: ReviewView, start: Record, chosen: Form, **values: Any) -> Response:
    """The editor, which opens on `start` with the `chosen` fields, or else shows what was posted."""
    present = form_of(masked(start))
    form, version, opened_as = present | chosen, view.version, marks(present)
    conflict, theirs = None, []
    reason = visit.error.reason if visit.error else None
    if reason and reason.is_unseen_change:
        # The page now shows the new version, so the next save is based on that.
        typed = _posted(visit, start)
        form = merged(typed, visit.typed("opened_as"), present)
        theirs = differing(form, typed)
        conflict = difference(present, form) if (reason.name, reason.record) == ("text changed", start.id) else None
    elif visit.form:
        form = _posted(visit, start)
        version, opened_as = visit.typed("version") or version, visit.typed("opened_as") or opened_as
    drafted = masked(ShownRecord.of(start.replace(body=form["body"], anchors=[])))
    suggested = [] if form["anchors"].strip() else with_suggestions(visit.workspace, [drafted])[0].suggested_anchors
    shown = {"mode": mode, "view": view, "record": view.record, "form": form, "samples": _samples(visit, form)}
    state = {"version": version, "opened_as": opened_as, "conflict": conflict, "theirs": theirs}
    values = {"gone": [], "report": None} | values
    redacted = differing(present, form_of(start))
    return visit.page("edit.html", suggested=suggested, redacted=redacted, **shown | state | values)


def _edited(visit: Visit) -> tuple[Record, Record]:
    """The record before and after. Only fields that differ are written, so the rest of its file stays as it is."""
    before = editable(Lookup(visit.workspace), visit.name)[1]
    form = _posted(visit, before)
    # Compared with the unmasked record, so that the mask on the screen is written in place of a secret.
    fields = fields_of(form, before, differing(form, form_of(before)))
    if "expires" in fields:
        fields["expires"] = form["expires"].strip() or "never"
    if fields:
        visit.run(edit, id=visit.name, based_on=visit.version(), **fields)
    lookup = Lookup(visit.workspace)
    found, after = editable(lookup, before.id if "scope" in fields else visit.name)
    if isinstance(found, Record) and find_secrets(decode(lookup.records.content_of(found))):
        visit.workspace.warn("SECRET", f"{found.path} holds a secret outside these fields. Take it out by hand.")
    return before, after


def _address_of(record: Record) -> Address:
    return Address("/", record.id) if record.status == "candidate" else Address(f"/records/{record.id}")


def _posted(visit: Visit, start: Record) -> Form:
    return {name: visit.typed(name) if name in visit.form else text for name, text in form_of(masked(start)).items()}


def _samples(visit: Visit, form: Form) -> dict[str, bool]:
    return tried(items(form["commands"]), items(visit.typed("samples")))


PAGES = [
    Page("/records/{name}/edit", show_edit, {"save": save_edit, "approve": save_and_approve, "preview": show_edit}),
    Page("/records/{name}/supersede", show_supersede, {"save": save_supersede, "preview": show_supersede}),
    Page("/add", show_add, {"save": save_add, "preview": show_add}),
    Page("/preview", preview, {"preview": preview}),
]
