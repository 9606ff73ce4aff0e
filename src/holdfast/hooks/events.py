"""A host's event as an `Event`, and a text as that host's reply."""

import json
from typing import Any

from holdfast.hosts.host import Host, Moment, json_object
from holdfast.hosts.registry import load_host
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape, json_key
from holdfast.model.text import decode

_OUTPUT_KEYS = ("stdout", "stderr", "output", "message")
_OUTPUT_HEAD, _OUTPUT_TAIL = 16_000, 48_000  # Characters. An error is at one end of a long output.


class Event(Shape):
    """What a host reports, in the same terms for every host. A text that the host does not give is empty."""

    host: Host
    name: str
    moment: Moment | None
    conversation: str
    cwd: str
    source: str  # Why a conversation starts or is compacted.
    prompt: str
    tool: str
    tool_input: dict[str, Any]
    transcript: str
    final: bool  # A stop that must not be delayed.
    payload: dict[str, Any]
    subagent: bool = False  # The event is a subagent's, and `conversation` is then that subagent's own.
    output: str = ""  # What a tool printed or returned, and its error. Only the two ends of a long one.
    failed: bool | None = None  # None when the host does not tell, or the person interrupted the tool.
    last_message: str = ""  # The agent's, at a stop.
    summary: str = ""  # The host's own, of what it compacted.
    wiring: str = ""  # Whose hook the host ran: a host's name, or "plugin".

    @property
    def session(self) -> str:
        """The name of the conversation, or for a subagent that of its parent."""
        return "-".join(filter(None, (self.host.name, _text(self.payload, "session_id"))))


def read_event(wired: Host, data: bytes, *, plugin: bool = False) -> Event:
    """The event that came to a host's hook. Its moment is None when there is nothing to say at such an event."""
    payload = json_object(decode(data))
    if payload is None:
        raise _unreadable(f"got {'something other than a JSON object' if data.strip() else 'nothing'} on stdin")
    host = load_host(wired.sender(payload))
    tool_input = payload.get("tool_input", payload.get("toolInput"))
    arguments = json_object(tool_input) or ({"input": tool_input} if isinstance(tool_input, str) else {})
    payload = host.normalize(payload | {"tool_input": arguments})
    name = _text(payload, "hook_event_name")
    if not name:
        raise _unreadable("got JSON with no hook_event_name")
    return Event(
        host=host,
        name=name,
        moment=host.events.get(name) or host.other_events.get(name),
        # A subagent shares its parent's session, and none of its context.
        conversation="-".join(filter(None, (host.name, _text(payload, "session_id"), _text(payload, "agent_id")))),
        cwd=_text(payload, "cwd"),
        source=_text(payload, "source") or _text(payload, "trigger"),
        prompt=_text(payload, "prompt"),
        tool=_text(payload, "tool_name"),
        tool_input=arguments,
        transcript=_text(payload, "transcript_path"),
        final=bool(payload.get("stop_hook_active")),
        payload=payload,
        subagent=bool(_text(payload, "agent_id")),
        output=_output(payload),
        failed=_failed(payload),
        last_message=_text(payload, "last_assistant_message"),
        summary=_text(payload, "compact_summary"),
        wiring="plugin" if plugin else wired.name,
    )


def reply(event: Event, text: str, *, deny: bool = False) -> bytes:
    """What to print so that the text reaches the model. It never grants or rewrites a tool call.

    With `deny`, before a tool, the call is refused and the text is the reason.
    """
    shape = event.host.stop_reply if event.moment == "stop" else event.host.context_reply
    if deny and event.moment == "before":
        shape = event.host.deny_reply
    # ASCII, because a host on Windows may read the pipe in its own code page.
    return json.dumps(shape(event.name, text)).encode() + b"\n"


def _output(payload: dict[str, Any]) -> str:
    texts = []
    for value in (payload.get("tool_response"), payload.get("error")):
        texts += [value.get(key) for key in _OUTPUT_KEYS] if isinstance(value, dict) else [value]
    text = "\n".join(text for text in texts if text and isinstance(text, str))
    return text if len(text) <= _OUTPUT_HEAD + _OUTPUT_TAIL else f"{text[:_OUTPUT_HEAD]}\n{text[-_OUTPUT_TAIL:]}"


def _failed(payload: dict[str, Any]) -> bool | None:
    if payload.get("is_interrupt"):
        return None
    if payload.get("error"):
        return True
    response = payload.get("tool_response")
    for source in (payload, response if isinstance(response, dict) else {}):
        if isinstance(code := source.get("exit_code", source.get("exitCode")), int):
            return code != 0
    return None


def _text(payload: dict[str, Any], key: str) -> str:
    value = payload.get(key) or payload.get(json_key(key))
    return value if isinstance(value, str) else ""


def _unreadable(cause: str) -> HoldfastError:
    return HoldfastError("INVALID_INPUT", cause, "a host runs this command, with its event as JSON on stdin.")
