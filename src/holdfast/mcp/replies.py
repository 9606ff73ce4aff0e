"""A result or an error as a tool's reply."""

import json
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext

from holdfast.hosts.registry import all_hosts
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Result

HOST_CLIENTS = {client: host.actor for host in all_hosts().values() for client in host.mcp_clients}
"""The names that agent hosts give themselves, and the actor that each is."""


def client_of(context: ServerRequestContext[Any]) -> str:
    """The name that the client gave itself."""
    greeting = context.session.client_params
    return greeting.client_info.name if greeting else "mcp"


def result_reply(result: Result, client: str) -> types.CallToolResult:
    """A result with its warnings."""
    text = "\n".join([result.text(), *(f"warning: {warning}" for warning in result.warnings)])
    return _reply(text, result.to_json(), client, failed=False)


def error_reply(error: HoldfastError, client: str) -> types.CallToolResult:
    """An error that the model can act on."""
    return _reply(f"error: {error}\nhint: {error.hint}", {"error": error.to_json()}, client, failed=True)


def _reply(text: str, data: dict[str, Any], client: str, *, failed: bool) -> types.CallToolResult:
    """Markdown, and for a program the data too. A host would show its model the data instead, past any budget."""
    content = types.TextContent(type="text", text=well_formed(text))
    if client in HOST_CLIENTS:
        return types.CallToolResult(content=[content], is_error=failed)
    structured = json.loads(well_formed(json.dumps(data, ensure_ascii=False)))
    return types.CallToolResult(content=[content], structured_content=structured, is_error=failed)


def well_formed(text: str) -> str:
    """Text that the SDK can send. A file name that is not UTF-8 would stop its writer, and the server with it."""
    return text.encode("utf-8", "replace").decode()
