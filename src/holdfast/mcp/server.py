"""The MCP server on stdio, in both eras of the protocol."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn

import mcp_types as types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from holdfast.hosts.guidance import READ_ONLY_INSTRUCTIONS, SERVER_INSTRUCTIONS
from holdfast.index.caches import Caches
from holdfast.mcp.background import Upkeep, when_orphaned
from holdfast.mcp.draining import drained
from holdfast.mcp.replies import HOST_CLIENTS, client_of, error_reply, result_reply, well_formed
from holdfast.mcp.tools import TOOLS, Tool, offered_tool, offered_tools
from holdfast.model.actor import agent
from holdfast.model.errors import HoldfastError, io_error
from holdfast.model.requests import Result
from holdfast.model.version import VERSION
from holdfast.workspace import Workspace


def serve(cwd: Path, *, read_only: bool = False) -> NoReturn:
    """Serve until the host closes stdin or dies, then end the process."""
    when_orphaned(_exit)
    asyncio.run(_Session(cwd, read_only).run())
    _exit()


def _exit() -> NoReturn:
    # An orderly exit would wait for a download or a lock. Every write is all or nothing, so none needs the wait.
    os._exit(0)


class _Session:
    def __init__(self, cwd: Path, read_only: bool) -> None:
        self._cwd = cwd
        self._read_only = read_only
        self._caches = Caches()
        self._upkeep = Upkeep(self._workspace)
        # One thread: calls take effect in the order sent, and the event loop stays free for pings.
        self._worker = ThreadPoolExecutor(1, "tool")

    async def run(self) -> None:
        server = Server(
            "holdfast",
            version=VERSION,
            instructions=READ_ONLY_INSTRUCTIONS if self._read_only else SERVER_INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        # The SDK moves the protocol to private descriptors, where no library or child process can reach it.
        async with stdio_server() as (incoming, outgoing):
            sys.stdout = sys.stderr
            self._upkeep.start()
            await server.run(*drained(incoming, outgoing), server.create_initialization_options())

    async def _list_tools(self, _context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        tools = offered_tools(read_only=self._read_only)
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool.definition()) for tool in tools])

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = client_of(context)
        try:
            tool = offered_tool(params.name, read_only=self._read_only)
            result = await asyncio.wrap_future(self._worker.submit(self._answer, tool, params.arguments or {}, client))
        except HoldfastError as error:
            if all(tool.name != params.name for tool in TOOLS):
                raise MCPError(types.INVALID_PARAMS, well_formed(f"{error}; {error.hint}")) from None
            return error_reply(error, client)
        return result_reply(result, client)

    def _answer(self, tool: Tool, arguments: dict[str, Any], client: str) -> Result:
        with self._upkeep.paused():
            try:
                return tool.call(self._workspace(HOST_CLIENTS.get(client, client)), arguments)
            except OSError as error:
                raise io_error(error) from error

    def _workspace(self, actor_name: str | None = None) -> Workspace:
        return Workspace(self._cwd, agent(actor_name), caches=self._caches)
