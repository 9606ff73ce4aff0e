"""Requests to a hub's JSON API."""

import json
import time
from collections.abc import Callable
from functools import cache
from http.client import HTTPException
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from holdfast.formats.payload import load_json
from holdfast.model.attachments import HUB_SERVICE
from holdfast.model.errors import Code, HoldfastError
from holdfast.model.limits import MIB
from holdfast.model.text import masked_line, printable

_REPLY_BYTES = 4 * MIB
_USUAL_SECONDS = 5.0
_PASSED_ON = ("NOT_PERMITTED", "NOT_FOUND")


class _NoRedirects(HTTPRedirectHandler):
    """A token and a query go only to the address that the user accepted."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def is_hub(url: str) -> bool:
    """Whether an address says that it is a hub. No token is sent."""
    try:
        return bool(_sent(Request(f"{url}/health"), _USUAL_SECONDS)().get("service") == HUB_SERVICE)
    except HoldfastError:
        return False


def ask(
    url: str, token: str, route: str, body: dict[str, Any] | None = None, seconds: float = _USUAL_SECONDS
) -> Callable[[], dict[str, Any]]:
    """Send a request. The returned function gives the reply's `data`, and waits no longer than `seconds` from now."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    reply = _sent(Request(f"{url}/v1/{route}", None if body is None else json.dumps(body).encode(), headers), seconds)

    def data() -> dict[str, Any]:
        envelope = reply()
        if isinstance(error := envelope.get("error"), dict):
            message, hint = (masked_line(str(error.get(key)), 200) for key in ("message", "hint"))
            code: Code = error["code"] if error.get("code") in _PASSED_ON else "REMOTE_UNAVAILABLE"
            raise HoldfastError(code, message, hint)
        if not isinstance(found := envelope.get("data"), dict):
            raise _unavailable("its reply is not a hub's")
        return {key: _printable(value) for key, value in found.items()}

    return data


def _sent(request: Request, seconds: float) -> Callable[[], dict[str, Any]]:
    # On a thread, because a socket's timeout covers neither looking up the name nor a reply that trickles in.
    deadline, outcome = time.monotonic() + seconds, SimpleQueue[dict[str, Any] | HoldfastError]()
    Thread(target=lambda: outcome.put(_exchange(request, seconds)), daemon=True).start()

    @cache
    def reply() -> dict[str, Any]:
        try:
            found = outcome.get(timeout=max(deadline - time.monotonic(), 0))
        except Empty:
            raise _unavailable(f"it gave no answer in {seconds:g} s") from None
        if isinstance(found, HoldfastError):
            raise found
        return found

    return reply


def _exchange(request: Request, seconds: float) -> dict[str, Any] | HoldfastError:
    try:
        try:
            response = build_opener(_NoRedirects).open(request, timeout=2 * seconds)
        except HTTPError as refusal:  # A hub's refusal has a body, as its answer does.
            response = refusal
        with response:
            data = response.read(_REPLY_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        return _unavailable(masked_line(str(getattr(cause, "strerror", None) or cause), 200))
    try:
        envelope = load_json(data, "the reply", _REPLY_BYTES)
    except HoldfastError:
        envelope = None
    return (
        envelope if isinstance(envelope, dict) else _unavailable(f"its reply, HTTP {response.status}, is not a hub's")
    )


def _printable(value: Any) -> Any:
    """A document may hold control characters, which checked input may not."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return printable(value) if isinstance(value, str) else value


def _unavailable(cause: str) -> HoldfastError:
    return HoldfastError("REMOTE_UNAVAILABLE", cause, "check the hub's address and the network.")
