"""A host's event as an `Event`, and a text as that host's reply."""

import json
from typing import Any

from holdfast.hosts.host import Host, Moment
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape, json_key
from holdfast.model.text import decode


class Event(Shape):
    """`source` says why a conversation starts or is compacted. `final` marks a stop that must not be delayed."""

    host: Host
    name: str
    moment: Moment | None
    conversation: str
    cwd: str
    source: str
    prompt: str
    tool: str
    tool_input: dict[str, Any]
    transcript: str
    final: bool
    payload: dict[str, Any]


def read_event(host: Host, data: bytes) -> Event:
    """The event that a host sent. Its moment is None when there is nothing to say at such an event."""
    payload = _object(decode(data))
    if payload is None:
        raise _unreadable(f"got {'something other than a JSON object' if data.strip() else 'nothing'} on stdin")
    name = _text(payload, "hook_event_name")
    if not name:
        raise _unreadable("got JSON with no hook_event_name")
    tool_input = payload.get("tool_input", payload.get("toolInput"))
    arguments = _object(tool_input) or ({"input": tool_input} if isinstance(tool_input, str) else {})
    payload = host.normalize(payload | {"tool_input": arguments})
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
    )


def reply(event: Event, text: str) -> bytes:
    """What to print so that the text reaches the model. It never grants, denies or rewrites a tool call."""
    shape = event.host.stop_reply if event.moment == "stop" else event.host.context_reply
    # ASCII, because a host on Windows may read the pipe in its own code page.
    return json.dumps(shape(event.name, text)).encode() + b"\n"


def _object(value: object) -> dict[str, Any] | None:
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def _text(payload: dict[str, Any], key: str) -> str:
    value = payload.get(key) or payload.get(json_key(key))
    return value if isinstance(value, str) else ""


def _unreadable(cause: str) -> HoldfastError:
    return HoldfastError("INVALID_INPUT", cause, "a host runs this command, with its event as JSON on stdin.")
