"""The routes, and what every request goes through on its way to a page."""

import logging
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from holdfast.model.errors import HoldfastError, io_error
from holdfast.web.forms import address_of, read_form
from holdfast.web.guard import Guard
from holdfast.web.pages import activity, audit, documents, editing, health, inbox, packet, records, stale, work
from holdfast.web.rendering import render
from holdfast.web.site import Site
from holdfast.web.visit import Page, Visit, status_of

PAGES = [
    page
    for module in (inbox, stale, documents, records, editing, work, packet, health, audit, activity)
    for page in module.PAGES
]


def application(site: Site) -> ASGIApp:
    """The whole site, behind its guard."""
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    routes = [_route(site, page) for page in (*PAGES, Page("/{name:path}", _no_such_page))]
    return Guard(Starlette(routes=[static, *routes]), site)


def _route(site: Site, page: Page) -> Route:
    async def endpoint(request: Request) -> Response:
        form = QueryParams()
        try:
            form = await read_form(request) if request.method == "POST" else form
            return await run_in_threadpool(_answer, site, page, request, form)
        except (HoldfastError, OSError) as failure:
            # Too large a form, or a folder that is gone: there is no workspace to show.
            error = _explained(failure)
            refused = render(
                "refused.html", reason=error.message, hint=error.hint, typed=form, action=address_of(request)
            )
            return HTMLResponse(refused, status_of(error))
        except ClientDisconnect:
            return Response(status_code=400)

    return Route(page.path, endpoint, methods=["GET", "POST"])


def _answer(site: Site, page: Page, request: Request, form: QueryParams) -> Response:
    def new_visit() -> Visit:
        return Visit(site, request.scope["path"], request.query_params, form, request.path_params.get("name", ""))

    visit = new_visit()
    if request.method == "POST":
        try:
            return _act(page, visit)
        except Exception as error:
            visit = new_visit()
            visit.error = _explained(error)
    try:
        visit.workspace.settle()
        return page.show(visit)
    except Exception as error:
        visit.error = visit.error or _explained(error)
        return visit.page("error.html")


def _act(page: Page, visit: Visit) -> Response:
    action = {"undo": activity.undo_step, **page.actions}.get(visit.typed("do"))
    if action is None:
        raise HoldfastError("INVALID_INPUT", "the form names no action of this page", "use one of its buttons.")
    return action(visit)


def _explained(error: Exception) -> HoldfastError:
    if isinstance(error, HoldfastError):
        return error
    if isinstance(error, OSError):
        return io_error(error)
    logging.getLogger("uvicorn.error").error("A page failed", exc_info=error)
    return HoldfastError("INTERNAL_ERROR", "Holdfast has a fault", "the terminal shows where. Please report it.")


def _no_such_page(visit: Visit) -> Response:
    raise HoldfastError("NOT_FOUND", "there is no page at this address", "choose one above.")
