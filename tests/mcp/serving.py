"""The real server, driven over stdio by the SDK's client."""

import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Connection:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def result(self, tool, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def data(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextmanager
def connected(repo, *flags, env=None, **options):
    arguments = ["-m", "holdfast", "mcp", *flags]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=repo.root, env=os.environ | (env or {}))
    client = Client(server, read_timeout_seconds=120, **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Connection(portal, client)
