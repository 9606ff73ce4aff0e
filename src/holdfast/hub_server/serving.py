"""Run one replica until it is stopped."""

import asyncio
import socket
import sys
from contextlib import suppress

import uvicorn

from holdfast.hub import schema
from holdfast.hub.database import connected
from holdfast.hub.model import load_model, mismatch
from holdfast.hub_server.application import Application
from holdfast.hub_server.replica import Replica
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode
from holdfast.workspace import Workspace


def serve(
    workspace: Workspace, address: str, *, host: str, port: int, mode: Mode, connections: int, rate_limit: int
) -> None:
    """Check the database, load the model, print the server's address, and answer there."""
    with connected(address) as database:
        schema.require_current(database)
        model = load_model(workspace, mode)
        if model and (error := mismatch(database, model)):
            raise error
    with _listen(host, port) as listener:
        for warning in workspace.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        print(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", flush=True)
        with suppress(KeyboardInterrupt):
            asyncio.run(_run(Application(Replica(address, model, connections), rate_limit), listener))


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        message = f"{host} port {port} cannot be used: {str(error).partition(' (while')[0]}"
        raise HoldfastError(
            "IO_ERROR", message, "name another with --host or --port. Port 0 is any free one."
        ) from None


async def _run(application: Application, listener: socket.socket) -> None:
    config = uvicorn.Config(
        application,
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    async with application.mcp.run():
        await uvicorn.Server(config).serve([listener])
