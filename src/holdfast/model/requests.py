"""The base classes of an operation's request and result, and the markers that shape its flags."""

from typing import Annotated, ClassVar

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import PAYLOAD_BYTES
from holdfast.model.shape import Doc, Shape


class Positional:
    """Marks a field that the command line takes without a flag. The last one takes the remaining words."""

    def __init__(self, placeholder: str | None = None) -> None:
        self.placeholder = placeholder


class Flag:
    """Names a field's flags where its own name will not do. With no names, the field has no flag."""

    def __init__(self, *names: str) -> None:
        self.names = names


class Request(Shape):
    """What a caller asks for."""

    input_limit: ClassVar[int] = PAYLOAD_BYTES
    text_input: ClassVar[str | None] = None
    """The field that `--input` fills with plain text. Otherwise `--input` is JSON."""

    @classmethod
    def from_input(cls, payload: object) -> object:
        """The request's fields, by JSON key, for what `--input` held."""
        return payload


class WriteRequest(Request, kw_only=True):
    """A request that changes something."""

    dry_run: Annotated[bool, Doc("Check and report, but write nothing.")] = False


class Result(Shape, kw_only=True):
    """What an operation returns."""

    warnings: list[str] = []

    def text(self) -> str:
        """The result as Markdown, for a person or a prompt. Warnings are not part of it."""
        raise NotImplementedError

    def failure(self) -> HoldfastError | None:
        """The error that the command line exits with although there is a result, as for a failed check."""
        return None
