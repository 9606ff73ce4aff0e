"""The hub's MCP tools, over streamable HTTP with no sessions, so that any replica can answer any request."""

from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError

from holdfast.hub_server.errors import for_client
from holdfast.hub_server.replica import REQUESTS, Replica
from holdfast.mcp.definitions import Definition
from holdfast.mcp.replies import client_of, error_reply, result_reply
from holdfast.model.text import one_line
from holdfast.model.version import VERSION

_INSTRUCTIONS = (
    "Reviewed memory and documents from this organisation's repositories, as of each one's default branch. "
    "Search it to learn whether any team has met a problem before. A hit is about the repository that it names. "
    "With no checkout, call core first, and why before changing code."
)
_TOOLS = (
    Definition(
        "search",
        "Search the repositories' records and docs for one exact topic. Empty means nothing is relevant.",
        required=("query",),
        optional=("repositories", "topK", "kinds", "tags", "view"),
        synonyms={"repository": "repositories"},
    ),
    Definition(
        "read",
        "Read a record by id, or a record or document by its citation or path.",
        required=("id",),
        optional=("repository", "line"),
        synonyms={"path": "id"},
    ),
    Definition(
        "why",
        "The records about a folder, file or file::symbol of one repository.",
        required=("target",),
        optional=("repository",),
        synonyms={"path": "target"},
    ),
    Definition("core", "The rules and notes that an agent in one repository always has.", optional=("repository",)),
)


def mcp_endpoint(replica: Replica) -> StreamableHTTPSessionManager:
    """The endpoint. Its caller has checked the bearer token, and put the token's id in the request's state."""

    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        definitions = (tool.definition_for(REQUESTS[tool.name], writes=False) for tool in _TOOLS)
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, definitions)))

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = next((tool for tool in _TOOLS if tool.name == params.name), None)
        if tool is None or context.request is None:
            message = f"{one_line(params.name, 60)!a} is not a tool. The tools are {', '.join(REQUESTS)}."
            raise MCPError(types.INVALID_PARAMS, message)
        try:
            request = tool.request_from(params.arguments or {}, REQUESTS[tool.name])
            result = await replica.answer(context.request.state.token, tool.name, request)
        except Exception as error:
            return error_reply(for_client(error), client_of(context))
        return result_reply(result, client_of(context))

    server = Server(
        "holdfast-hub", version=VERSION, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    return StreamableHTTPSessionManager(server, json_response=True, stateless=True)
