"""Serve the review page on this machine until the user stops it."""

import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn

from holdfast.model.errors import HoldfastError
from holdfast.web.application import application
from holdfast.web.site import Site

_LOOPBACK = "127.0.0.1"


def serve(cwd: Path, *, port: int, open_browser: bool) -> None:
    """Print the address, with this launch's token, and answer there."""
    with listen(port) as listener:
        site = site_on(listener, cwd)
        server = server_for(site)
        print(site.address, flush=True)
        print("Review memory at that address. Ctrl-C stops the page.", file=sys.stderr, flush=True)
        if open_browser:
            # A browser that runs in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(site.address,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([listener])


def listen(port: int) -> socket.socket:
    """A socket that already accepts connections, so that the address works as soon as it is printed."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        message = f"port {port} cannot be used: {(error.strerror or str(error)).partition(' (')[0]}"
        raise HoldfastError("IO_ERROR", message, "name another with --port, or 0 for any free one.") from None


def site_on(listener: socket.socket, cwd: Path) -> Site:
    """A new site, with a fresh token."""
    return Site(cwd, port=listener.getsockname()[1], token=secrets.token_hex(24))


def server_for(site: Site) -> uvicorn.Server:
    """A quiet server. An access log would hold the token."""
    config = uvicorn.Config(
        application(site),
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
