"""A model server on loopback that plays a script, in the dialect of whichever host asks, and keeps every request."""

import itertools
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
_CALL_NUMBERS = itertools.count()


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Json | str
    namespace: str | None = None
    context_tokens: int = 1  # What the model reports as used; a large number makes the host compact.


@dataclass
class ScriptedModel:
    """Answers each of the agent's turns with the next tool call of the script, and then with `Done.`"""

    script: list[ToolCall] = field(default_factory=list)
    requests: list[Json] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    before_done: Callable[[], None] = lambda: None

    def __enter__(self) -> "ScriptedModel":
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}"

    def seen(self, turn: int) -> str:
        """All the text that the model was sent in one turn."""
        return "\n".join(_strings(self.requests[turn]))

    def answer(self, request: Json) -> ToolCall | None:
        # Hosts also ask for titles and summaries, and then offer no tools or forbid them.
        told_not_to = any("Do NOT call any tools" in text for text in _strings(request))
        if not request.get("tools") or request.get("tool_choice") == "none" or told_not_to:
            return None
        self.requests.append(request)
        if self.script:
            return self.script.pop(0)
        self.before_done()
        return None


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def do_CONNECT(self) -> None:
        """This server is also the hosts' proxy, so that whatever else they try to reach stops here."""
        self.server.model.refused.append(self.path)
        self.send_error(403)

    def do_GET(self) -> None:
        self.send_error(404)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0]
        dialect = next((play for ending, play in _DIALECTS.items() if route.endswith(ending)), None)
        if dialect is None:
            self.send_error(404)
            return
        call = self.server.model.answer(json.loads(body))
        with suppress(ConnectionError):  # The host may have been killed.
            self._play(route, dialect, call)

    def _play(self, route: str, dialect: Callable[..., Iterator[Json]], call: ToolCall | None) -> None:
        self.send_response(200)
        streamed = not route.endswith(":generateContent")
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        for event in dialect(call, f"call_{next(_CALL_NUMBERS)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write((f"{name}data: {json.dumps(event)}\n\n" if streamed else json.dumps(event)).encode())


def _anthropic(call: ToolCall | None, call_id: str) -> Iterator[Json]:
    usage = {"input_tokens": _used(call), "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(call: ToolCall | None, call_id: str) -> Iterator[Json]:
    if call is None:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    elif isinstance(call.arguments, str):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": call.name, "input": call.arguments}
    else:
        item = {"type": "function_call", "call_id": call_id, "name": call.name, "arguments": json.dumps(call.arguments)}
    if call and call.namespace:
        item["namespace"] = call.namespace
    usage = {"input_tokens": _used(call), "output_tokens": 1, "total_tokens": _used(call) + 1}
    yield {"type": "response.created", "response": {"id": call_id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call_id, "usage": usage}}


def _gemini(call: ToolCall | None, _call_id: str) -> Iterator[Json]:
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": "Done."}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": _used(call)}}


def _chat(call: ToolCall | None, call_id: str) -> Iterator[Json]:
    delta: Json = {"content": "Done."}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    yield {"id": call_id, "choices": [choice], "usage": {"prompt_tokens": _used(call), "completion_tokens": 1}}


_DIALECTS = {
    "/messages": _anthropic,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    ":generateContent": _gemini,
    "/chat/completions": _chat,
}


def _used(call: ToolCall | None) -> int:
    return call.context_tokens if call else 1


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
