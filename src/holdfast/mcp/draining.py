"""Answers that the SDK would not give: to a line that is not JSON, and to calls under way when stdin closes."""

import asyncio
import json
from contextlib import suppress
from typing import Any, Self

import mcp_types as types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

_GRACE_SECONDS = 3.0
_LOOK_SECONDS = 0.01


def drained(incoming: Any, outgoing: Any) -> tuple["_Incoming", "_Outgoing"]:
    """The SDK's streams, with the end of the input held back until all is answered, or else for a short while."""
    unanswered: set[object] = set()
    return _Incoming(incoming, unanswered, outgoing), _Outgoing(outgoing, unanswered)


class _Stream:
    def __init__(self, stream: Any, unanswered: set[object]) -> None:
        self._stream = stream
        self._unanswered = unanswered

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_details: object) -> None:
        await self.aclose()


class _Incoming(_Stream):
    def __init__(self, stream: Any, unanswered: set[object], outgoing: Any) -> None:
        super().__init__(stream, unanswered)
        self._outgoing = outgoing

    async def receive(self) -> SessionMessage | Exception:
        try:
            item: SessionMessage | Exception = await self._stream.receive()
        except Exception:
            await self._wait_for_answers()
            raise
        return await self._noted(item)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        try:
            return await self._noted(await anext(self._stream))
        except StopAsyncIteration:
            await self._wait_for_answers()
            raise

    async def _noted(self, item: SessionMessage | Exception) -> SessionMessage | Exception:
        if isinstance(item, ValidationError) and _is_malformed(item.errors()[0]["input"]):
            error = types.ErrorData(code=types.PARSE_ERROR, message="Parse error: send one JSON message on each line")
            await self._outgoing.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=None, error=error)))
        message = item.message if isinstance(item, SessionMessage) else None
        if isinstance(message, types.JSONRPCRequest):
            self._unanswered.add(message.id)
        elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
            cancelled = (message.params or {}).get("requestId")
            self._unanswered.difference_update([each for each in self._unanswered if each == cancelled])
        return item

    async def _wait_for_answers(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_SECONDS):
                while self._unanswered:
                    await asyncio.sleep(_LOOK_SECONDS)


def _is_malformed(line: object) -> bool:
    """The SDK answers every other bad request itself."""
    try:
        if isinstance(line, str) and line.strip():
            json.loads(line)
    except (ValueError, RecursionError) as error:
        return isinstance(error, json.JSONDecodeError)
    return False


class _Outgoing(_Stream):
    async def send(self, item: SessionMessage, /) -> None:
        await self._stream.send(item)
        if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
            self._unanswered.discard(item.message.id)
