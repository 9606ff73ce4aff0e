"""One request, as a page's functions see it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse, RedirectResponse, Response

from holdfast.model.errors import Code, HoldfastError
from holdfast.model.requests import Request, Result
from holdfast.model.text import counted, masked_line, unix_lines
from holdfast.model.validation import parse
from holdfast.ops.operation import Operation
from holdfast.records.candidates import pending_count
from holdfast.web.forms import is_typed
from holdfast.web.rendering import render
from holdfast.web.site import Address, Note, Site, Step
from holdfast.web.wording import Refusal, Wording

_Request = TypeVar("_Request", bound=Request)
_Result = TypeVar("_Result", bound=Result)

_STATUS_BY_EXIT_CODE = {2: 400, 3: 409}
_STATUS_BY_CODE: dict[Code, int] = {"NOT_FOUND": 404, "LIMIT_EXCEEDED": 413, "INTERNAL_ERROR": 500}


class Visit:
    """The address's fields, the posted form, a workspace, and the two ways to answer: `page` and `done`."""

    def __init__(self, site: Site, path: str, query: QueryParams, form: QueryParams, name: str = "") -> None:
        self.site = site
        self.path = path
        self.query = query
        self.form = form
        self.name = name
        self.workspace = site.workspace()
        self.error: HoldfastError | None = None
        self._put_back: set[tuple[str, str]] = set()

    @cached_property
    def refusal(self) -> Refusal:
        """The words for `error`."""
        assert self.error is not None
        if self.form:
            with suppress(HoldfastError, OSError):  # The stores themselves may be what is wrong.
                return Wording(self.workspace).refusal(self.error, [self.name, *self.form.getlist("id")])
        return Refusal(self.error.message, self.error.hint)

    @property
    def latest_note(self) -> str:
        """The key of the last note that this tab was given. Links pass it on, so each tab has an Undo of its own."""
        key = self.asked("note") or self.asked("after")
        return key if key in self.site.notes else ""

    @property
    def step(self) -> Step | None:
        """The latest step of this tab that is not undone."""
        note = self.site.notes.get(self.latest_note)
        step = note.step if note else None
        while step and step.is_undone:
            step = step.earlier
        return step

    def asked(self, field: str) -> str:
        """A query parameter."""
        return self.query.get(field, "").strip()

    def typed(self, field: str) -> str:
        """A field of the form."""
        return unix_lines(self.form.get(field, ""))

    def pairs(self, keys: str, values: str) -> dict[str, str]:
        """Two repeated fields of the form, as a mapping from one to the other."""
        return dict(zip(self.form.getlist(keys), map(str.strip, self.form.getlist(values)), strict=False))

    def version(self, field: str = "version") -> str:
        """The version that a form was shown. To an operation, none would mean that any will do."""
        if version := self.typed(field).strip():
            return version
        raise HoldfastError(
            "INVALID_INPUT", "the form does not say what you were shown", "look again, and then decide."
        )

    def kept(self, field: str, about: str | None, value: str | None = None) -> str:
        """What a refused form had in a field, if that form was about this item, or about the `ticked`.

        The caller puts it back in that field. `value` says which, where the form has several of one name.
        """
        if self.typed("about") != about:
            return ""
        value = self.typed(field) if value is None else value
        self._put_back.add((field, value.strip()))
        return value

    def left_over(self) -> list[tuple[str, str]]:
        """The text of a refused form that no call of `kept` has put back, as when its item has left the list."""
        typed = ((name, unix_lines(value).strip()) for name, value in self.form.multi_items() if name != "scope")
        return [field for field in typed if is_typed(*field) and field not in self._put_back]

    def run(self, operation: Operation[_Request, _Result], **fields: object) -> _Result:
        """Run an operation on fields from outside, which are checked as the command line's are."""
        return operation(self.workspace, parse(operation.request, fields, python_names=True))

    def link(self, path: str, **fields: object) -> str:
        """An address on this site. Empty fields are left out."""
        fields["after"] = None if fields.get("note") else self.latest_note
        given = {name: value for name, value in fields.items() if value}
        return f"{quote(path)}?{urlencode(given | {'token': self.site.token})}"

    def here(self, **changes: object) -> str:
        """This page's address, with some fields changed."""
        return self.link(self.path, **{**self.query, "note": None, **changes})

    def page(self, template: str, **values: Any) -> Response:
        """A whole page. It shows `error`, when a form has just failed."""
        repository = self.workspace.found_repository
        note = self.site.notes.get(self.asked("note")) if self.error is None else None
        frame = {
            "visit": self,
            "link": self.link,
            "note": note,
            "warnings": list(dict.fromkeys([*(note.warnings if note else ()), *map(str, self.workspace.warnings)])),
            "project": repository.root.name if repository else None,
            "branch": repository.branch() if repository else None,
            "inbox_count": pending_count(self.workspace),
            "stale_count": self.site.stale_count.get(),
        }
        return HTMLResponse(render(template, **frame | values), status_of(self.error) if self.error else 200)

    def done(self, text: str, *, then: Address, undone: Address) -> Response:
        """Redirect to a page that confirms the action, with an Undo that leads to `undone`."""
        changes = self.workspace.changes
        return self.tell(text, then, Step(text, changes, undone, self.step) if changes else None)

    def tell(self, text: str, address: Address, step: Step | None = None, **fields: object) -> Response:
        """Redirect to a page that opens with a note."""
        warnings = list(map(Wording(self.workspace).warning, list(self.workspace.warnings)))
        note = self.site.keep(Note(text, warnings, step or self.step))
        given = fields | {"id": address.id, "page": address.page, "note": note}
        return RedirectResponse(self.link(address.path, **given), 303)


Answer = Callable[[Visit], Response]


class Page(NamedTuple):
    """A form posts to its own page and names an action in `do`. So a refusal appears beside what was typed."""

    path: str
    show: Answer
    actions: Mapping[str, Answer] = {}


def status_of(error: HoldfastError) -> int:
    """The HTTP status for an error."""
    return _STATUS_BY_CODE.get(error.code) or _STATUS_BY_EXIT_CODE.get(error.exit_code, 503)


def named(titles: list[str], noun: str = "record") -> str:
    """What a form acted on: one title, or a count."""
    return f"“{masked_line(titles[0], 90)}”" if len(titles) == 1 else counted(len(titles), noun)
