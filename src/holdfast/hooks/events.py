"""Each host's hook protocol: its event as one `Event`, and a text as the reply that reaches its model."""

import json
import os
from typing import Any

from holdfast.model.errors import HoldfastError
from holdfast.model.hosts import Host, Moment
from holdfast.model.shape import Shape, json_key
from holdfast.model.text import decode

_BY_HAND: dict[str, Moment] = {
    "SubagentStart": "start",
    "PreToolUse": "tool",
    "PreCompact": "compact",
    "PostCompact": "compact",
}


class Event(Shape):
    """`source` says why a conversation starts or is compacted. `final` marks a stop that must not be put off."""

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
    timestamped: bool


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
    session = _text(payload, "conversation_id") or _text(payload, "session_id")
    return Event(
        host=host,
        name=name,
        moment=_moment(host, name),
        # A subagent shares its parent's session, and none of its context.
        conversation="-".join(filter(None, (host.name, session, _text(payload, "agent_id")))),
        cwd=_text(payload, "cwd") or _root(payload, arguments),
        source=_text(payload, "source") or _text(payload, "trigger"),
        prompt=_text(payload, "prompt").rpartition("</hook_context>")[2],  # Gemini includes what we said at the start.
        tool=_text(payload, "tool_name"),
        tool_input=arguments,
        transcript=_text(payload, "transcript_path"),
        final=bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        or payload.get("status") in ("aborted", "error"),
        timestamped="timestamp" in payload,
    )


def reply(event: Event, text: str) -> bytes:
    """What to print so that the text reaches the model. It never grants, denies or rewrites a tool call."""
    # In Claude Code context prolongs the turn too, and is not shown to the user as an error.
    prolongs = event.moment == "stop" and event.host.name != "claude"
    message = _prolonging(event, text) if prolongs else _context(event, text)
    # ASCII, because a host on Windows may read the pipe in its own code page.
    return json.dumps(message).encode() + b"\n"


def _context(event: Event, text: str) -> dict[str, Any]:
    if event.host.name == "cursor":
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _prolonging(event: Event, text: str) -> dict[str, Any]:
    if event.host.name == "cursor":
        return {"followup_message": text}
    decision = {"decision": "deny" if event.host.name == "gemini" else "block", "reason": text}
    if event.host.name == "vscode":
        return {"hookSpecificOutput": {"hookEventName": event.name} | decision}
    return decision


def _moment(host: Host, name: str) -> Moment | None:
    """Besides the events that `install` subscribes to, those that somebody may reasonably wire by hand."""
    return host.events.get(name) or (_BY_HAND.get(name) if "PostToolUse" in host.events else None)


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


def _root(payload: dict[str, Any], arguments: dict[str, Any]) -> str:
    """Of the folders that an editor has open, the one that a tool's call is about, or else the first."""
    given = payload.get("workspace_roots")
    roots = [root for root in given if isinstance(root, str)] if isinstance(given, list) else []
    named = [value + os.sep for value in arguments.values() if isinstance(value, str)]
    holding = [root for root in roots if any(path.startswith(os.path.join(root, "")) for path in named)]
    return max(holding, key=len) if holding else next(iter(roots), "")


def _unreadable(cause: str) -> HoldfastError:
    return HoldfastError("INVALID_INPUT", cause, "a host runs this command, with its event as JSON on stdin.")
