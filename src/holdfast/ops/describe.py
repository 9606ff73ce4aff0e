"""Print the JSON Schema of a command's input and result. With no command, list them all."""

import json
from typing import Annotated, Any

from holdfast.model.requests import Positional, Request, Result
from holdfast.model.schema import input_schema, result_schema
from holdfast.model.shape import Doc, Shape
from holdfast.ops import catalog
from holdfast.ops.operation import Effect, Operation, operation
from holdfast.workspace import Workspace


class Describe(Request):
    command: Annotated[str | None, Positional(), Doc("A command, such as `wrap` or `context pack`.")] = None


class Description(Shape):
    command: str
    summary: str
    effect: str
    actors: str
    example: str
    input_schema: dict[str, Any]
    result_schema: Annotated[dict[str, Any], Doc("The schema of the envelope's `data`.")]


class Described(Result):
    commands: list[Description]

    def text(self) -> str:
        if len(self.commands) > 1:
            lines = [f"- `{each.command}`: {each.summary}" for each in self.commands]
            return "\n".join([*lines, "", "`holdfast describe COMMAND` prints the schemas of one."])
        (one,) = self.commands
        parts = [f"# {one.command}", one.summary, f"Example: `{one.example}`"]
        for title, schema in (("Input", one.input_schema), ("Result", one.result_schema)):
            parts.append(f"## {title}\n\n```json\n{json.dumps(schema, indent=1)}\n```")
        return "\n\n".join(parts)


@operation(effect=Effect.READ, example="holdfast describe wrap")
def describe(workspace: Workspace, request: Describe) -> Described:
    found = []
    for name in [request.command] if request.command else catalog.command_names():
        described = catalog.lookup(name)
        if described is None:
            raise catalog.unknown_command(name)
        found.append(_description(catalog.ALIASES.get(name, name), described))
    return Described(found)


def _description(name: str, described: Operation[Any, Any]) -> Description:
    schemas = input_schema(described.request), result_schema(described.result)
    return Description(name, described.summary, described.effect.value, described.actors, described.example, *schemas)
