"""An operation's flags and positional arguments, derived from its request."""

from typing import Annotated, Any, Literal, get_args, get_origin

from holdfast.model.fields import Field, fields, is_shape, members, takes_text, unmarked
from holdfast.model.requests import Flag, Positional
from holdfast.model.shape import Doc
from holdfast.ops.operation import Operation


class Option:
    """How the command line takes one field."""

    def __init__(self, field: Field) -> None:
        self.field = field
        lists = [kind for kind in field.kinds if get_origin(kind) is list]
        self.repeats = bool(lists)
        kinds = members(unmarked(get_args(lists[0])[0])[0]) if lists else field.kinds
        self.choices = [str(choice) for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
        self.is_switch = list(kinds) == [bool]
        self.is_number = all(kind in (int, float) for kind in kinds)
        self.is_text = str in kinds
        self.positional = field.mark(Positional)
        typeable = any(_is_typeable(kind) for kind in kinds)
        self.flags = self._flags() if typeable else []

    @property
    def placeholder(self) -> str:
        """What stands for the value in help."""
        if self.positional and self.positional.placeholder:
            return self.positional.placeholder
        if self.choices and not self.is_text and len(self.choices) < 5:
            return "|".join(self.choices)
        if self.is_number:
            return "N"
        if self.field.name in ("--input", "--cwd"):
            return "PATH"
        name = self.field.name.strip("_-")
        if self.field.name == "supersedes":
            return "ID"
        return (_singular(name) if self.repeats else name).rpartition("_")[2].upper()

    def _flags(self) -> list[str]:
        if (named := self.field.mark(Flag)) is not None:
            return [f"--{name.removeprefix('--')}" for name in named.names]
        name = self.field.name.strip("_").replace("_", "-")
        if self.is_switch and self.field.default is True:
            return [f"--no-{name}"]
        return [f"--{each}" for each in dict.fromkeys([_singular(name), name] if self.repeats else [name])]


def options(operation: Operation[Any, Any]) -> list[Option]:
    """The request's fields that can be typed."""
    found = [Option(field) for field in fields(operation.request)]
    return [option for option in found if option.flags or option.positional]


def input_only(operation: Operation[Any, Any]) -> list[str]:
    """The JSON keys of the fields that no flag gives."""
    typeable = {option.field.key for option in options(operation)}
    return [field.key for field in fields(operation.request) if field.key not in typeable]


def common_options(operation: Operation[Any, Any]) -> list[Option]:
    """The flags that every command has. A request's own flag of the same name comes first."""
    formats = Literal[("text", "json", "both", *operation.formats)]  # type: ignore[valid-type]
    what = "the text" if operation.request.text_input else "the fields as JSON"
    return [
        Option(Field("--input", Annotated[str, Flag("input"), Doc(f"A file with {what}, or - for stdin.")], None)),
        Option(Field("--format", Annotated[formats, Flag("format"), Doc("How to print the result.")], "text")),
        Option(Field("--cwd", Annotated[str, Flag("cwd"), Doc("Run in this folder.")], None)),
    ]


def _is_typeable(kind: Any) -> bool:
    return takes_text(kind) if is_shape(kind) else get_origin(kind) not in (dict, list)


def _singular(name: str) -> str:
    return name[:-2] if name.endswith(("ses", "ches")) else name.removesuffix("s") if name[-2:] != "us" else name
