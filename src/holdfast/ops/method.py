"""An operation as a typed method of the Python API."""

import inspect
import json
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from holdfast.formats.payload import check_nesting, check_size
from holdfast.model.errors import HoldfastError
from holdfast.model.fields import fields
from holdfast.model.requests import Request, Result
from holdfast.model.shape import to_json
from holdfast.model.validation import parse
from holdfast.ops.operation import Operation

_Fields = ParamSpec("_Fields")
_Request = TypeVar("_Request", bound=Request)
_Result = TypeVar("_Result", bound=Result)


def method(
    request: Callable[_Fields, _Request], operation: Operation[_Request, _Result]
) -> Callable[Concatenate[Any, _Fields], _Result]:
    """A method that takes the request's fields as its arguments, or the `--input` payload as its first."""

    def call(self: Any, /, *ordered: Any, **named: Any) -> _Result:
        return operation(self._workspace(), _request(operation, ordered, named))

    call.__name__ = call.__qualname__ = operation.name
    call.__doc__ = operation.description
    call.__dict__["__signature__"] = _signature(operation)
    return cast(Callable[Concatenate[Any, _Fields], _Result], call)


def _request(operation: Operation[_Request, Any], ordered: tuple[Any, ...], named: dict[str, Any]) -> _Request:
    shape = operation.request
    hint = f"`holdfast describe {operation.name.replace('_', ' ')}` shows the fields."
    check_nesting([*ordered, *named.values()], "the input")
    values: dict[str, Any] = {}
    if ordered and _is_payload(ordered[-1]):
        payload = shape.from_input(to_json(ordered[-1]))
        if isinstance(payload, dict):
            values, ordered = dict(payload), ordered[:-1]
    if len(ordered) > len(shape.defaults):
        raise HoldfastError("INVALID_INPUT", f"{operation.name} got too many arguments", hint)
    values |= dict(zip(shape.defaults, ordered, strict=False)) | named
    for field in fields(shape):
        # One text where a list of them is expected, as in `approve(record_id)`.
        if isinstance(values.get(field.name), str) and all(_is_list(kind) for kind in field.kinds):
            values[field.name] = [values[field.name]]
    request = parse(shape, values, python_names=True, hint=hint)
    size = len(json.dumps(request.to_json(), ensure_ascii=False, default=str).encode("utf-8", "replace"))
    check_size(size, "the input", shape.input_limit)
    return request


def _is_payload(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def _is_list(kind: Any) -> bool:
    return getattr(kind, "__origin__", None) is list


def _signature(operation: Operation[Any, Any]) -> inspect.Signature:
    parameter = inspect.Parameter
    parameters = [parameter("self", parameter.POSITIONAL_ONLY)]
    keyword_only = optional_seen = False
    for field in fields(operation.request):
        keyword_only = keyword_only or field.name == "dry_run" or (field.required and optional_seen)
        optional_seen = optional_seen or not field.required
        kind = parameter.KEYWORD_ONLY if keyword_only else parameter.POSITIONAL_OR_KEYWORD
        default = parameter.empty if field.required else field.default
        parameters.append(parameter(field.name, kind, default=default, annotation=field.annotation))
    return inspect.Signature(parameters, return_annotation=operation.result)
