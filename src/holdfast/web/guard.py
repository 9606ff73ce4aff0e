"""Who may ask anything of the page: the holder of the launch token, from the page itself or from no browser.

The token travels in every address, and there is no cookie. A browser sends a cookie to every port of a host, so
any other local server that the user visited would receive it.
"""

from contextlib import suppress
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from holdfast.model.errors import HoldfastError
from holdfast.web.forms import address_of, read_form
from holdfast.web.rendering import render
from holdfast.web.site import Site

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_OLD_TOKEN = "This address has no token, or one from an earlier launch."
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Not `no-referrer`, under which a browser gives the page's own forms the origin `null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """Refuses what `refusal` objects to, and puts the protective headers on every response."""

    def __init__(self, inner: ASGIApp, site: Site) -> None:
        self._inner = inner
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if _is_static(request) else "no-store"
            await send(message)

        reason = refusal(request, self._site)
        answer = await _refused(request, reason) if reason else self._inner
        await answer(scope, receive, send_protected)


def refusal(request: Request, site: Site) -> str | None:
    """Why a request is refused, if it is."""
    host = request.headers.get("host", "").lower()
    ports = (f":{site.port}", "") if site.port == 80 else (f":{site.port}",)
    if host not in {name + port for name in ("127.0.0.1", "localhost") for port in ports}:
        return "This page answers only at its own address on this machine."
    from_elsewhere = request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    if request.headers.get("origin", f"http://{host}") != f"http://{host}" or (
        from_elsewhere and request.method not in ("GET", "HEAD")
    ):
        return "The request came from another page."
    token = request.query_params.get("token", "")
    if not _is_static(request) and not compare_digest(token.encode("utf-8", "replace"), site.token.encode()):
        return _OLD_TOKEN
    return None


async def _refused(request: Request, reason: str) -> HTMLResponse:
    """The refusal. A form that a page of an earlier launch posted is handed back, so that a restart loses no text."""
    typed = None
    if reason == _OLD_TOKEN and request.method == "POST" and "origin" in request.headers:
        with suppress(HoldfastError, ClientDisconnect):
            typed = await read_form(request)
    page = render("refused.html", reason=reason, typed=typed, action=address_of(request), needs_token=True)
    return HTMLResponse(page, 403)


def _is_static(request: Request) -> bool:
    """The style sheet, script and icon are the same for everybody, and the refusal itself needs them."""
    return bool(request.scope["path"].startswith("/static/"))
