"""What a Shape's annotations say, for the validator, the schemas and the command line to share."""

from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from holdfast.model.shape import REQUIRED, Doc, Shape, json_key

_Mark = TypeVar("_Mark")


class Field:
    """One field of a Shape: its names, its type without `None`, its marks and its default."""

    def __init__(self, name: str, annotation: Any, default: Any) -> None:
        self.name = name
        self.key = json_key(name)
        self.annotation = annotation
        self.default = default
        self.required = default is REQUIRED
        kind, self.marks = unmarked(annotation)
        self.kinds = [member for member in members(kind) if member is not NoneType]

    @property
    def doc(self) -> str:
        """The field's description, or nothing."""
        doc = find_mark(self.marks, Doc)
        return doc.text if doc else ""

    def mark(self, kind: type[_Mark]) -> _Mark | None:
        """The field's mark of that kind, if it has one."""
        return find_mark(self.marks, kind)


_known: dict[type, list[Field]] = {}


def fields(shape: type[Shape]) -> list[Field]:
    """A Shape's fields, in order."""
    if shape not in _known:
        annotations = shape.annotations
        if any(_is_forward(kind) for kind in annotations.values()):
            annotations = get_type_hints(shape, include_extras=True)
        _known[shape] = [Field(name, annotations[name], default) for name, default in shape.defaults.items()]
    return _known[shape]


def unmarked(annotation: Any) -> tuple[Any, tuple[object, ...]]:
    """A type and the marks that `Annotated` gave it."""
    if get_origin(annotation) is Annotated:
        return annotation.__origin__, annotation.__metadata__
    return annotation, ()


def members(kind: Any) -> tuple[Any, ...]:
    """The alternatives of a union, or the one type."""
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def find_mark(marks: tuple[object, ...], kind: type[_Mark]) -> _Mark | None:
    """The first mark of a kind. A mark with no arguments may be written as its bare class."""
    for mark in marks:
        if isinstance(mark, kind):
            return mark
        if mark is kind:
            return kind()
    return None


def is_shape(kind: Any) -> bool:
    """Whether an annotation names a Shape."""
    return isinstance(kind, type) and issubclass(kind, Shape)


def takes_text(kind: Any) -> bool:
    """Whether an annotation names a Shape that may be given as plain text, as a decision may."""
    return hasattr(kind, "adapt") and not isinstance(kind.adapt(""), str)


def _is_forward(annotation: Any) -> bool:
    if isinstance(annotation, str) or hasattr(annotation, "__forward_arg__"):
        return True
    return any(_is_forward(part) for part in getattr(annotation, "__args__", ()))
