"""Commands that are interactive or run a server, instead of returning one result."""

from typing import Annotated, Literal

from holdfast.hub.requests import Address
from holdfast.model.hits import Mode
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Between, Doc
from holdfast.ops.operation import PEOPLE, PEOPLE_PRESENT, Effect, operation
from holdfast.workspace import Workspace


class Printed(Result):
    output: str = ""

    def text(self) -> str:
        return self.output


@operation(effect=Effect.WRITE, actors=PEOPLE_PRESENT, example="holdfast review")
def review(workspace: Workspace, request: Request) -> Printed:
    """Walk through the inbox and the stale records, one key for each."""
    from holdfast.cli.review import walk

    walk.review(lambda: Workspace(workspace.cwd, workspace.actor, caches=workspace.caches))
    return Printed()


class Ui(Request):
    port: Annotated[int, Between(0, 65535), Doc("The port on this machine. 0 picks a free one.")] = 0
    open: Annotated[bool, Doc("Only print the address, and open no browser.")] = True


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast ui --port 7411 --no-open")
def ui(workspace: Workspace, request: Ui) -> Printed:
    """Review and browse memory in a local web page."""
    from holdfast.web.server import serve

    serve(workspace.cwd, port=request.port, open_browser=request.open)
    return Printed()


class HubServe(Request):
    db: Address = None
    host: Annotated[str, Doc("The address to listen on. Put TLS in front of any but loopback.")] = "127.0.0.1"
    port: Annotated[int, Between(0, 65535), Doc("The port. 0 picks a free one.")] = 7412
    mode: Annotated[Mode, Doc("`auto` loads the model if it can, `hybrid` insists, and `keyword` does not.")] = "auto"
    connections: Annotated[int, Between(1, 64), Doc("Requests at work at once, each with a database connection.")] = 4
    rate_limit: Annotated[int, Between(1), Doc("Requests a minute for each token, on this replica.")] = 600


@operation(effect=Effect.READ, example="holdfast hub serve --db postgresql:///hub --port 7412")
def hub_serve(workspace: Workspace, request: HubServe) -> Printed:
    """Serve a hub over MCP and a JSON API, to bearer tokens. Run as many replicas as you need."""
    from holdfast.hub.database import address_of
    from holdfast.hub_server.serving import serve

    options = request.values()
    serve(workspace, address_of(options.pop("db")), **options)
    return Printed()


class Mcp(Request):
    read_only: Annotated[bool, Doc("Offer only the tools that write nothing.")] = False


@operation(effect=Effect.WRITE, example="holdfast mcp --read-only")
def mcp(workspace: Workspace, request: Mcp) -> Printed:
    """Serve memory to an agent over MCP, on stdin and stdout."""
    from holdfast.mcp.server import serve

    serve(workspace.cwd, read_only=request.read_only)
    return Printed()


class Hook(Request):
    host: Annotated[str, Positional(), Doc("The host that sends the event.")]


@operation(effect=Effect.READ, example="holdfast hook claude < event.json")
def hook(workspace: Workspace, request: Hook) -> Printed:
    """Answer one event of an agent host, given as JSON on stdin. It always exits 0."""
    from holdfast.hooks.main import main

    main([request.host, "--cwd", str(workspace.cwd)])
    return Printed()


class Completion(Request):
    shell: Annotated[Literal["bash", "zsh", "fish"], Positional(), Doc("The shell to complete in.")]


@operation(effect=Effect.READ, example='eval "$(holdfast completion bash)"')
def completion(workspace: Workspace, request: Completion) -> Printed:
    """Print the script that completes commands and flags in a shell."""
    from holdfast.cli.completion import script

    return Printed(script(request.shell))
