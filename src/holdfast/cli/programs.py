"""Commands that are interactive or run a server, instead of returning one result."""

from typing import Annotated, Literal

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
