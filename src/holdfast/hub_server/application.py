"""The hub's routes. All but `/health` need a bearer token, and are limited in size and rate."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from holdfast.formats.payload import check_size, load_json
from holdfast.hub import schema, tokens
from holdfast.hub.scope import Scope as Visible
from holdfast.hub_server.errors import for_client, status_of
from holdfast.hub_server.metrics import Metrics
from holdfast.hub_server.rate_limit import RateLimit
from holdfast.hub_server.replica import REQUESTS, Replica
from holdfast.hub_server.tools import mcp_endpoint
from holdfast.model.attachments import HUB_SERVICE
from holdfast.model.errors import HoldfastError
from holdfast.model.fields import fields
from holdfast.model.limits import KIB
from holdfast.model.validation import parse
from holdfast.model.version import VERSION

REQUEST_BYTES = 64 * KIB
_METHODS = {
    **dict.fromkeys(("/health", "/metrics", "/v1/repositories"), "GET"),
    **dict.fromkeys(("/mcp", *(f"/v1/{name}" for name in REQUESTS)), "POST"),
}


class Application:
    """An ASGI application, to be served inside `mcp.run()`."""

    def __init__(self, replica: Replica, per_minute: int) -> None:
        self._replica, self._rate, self._metrics = replica, RateLimit(per_minute), Metrics()
        self.mcp = mcp_endpoint(replica)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started = Request(scope, receive), time.monotonic()
        route = scope["path"].rstrip("/")

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._metrics.note(
                    route if route in _METHODS else "other", message["status"], time.monotonic() - started
                )
            await send(message)

        with suppress(ClientDisconnect):
            await (await self._response(request, route))(scope, receive, counting)

    async def _response(self, request: Request, route: str) -> ASGIApp:
        try:
            if route == "/health":
                return await self._health()
            request.state.token = token = await self._token(request)
            return self._refusal(request, route, token) or await self._answer(request, route, token)
        except ClientDisconnect:
            raise
        except Exception as error:
            return _failure(for_client(error))

    async def _health(self) -> Response:
        try:
            await self._replica.run(schema.require_current)
        except HoldfastError as error:
            return _json({"ok": False, "service": HUB_SERVICE, "error": for_client(error).to_json()}, 503)
        return _json({"ok": True, "service": HUB_SERVICE})

    async def _token(self, request: Request) -> str:
        kind, _, secret = request.headers.get("authorization", "").partition(" ")
        if kind.lower() != "bearer" or not secret.strip():
            hint = "send the header `Authorization: Bearer TOKEN`. The hub's operator makes tokens."
            raise HoldfastError("NOT_PERMITTED", "the hub needs a token", hint)
        if token := await self._replica.run(lambda database: tokens.authenticate(database, secret.strip())):
            return token
        raise HoldfastError("NOT_PERMITTED", "the token is unknown or revoked", "ask the hub's operator for a new one.")

    def _refusal(self, request: Request, route: str, token: str) -> Response | None:
        if seconds := self._rate.wait_for(token):
            message = f"this token has made more than {self._rate.per_minute:,} requests in a minute"
            error = HoldfastError("LIMIT_EXCEEDED", message, f"try again in {seconds} s.")
            return _failure(error, 429, {"Retry-After": str(seconds)})
        if route not in _METHODS:
            return _failure(HoldfastError("NOT_FOUND", "there is no such route", f"use {', '.join(_METHODS)}."))
        if request.method != (method := _METHODS[route]):
            error = HoldfastError("INVALID_INPUT", f"{route} takes only {method}", f"send a {method} request.")
            return _failure(error, 405, {"Allow": method})
        return None

    async def _answer(self, request: Request, route: str, token: str) -> ASGIApp:
        if route == "/metrics":
            return PlainTextResponse(self._metrics.text(), media_type="text/plain; version=0.0.4")
        if route == "/v1/repositories":
            served = (await self._replica.run(lambda database: Visible(database, token))).served.values()
            listed = [{"name": each.name, "commit": each.commit, "outdated": each.is_behind} for each in served]
            return _success({"repositories": listed}, [])
        body = await _body(request)
        if route == "/mcp":
            return _with_body(self.mcp.handle_request, body)
        question = route.removeprefix("/v1/")
        hint = f"send a JSON object with some of {', '.join(_keys(question))}."
        asked = parse(REQUESTS[question], load_json(body.strip() or b"{}", "the request"), python_names=True, hint=hint)
        result = await self._replica.answer(token, question, asked)
        return _success(result.to_json(), result.warnings)


def _keys(question: str) -> list[str]:
    return [field.key for field in fields(REQUESTS[question])]


async def _body(request: Request) -> bytes:
    body = b""
    check_size(int(request.headers.get("content-length", 0)), "the request", REQUEST_BYTES)
    async for part in request.stream():
        check_size(len(body := body + part), "the request", REQUEST_BYTES)
    return body


def _with_body(application: ASGIApp, body: bytes) -> ASGIApp:
    """An application that is given the body which has been read already."""

    async def replaying(scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        await application(scope, again, send)

    return replaying


def _success(data: dict[str, Any], warnings: list[str]) -> Response:
    return _json({"ok": True, "version": VERSION, "data": data, "warnings": warnings})


def _failure(error: HoldfastError, status: int | None = None, headers: Mapping[str, str] | None = None) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if error.code == "NOT_PERMITTED" else {}
    envelope = {"ok": False, "data": {}, "warnings": [], "error": error.to_json()}
    return _json(envelope, status or status_of(error), headers or challenge)


def _json(value: dict[str, Any], status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, {"Cache-Control": "no-store", **(headers or {})}, "application/json")
