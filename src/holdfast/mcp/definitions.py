"""How a request is offered as a tool: with the few of its fields that an agent needs, and accepting them all."""

import json
from functools import cache
from typing import Any, cast

from holdfast.formats.payload import check_nesting, check_size
from holdfast.mcp.arguments import mended
from holdfast.model.requests import Request
from holdfast.model.schema import input_schema
from holdfast.model.shape import Shape
from holdfast.model.validation import parse

Schema = dict[str, Any]


class Definition(Shape):
    """`required` and `optional` are JSON keys, with a dot before a key of a list's items.

    Every definition is in the context of every request, so a description also does for its fields.
    """

    name: str
    description: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    synonyms: dict[str, str] = {}

    def definition_for(self, shape: type[Request], *, writes: bool) -> Schema:
        """The tool as `tools/list` gives it."""
        schema = _narrowed(_schema_of(cast(type, shape)), (*self.required, *self.optional))
        if self.required:
            schema["required"] = list(self.required)
        hints = {"readOnlyHint": not writes, "openWorldHint": False}
        if writes:
            hints["destructiveHint"] = False
        return {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": hints}

    def request_from(self, arguments: dict[str, Any], shape: type[Request]) -> Request:
        """The arguments, checked."""
        check_nesting(arguments, "the input")
        size = len(json.dumps(arguments, ensure_ascii=False).encode("utf-8", "replace"))
        check_size(size, "the input", shape.input_limit)
        given = {self.synonyms.get(key, key): value for key, value in arguments.items() if value is not None}
        names = dict.fromkeys(key.partition(".")[0] for key in (*self.required, *self.optional))
        hint = f"call {self.name} again. It takes {', '.join(names)}."
        return parse(shape, mended(given, _schema_of(cast(type, shape))), python_names=True, hint=hint)


@cache
def _schema_of(shape: type[Request]) -> Schema:
    return input_schema(shape)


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
