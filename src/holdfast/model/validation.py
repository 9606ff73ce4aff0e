"""Check plain data against a Shape. A refusal names the field by its path, and nothing is coerced."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.fields import Field, fields, find_mark, is_shape, members, takes_text, unmarked
from holdfast.model.shape import Between, Shape, Verbatim
from holdfast.model.text import masked_line, printable

_S = TypeVar("_S", bound=Shape)
_CONTROL = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]"
_NAMES = {str: "text", bool: "true or false", int: "a whole number", float: "a number", NoneType: "null"}


def parse(shape: type[_S], value: object, where: str = "", *, python_names: bool = False, hint: str = "") -> _S:
    """Validate plain data and build a Shape from it. With `python_names`, keys may also be in snake case."""
    return cast(_S, parse_value(shape, value, where, python_names=python_names, hint=hint))


def parse_value(annotation: Any, value: object, where: str, *, python_names: bool = False, hint: str = "") -> Any:
    """`parse` for any annotation that a Shape's field may have."""
    return _Parser(python_names, hint or "correct it and try again.").value(annotation, value, where)


class _Parser:
    def __init__(self, python_names: bool, hint: str) -> None:
        self._python_names = python_names
        self._hint = hint

    def value(self, annotation: Any, value: object, where: str, outer: tuple[object, ...] = ()) -> Any:
        kind, marks = unmarked(annotation)
        marks += outer
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        options = members(kind)
        fitting = [option for option in options if _fits(option, value)]
        if not fitting:
            expected = " or ".join(dict.fromkeys(_expected(option) for option in options if option is not NoneType))
            raise self._refusal(where, f"must be {expected}, not {_found(value)}")
        if len(fitting) > 1:
            fitting.sort(key=lambda option: is_shape(option) and not isinstance(value, option))
        for option in fitting[:-1]:
            try:
                return self._one(option, value, where, marks)
            except HoldfastError:
                continue
        return self._one(fitting[-1], value, where, marks)

    def _one(self, kind: Any, value: Any, where: str, marks: tuple[object, ...]) -> Any:
        if kind is str:
            return value if find_mark(marks, Verbatim) else self._text(value, where)
        if kind in (int, float):
            return self._number(kind(value), where, find_mark(marks, Between))
        if is_shape(kind):
            return self._shape(kind, value, where)
        origin, parts = get_origin(kind), get_args(kind)
        if unmarked(kind)[1]:
            return self.value(kind, value, where, marks)
        if origin is Literal:
            return self._choice(parts, value, where)
        if origin in (list, tuple, Sequence):
            items = [self.value(parts[0], item, f"{where}[{at}]", marks) for at, item in enumerate(value)]
            kept = [item for item in items if item != ""]
            return tuple(kept) if origin is tuple else kept
        if origin in (dict, Mapping):
            return {str(key): self.value(parts[1], item, _below(where, key)) for key, item in value.items()}
        return value

    def _shape(self, shape: type[Shape], value: Any, where: str) -> Shape:
        built = isinstance(value, Shape)
        if built:
            value = value.values()
        elif adapt := getattr(shape, "adapt", None):
            value = adapt(value)
        if not isinstance(value, Mapping):
            raise self._refusal(where, f"must be an object, not {_found(value)}")
        known, by_either_name = _field_tables(cast(type, shape))
        accepted = by_either_name if built or self._python_names else known
        values = {}
        for key, item in value.items():
            field = accepted.get(key)
            if field is None:
                raise self._refusal(_below(where, key), "is not a field", did_you_mean(str(key), known))
            if item is not None or field.required:
                values[field.name] = self._field(field, item, where)
        for field in known.values():
            if field.required and field.name not in values:
                raise self._refusal(_below(where, field.key), "is missing")
            if values.get(field.name) == "" and not field.mark(Verbatim):
                if field.required:
                    raise self._refusal(_below(where, field.key), "is empty")
                del values[field.name]
        return shape(**values)

    def _field(self, field: Field, value: object, where: str) -> Any:
        # Most values are plain text or an empty list, and `recall` may read thousands of sessions.
        if type(value) is str and field.kinds == [str] and value.isprintable():
            return value if field.mark(Verbatim) else value.strip()
        if type(value) is list and not value and len(field.kinds) == 1 and get_origin(field.kinds[0]) is list:
            return []
        return self.value(field.annotation, value, _below(where, field.key))

    def _text(self, text: str, where: str) -> str:
        if not text.isprintable() and (found := re.search(_CONTROL, text)):
            raise self._refusal(where, f"holds the control character U+{ord(found[0]):04X}")
        return text.strip()

    def _number(self, number: float, where: str, bounds: Between | None) -> float:
        if bounds and not (bounds.low <= number and (bounds.high is None or number <= bounds.high)):
            span = f"at least {bounds.low:,}" if bounds.high is None else f"from {bounds.low:,} to {bounds.high:,}"
            raise self._refusal(where, f"must be {span}")
        return number

    def _choice(self, choices: tuple[Any, ...], value: object, where: str) -> Any:
        spelled = str(value).strip()
        for choice in choices:
            if type(choice) is type(value) and str(choice).lower() == spelled.lower():
                return choice
        names = [str(choice) for choice in choices]
        raise self._refusal(where, f"must be one of {', '.join(names)}", did_you_mean(spelled, names))

    def _refusal(self, where: str, problem: str, nearest: str = "") -> HoldfastError:
        return HoldfastError("INVALID_INPUT", f"{where or 'the input'} {problem}", nearest + self._hint)


@cache
def _field_tables(shape: type) -> tuple[dict[str, Field], dict[str, Field]]:
    """A Shape's fields by JSON key, and by that or their Python name."""
    by_key = {field.key: field for field in fields(shape)}
    return by_key, by_key | {field.name: field for field in fields(shape)}


def _fits(kind: Any, value: object) -> bool:
    """Whether the value has the JSON type that `kind` asks for."""
    if kind in (str, bool, NoneType):
        return isinstance(value, kind)
    if kind in (int, float):
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not abs(value) < 2**63:
            return False
        return kind is float or value == int(value)
    if is_shape(kind):
        return isinstance(value, (kind, Mapping)) or (takes_text(kind) and isinstance(value, str))
    inner, marks = unmarked(kind)
    if marks:
        return any(_fits(option, value) for option in members(inner))
    origin = get_origin(kind)
    if origin is Literal:
        return any(type(choice) is type(value) for choice in get_args(kind))
    if origin in (list, tuple, Sequence):
        return isinstance(value, (list, tuple))
    return isinstance(value, Mapping) if origin in (dict, Mapping) else kind in (Any, object)


def _expected(annotation: Any) -> str:
    kind = unmarked(annotation)[0]
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(map(str, get_args(kind)))
    if get_origin(kind) in (list, tuple, Sequence):
        return "a list"
    return _NAMES.get(kind, "text or an object" if takes_text(kind) else "an object")


def _found(value: object) -> str:
    """A value's type in words. The value itself is never shown: it may be a secret."""
    if isinstance(value, (list, tuple)):
        return "a list"
    if isinstance(value, (bool, int, float)):
        return "a boolean" if isinstance(value, bool) else "that number"
    return "an object" if isinstance(value, (Mapping, Shape)) else _NAMES.get(type(value), type(value).__name__)


def _below(where: str, key: object) -> str:
    name = str(key)
    if len(name) > 24 or not name.isalpha():
        name = printable(masked_line(name, 60))
    return f"{where}.{name}" if where else name
