"""The tools. Each is an operation."""

from typing import Any

from holdfast.mcp.definitions import Definition, Schema
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.requests import Result
from holdfast.model.text import one_line
from holdfast.model.validation import parse
from holdfast.ops.catalog import lookup
from holdfast.ops.operation import Effect, Operation
from holdfast.workspace import Workspace


class Tool(Definition, kw_only=True):
    """`otherwise` is a command, and its field, that gets the required value when `command` finds nothing by it."""

    command: str
    otherwise: tuple[str, str] | None = None

    @property
    def operation(self) -> Operation[Any, Any]:
        """The operation, which is imported when first needed."""
        return _operation(self.command)

    @property
    def writes(self) -> bool:
        """Whether it changes memory."""
        return self.operation.effect is Effect.WRITE

    def definition(self) -> Schema:
        """The tool as `tools/list` gives it."""
        return self.definition_for(self.operation.request, writes=self.writes)

    def call(self, workspace: Workspace, arguments: dict[str, Any]) -> Result:
        """Check the arguments and run the operation."""
        request = self.request_from(arguments, self.operation.request)
        try:
            result: Result = self.operation(workspace, request)
        except HoldfastError as error:
            if error.code != "NOT_FOUND" or self.otherwise is None:
                raise
            other, value = _operation(self.otherwise[0]), getattr(request, self.required[0])
            try:
                result = other(workspace, parse(other.request, {self.otherwise[1]: value}))
            except HoldfastError as second:
                raise (error if value.isalnum() else second) from None
        return result


TOOLS = (
    Tool(
        "recall",
        "Resume work: the saved goal, constraints, loops, next actions and related memory.",
        command="recall",
        optional=("goal", "thread", "budget"),
    ),
    Tool(
        "search",
        "Search records, docs and commits for one exact topic. Empty means nothing is relevant.",
        command="query",
        required=("query",),
        optional=("topK", "kinds", "tags", "view"),
    ),
    Tool(
        "read",
        "Read a record by id, or a memory file or folder by path.",
        command="show",
        required=("id",),
        synonyms={"path": "id"},
        otherwise=("core read", "path"),
    ),
    Tool(
        "why",
        "The records and commits that explain a folder, file or file::symbol.",
        command="why",
        required=("target",),
        optional=("history",),
        synonyms={"path": "target"},
    ),
    Tool(
        "wrap",
        "Save the work's state when stopping. Earlier constraints, decisions and loops carry over. A new loop needs "
        "title and nextAction. "
        'thread "new" starts other work; done ends this one.',
        command="wrap",
        required=("goal", "summary"),
        optional=(
            *("constraints", "dropConstraints", "decisions", "nextActions", "thread", "done"),
            *("openLoops.title", "openLoops.nextAction", "openLoops.status"),
        ),
    ),
    Tool(
        "propose",
        "Propose one lasting record for review. Never routine progress, guesses or secrets. sources: paths, issues, "
        "URLs or who said so. anchors: file::symbol. proof: for behaviour, sh that exits 0 while true, best an "
        "existing test; run `holdfast check --run ID` before stopping. applies: globs. triggers: when to show it. "
        "guard: refuse its commands once.",
        command="propose",
        required=("kind", "title", "body", "sources"),
        optional=(
            *("anchors", "tags", "supersedes", "scope", "aliases", "proof", "applies"),
            *("triggers.commands", "triggers.errors", "guard"),
        ),
    ),
    Tool(
        "feedback",
        "Say that a record was useful, wrong or stale: set one.",
        command="feedback",
        required=("id",),
        optional=("useful", "wrong", "stale", "reason"),
    ),
    Tool(
        "confirm",
        "Propose that records you checked still hold.",
        command="confirm",
        required=("ids",),
        optional=("reason",),
        synonyms={"id": "ids"},
    ),
)


def offered_tools(*, read_only: bool) -> list[Tool]:
    """The tools of one server."""
    return [tool for tool in TOOLS if not (read_only and tool.writes)]


def offered_tool(name: str, *, read_only: bool) -> Tool:
    """The tool with a name, or an error that says why there is none."""
    tools = {tool.name: tool for tool in TOOLS}
    if name not in tools:
        offered = [tool.name for tool in offered_tools(read_only=read_only)]
        hint = f"{did_you_mean(name, offered)}The tools are {', '.join(offered)}. Only a person can approve."
        raise HoldfastError("NOT_FOUND", f'"{one_line(name, 60)}" is not a tool', hint)
    if read_only and tools[name].writes:
        hint = "tell the user what you would have saved. The server was started with --read-only."
        raise HoldfastError("READ_ONLY", f"{name} writes, and this server only reads", hint)
    return tools[name]


def _operation(command: str) -> Operation[Any, Any]:
    found = lookup(command)
    assert found, command
    return found
