"""The tools. Each is an operation, shown with the few of its fields that an agent needs and accepting them all."""

import json
from functools import cache
from typing import Any

from holdfast.formats.payload import check_nesting, check_size
from holdfast.mcp.arguments import mended
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.requests import Result
from holdfast.model.schema import input_schema
from holdfast.model.shape import Shape
from holdfast.model.text import one_line
from holdfast.model.validation import parse
from holdfast.ops.catalog import lookup
from holdfast.ops.operation import Effect, Operation
from holdfast.workspace import Workspace

Schema = dict[str, Any]


class Tool(Shape):
    """`required` and `optional` are JSON keys, with a dot before a key of a list's items.

    Every definition is in the context of every request, so a description also does for its fields. `otherwise` is a
    command, and its field, that gets the required value when the first command finds nothing by it.
    """

    name: str
    command: str
    description: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    synonyms: dict[str, str] = {}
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
        schema = _narrowed(input_schema(self.operation.request), (*self.required, *self.optional))
        if self.required:
            schema["required"] = list(self.required)
        hints = {"readOnlyHint": not self.writes, "openWorldHint": False}
        if self.writes:
            hints["destructiveHint"] = False
        return {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": hints}

    def call(self, workspace: Workspace, arguments: dict[str, Any]) -> Result:
        """Check the arguments and run the operation."""
        shape = self.operation.request
        check_nesting(arguments, "the input")
        size = len(json.dumps(arguments, ensure_ascii=False).encode("utf-8", "replace"))
        check_size(size, "the input", shape.input_limit)
        given = {self.synonyms.get(key, key): value for key, value in arguments.items() if value is not None}
        names = dict.fromkeys(key.partition(".")[0] for key in (*self.required, *self.optional))
        hint = f"call {self.name} again. It takes {', '.join(names)}."
        request = parse(shape, mended(given, _schema_of(self.command)), python_names=True, hint=hint)
        try:
            result: Result = self.operation(workspace, request)
        except HoldfastError as error:
            value = str(given.get(self.required[0], "")) if self.required else ""
            if error.code != "NOT_FOUND" or self.otherwise is None:
                raise
            other = _operation(self.otherwise[0])
            try:
                result = other(workspace, parse(other.request, {self.otherwise[1]: value}, hint=hint))
            except HoldfastError as second:
                raise (error if value.isalnum() else second) from None
        return result


TOOLS = (
    Tool(
        "recall",
        "recall",
        "Resume work: the saved goal, constraints, loops, next actions and related memory.",
        optional=("goal", "thread", "budget"),
    ),
    Tool(
        "search",
        "query",
        "Search records, docs and commits for one exact topic. Empty means nothing is relevant.",
        required=("query",),
        optional=("topK", "kinds", "tags", "view"),
    ),
    Tool(
        "read",
        "show",
        "Read a record by id, or a memory file or folder by path.",
        required=("id",),
        synonyms={"path": "id"},
        otherwise=("core read", "path"),
    ),
    Tool(
        "why",
        "why",
        "The records and commits that explain a folder, file or file::symbol.",
        required=("target",),
        optional=("history",),
        synonyms={"path": "target"},
    ),
    Tool(
        "wrap",
        "wrap",
        "Save the work's state when stopping. Earlier constraints, decisions and loops carry over. A new loop needs "
        "title and nextAction. "
        'thread "new" starts other work; done ends this one.',
        required=("goal", "summary"),
        optional=(
            *("constraints", "dropConstraints", "decisions", "nextActions", "thread", "done"),
            *("openLoops.title", "openLoops.nextAction", "openLoops.status"),
        ),
    ),
    Tool(
        "propose",
        "propose",
        "Propose one lasting record for review. Never routine progress, guesses or secrets. sources: paths, issues, "
        "URLs or who said so. anchors: file::symbol. proof: for behaviour, sh that exits 0 while true, best an "
        "existing test; run `holdfast check --run ID` before stopping. applies: globs. triggers: when to show it. "
        "guard: refuse its commands once.",
        required=("kind", "title", "body", "sources"),
        optional=(
            *("anchors", "tags", "supersedes", "scope", "aliases", "proof", "applies"),
            *("triggers.commands", "triggers.errors", "guard"),
        ),
    ),
    Tool(
        "feedback",
        "feedback",
        "Say that a record was useful, wrong or stale: set one.",
        required=("id",),
        optional=("useful", "wrong", "stale", "reason"),
    ),
    Tool(
        "confirm",
        "confirm",
        "Propose that records you checked still hold.",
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


@cache
def _schema_of(command: str) -> Schema:
    return input_schema(_operation(command).request)


def _operation(command: str) -> Operation[Any, Any]:
    found = lookup(command)
    assert found, command
    return found


def _narrowed(schema: Schema, keys: tuple[str, ...]) -> Schema:
    """A schema with only these keys, in the plain form that every model provider accepts: one type for each value."""
    options = [option for option in schema.get("anyOf", [schema]) if option["type"] != "null"]
    chosen = next((option for option in options if keys and option["type"] != "string"), options[0])
    if chosen["type"] == "array":
        return {"type": "array", "items": _narrowed(chosen["items"], keys)}
    if chosen["type"] != "object":
        return {key: chosen[key] for key in ("type", "enum") if key in chosen}
    below: dict[str, list[str]] = {}
    for key in keys:
        name, _, rest = key.partition(".")
        below.setdefault(name, []).extend(filter(None, [rest]))
    properties = {name: _narrowed(chosen["properties"][name], tuple(rest)) for name, rest in below.items()}
    required = [name for name in chosen.get("required", ()) if name in properties]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})
