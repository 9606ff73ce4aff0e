"""A script closes stdin right after its last request. The SDK would then drop the calls that are under way."""

import asyncio
from contextlib import suppress
from typing import Any, Self

import mcp_types as types
from mcp.shared.message import SessionMessage

_GRACE_SECONDS = 3.0
_LOOK_SECONDS = 0.01


def drained(incoming: Any, outgoing: Any) -> tuple["_Incoming", "_Outgoing"]:
    """The SDK's streams, with the end of the input held back until all is answered, or else for a short while."""
    unanswered: set[object] = set()
    return _Incoming(incoming, unanswered), _Outgoing(outgoing, unanswered)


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
    async def receive(self) -> SessionMessage | Exception:
        try:
            item: SessionMessage | Exception = await self._stream.receive()
        except Exception:
            await self._wait_for_answers()
            raise
        return self._noted(item)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        try:
            return self._noted(await anext(self._stream))
        except StopAsyncIteration:
            await self._wait_for_answers()
            raise

    def _noted(self, item: SessionMessage | Exception) -> SessionMessage | Exception:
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


class _Outgoing(_Stream):
    async def send(self, item: SessionMessage, /) -> None:
        await self._stream.send(item)
        if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
            self._unanswered.discard(item.message.id)
