"""The form for editing, superseding and adding a record. After an error it keeps what was typed."""

from difflib import unified_diff
from typing import Any

from starlette.responses import HTMLResponse, Response

from holdfast.model.records import Record
from holdfast.model.secrets import masked
from holdfast.ops.add import add
from holdfast.ops.approve import approve
from holdfast.ops.edit import edit
from holdfast.ops.supersede import supersede
from holdfast.records.editing import editable
from holdfast.records.lookup import Lookup
from holdfast.records.results import ShownRecord, version_of
from holdfast.review.annotations import with_suggestions
from holdfast.review.view import stale_view
from holdfast.web.rendering import render
from holdfast.web.site import Address
from holdfast.web.visit import Page, Visit, named

Form = dict[str, str]
_BLANK = Record("", "fact", "", "")
_QUEUES = {"inbox": "/", "stale": "/stale"}


def show_edit(visit: Visit) -> Response:
    record = editable(Lookup(visit.workspace), visit.name)[1]
    version = version_of(record)
    form = _posted(visit) or _form_of(record)
    overtaken = bool(visit.form) and visit.typed("version") != version
    conflict = _difference(_form_of(record), form) if overtaken else None
    return _page(visit, "edit", record, form, version=version, conflict=conflict)


def save_edit(visit: Visit) -> Response:
    record = _edited(visit)
    return visit.done(f"Saved {named([record.title])}.", then=_address_of(record), undone=_address_of(record))


def save_and_approve(visit: Visit) -> Response:
    record = _edited(visit)
    # Undo puts it back in the inbox as edited, because typing is not to be lost to one key.
    visit.workspace.changes.clear()
    visit.run(approve, ids=[record.id])
    text = f"Approved {named([record.title])}, as edited."
    return visit.done(text, then=Address("/", visit.asked("next")), undone=_address_of(record))


def show_supersede(visit: Visit) -> Response:
    record = Lookup(visit.workspace).record(visit.name, "be superseded")
    # The old proof is in plain view, since it is unlikely to suit the new claim.
    start = _form_of(record.replace(sources=[])) | {"body": masked(record).body}
    return _page(visit, "supersede", record, _posted(visit) or start)


def save_supersede(visit: Visit) -> Response:
    old = Lookup(visit.workspace).record(visit.name, "be superseded")
    kept = {"applies": old.applies, "triggers": old.triggers, "guard": old.guard}
    new = visit.run(supersede, id=visit.name, **_fields(_posted(visit), old) | kept).records[0]
    if report := visit.asked("report"):
        earlier = len(visit.workspace.warnings)
        visit.run(approve, ids=[report], here=True)
        del visit.workspace.warnings[earlier:]  # It would only say that the record is superseded already.
    text = f"Superseded {named([old.title])}."
    if queue := _QUEUES.get(visit.asked("back")):
        return visit.done(text, then=Address(queue, visit.asked("next")), undone=Address(queue, report or old.id))
    return visit.done(text, then=_address_of(new), undone=_address_of(old))


def show_add(visit: Visit) -> Response:
    return _page(visit, "add", _BLANK, _posted(visit) or _form_of(_BLANK))


def save_add(visit: Visit) -> Response:
    (record,) = visit.run(add, scope=visit.typed("scope"), **_fields(_posted(visit), _BLANK)).records
    return visit.done(f"Added {named([record.title])}.", then=_address_of(record), undone=Address("/records"))


def preview(visit: Visit) -> Response:
    """The preview alone, for the script that refreshes it as one types."""
    return HTMLResponse(render("preview.html", form={name: visit.typed(name) for name in ("title", "body")}))


def _page(visit: Visit, mode: str, record: Record, form: Form, **values: Any) -> Response:
    drafted = masked(ShownRecord.of(record.replace(body=form["body"], anchors=[])))
    suggested = [] if form["anchors"].strip() else with_suggestions(visit.workspace, [drafted])[0].suggested_anchors
    code = stale_view(visit.workspace, record).code
    shown = {"mode": mode, "record": record, "form": form, "suggested": suggested, "code": code}
    return visit.page("edit.html", **shown | {"version": "", "conflict": None} | values)


def _edited(visit: Visit) -> Record:
    """Only the fields that differ are written, so the rest of a hand-written file stays as it is."""
    record = editable(Lookup(visit.workspace), visit.name)[1]
    form, before = _posted(visit), _form_of(record)
    fields = _fields(form, record) | {"scope": form["scope"], "expires": form["expires"] or "never"}
    changed = {name: value for name, value in fields.items() if form[name].strip() != before[name].strip()}
    if not changed:
        return record
    return visit.run(edit, id=visit.name, based_on=visit.typed("version") or "none", **changed).records[0]


def _address_of(record: Record) -> Address:
    return Address("/", record.id) if record.status == "candidate" else Address(f"/records/{record.id}")


def _form_of(record: Record) -> Form:
    record = masked(record)
    return {
        "title": record.title,
        "kind": record.kind,
        "scope": record.scope,
        "tags": ", ".join(record.tags),
        "aliases": ", ".join(record.aliases),
        "sources": "\n".join(source.reference for source in record.sources),
        "anchors": "\n".join(anchor.target for anchor in record.anchors),
        "expires": record.expires or "",
        "access": record.access,
        "body": record.prose,
    }


def _posted(visit: Visit) -> Form:
    return {name: visit.typed(name) for name in _form_of(_BLANK)} if visit.form else {}


def _fields(form: Form, before: Record) -> dict[str, object]:
    """The form as an operation's fields. A source that was there before keeps its kind."""
    known = {source.reference: source.to_json() for source in before.sources}
    return {name: form[name] for name in ("title", "kind", "expires", "access", "body")} | {
        "tags": _items(form["tags"], ","),
        "aliases": _items(form["aliases"], ","),
        "anchors": _items(form["anchors"], "\n"),
        "sources": [known.get(reference, reference) for reference in _items(form["sources"], "\n")],
    }


def _items(text: str, separator: str) -> list[str]:
    return [item.strip() for item in text.split(separator) if item.strip()]


def _difference(saved: Form, typed: Form) -> str:
    def lines(form: Form) -> list[str]:
        fields = [
            f"{name}: {', '.join(_items(text, chr(10)))}" for name, text in form.items() if name != "body" and text
        ]
        return [*fields, "", *form["body"].strip().split("\n")]

    return "\n".join(unified_diff(lines(saved), lines(typed), lineterm="", n=1))


PAGES = [
    Page("/records/{name}/edit", show_edit, {"save": save_edit, "approve": save_and_approve, "preview": show_edit}),
    Page("/records/{name}/supersede", show_supersede, {"save": save_supersede, "preview": show_supersede}),
    Page("/add", show_add, {"save": save_add, "preview": show_add}),
    Page("/preview", preview, {"preview": preview}),
]
