"""JSON Schema for a Shape, from the same annotations that validate it."""

from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from holdfast.model.fields import fields, find_mark, is_shape, members, takes_text, unmarked
from holdfast.model.shape import Between, Doc, Shape, to_json

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", NoneType: "null"}


def input_schema(shape: type[Shape]) -> dict[str, Any]:
    """What `parse` accepts."""
    return _object(shape, True, ())


def result_schema(shape: type[Shape]) -> dict[str, Any]:
    """What `to_json` gives. Later versions may add keys."""
    return _object(shape, False, ())


def _object(shape: type[Shape], is_input: bool, within: tuple[type, ...]) -> dict[str, Any]:
    if shape in within:
        return {"type": "object"}
    properties, required = {}, []
    for field in fields(shape):
        schema = _schema(field.annotation, is_input, (*within, shape), nullable=field.default is not None)
        if is_input and not field.required and field.default not in (None, [], {}, ""):
            schema["default"] = to_json(field.default)
        properties[field.key] = schema
        if field.required or (not is_input and field.default is not None):
            required.append(field.key)
    described: dict[str, Any] = {"type": "object", "properties": properties}
    if required:
        described["required"] = required
    return described | {"additionalProperties": False} if is_input else described


def _schema(annotation: Any, is_input: bool, within: tuple[type, ...], *, nullable: bool = True) -> dict[str, Any]:
    kind, marks = unmarked(annotation)
    options = []
    for option in members(kind):
        if is_input and takes_text(option):
            options.append({"type": "string"})
        if nullable or option is not NoneType:
            options.append(_single(option, is_input, within))
    schema: dict[str, Any] = options[0] if len(options) == 1 else {"anyOf": options}
    if bounds := find_mark(marks, Between):
        schema |= {"minimum": bounds.low} if bounds.high is None else {"minimum": bounds.low, "maximum": bounds.high}
    if doc := find_mark(marks, Doc):
        schema["description"] = doc.text
    return schema


def _single(kind: Any, is_input: bool, within: tuple[type, ...]) -> dict[str, Any]:
    if unmarked(kind)[1]:
        return _schema(kind, is_input, within)
    if is_shape(kind):
        return _object(kind, is_input, within)
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return {"type": _TYPES[type(parts[0])], "enum": list(parts)}
    if origin in (list, tuple, Sequence):
        return {"type": "array", "items": _schema(parts[0], is_input, within)}
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": _schema(parts[1], is_input, within)}
    return {"type": _TYPES[kind]} if kind in _TYPES else {}
