"""The base of every request, result and stored value.

A Shape is declared like a frozen dataclass. It is not one because `dataclasses`, msgspec and pydantic each
cost one to thirteen interpreter start-ups to import, and a hook has six in all.
"""

from typing import Any, ClassVar, Self, dataclass_transform

REQUIRED: Any = object()


class Doc:
    """A field's description, for `--help`, `describe`, MCP schemas and the reference page."""

    def __init__(self, text: str) -> None:
        self.text = text


class Between:
    """The inclusive range of a number."""

    def __init__(self, low: float, high: float | None = None) -> None:
        self.low = low
        self.high = high


class Verbatim:
    """Marks text that is taken as given: not trimmed, possibly empty, and with any character."""


def json_key(name: str) -> str:
    """The JSON spelling of a field: `top_k` is `topK`, and `from_` is `from`."""
    if "_" not in name:
        return name
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


@dataclass_transform(frozen_default=True)
class Shape:
    """An immutable value with named fields.

    In JSON, a field whose default is `None` is left out while it is `None`. A field with no default is
    always there, as `null` if need be.
    """

    defaults: ClassVar[dict[str, Any]] = {}
    annotations: ClassVar[dict[str, Any]] = {}
    _keyword_only: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, *, kw_only: bool = False) -> None:
        own = {
            name: kind
            for name, kind in cls.__annotations__.items()
            if getattr(kind, "__origin__", None) is not ClassVar and not (isinstance(kind, str) and "ClassVar" in kind)
        }
        cls.annotations = cls.annotations | own
        cls.defaults = cls.defaults | {name: cls.__dict__.get(name, REQUIRED) for name in own}
        if kw_only:
            cls._keyword_only += tuple(own)
        for name in cls._keyword_only:
            cls.defaults[name] = cls.defaults.pop(name)

    def __init__(self, *ordered: Any, **named: Any) -> None:
        defaults = self.defaults
        if len(ordered) == len(defaults) and not named:
            self.__dict__.update(zip(defaults, ordered, strict=False))
            return
        if ordered:
            if len(ordered) > len(defaults) or (named and not named.keys().isdisjoint(list(defaults)[: len(ordered)])):
                raise TypeError(f"{type(self).__name__} got too many values")
            named.update(zip(defaults, ordered, strict=False))
        values = self.__dict__
        for name, default in defaults.items():
            if name in named:
                values[name] = named.pop(name)
            elif default is REQUIRED:
                raise TypeError(f"{type(self).__name__} needs {name}")
            else:
                values[name] = default.copy() if isinstance(default, (list, dict)) else default
        if named:
            raise TypeError(f"{type(self).__name__} has no field {next(iter(named))}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; use replace()")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and type(other) is type(self) and self.values() == other.values()

    def __hash__(self) -> int:
        return hash(tuple(self.values().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.values().items())})"

    def values(self) -> dict[str, Any]:
        """The fields by their Python names."""
        return {name: self.__dict__[name] for name in self.defaults}

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**self.values() | changes)

    def to_json(self) -> dict[str, Any]:
        """The value as plain data, with the keys that the command line prints."""
        return {
            json_key(name): to_json(value)
            for name, default in self.defaults.items()
            if (value := self.__dict__[name]) is not None or default is not None
        }


def to_json(value: Any) -> Any:
    """Any mix of shapes, lists and mappings as plain data."""
    if isinstance(value, Shape):
        return value.to_json()
    if isinstance(value, (list, tuple)):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    return value
