"""An operation is declared once. Its flags, schemas, help and Python method all come from the declaration."""

import sys
from collections.abc import Callable
from enum import Enum
from typing import Generic, Literal, TypeVar, cast

from holdfast.model.actor import Actor
from holdfast.model.errors import HoldfastError, io_error
from holdfast.model.requests import Request, Result, WriteRequest
from holdfast.model.secret_check import refuse_allowed_secrets
from holdfast.model.secrets import masked
from holdfast.store.forgotten import ForgottenGlobals
from holdfast.workspace import Workspace


class Effect(Enum):
    """What an operation may change, the cache aside."""

    READ = "read"
    WRITE = "write"


Actors = Literal["everyone", "people", "people present"]
EVERYONE: Actors = "everyone"
PEOPLE: Actors = "people"
PEOPLE_PRESENT: Actors = "people present"


_Request = TypeVar("_Request", bound=Request)
_Result = TypeVar("_Result", bound=Result)


class Operation(Generic[_Request, _Result]):
    """A function with its declaration. `formats` are methods of the result that `--format` may also name."""

    def __init__(
        self,
        function: Callable[[Workspace, _Request], _Result],
        effect: Effect,
        actors: Actors,
        example: str,
        formats: tuple[str, ...],
    ) -> None:
        self._function = function
        self.name = function.__name__.strip("_")
        self.effect = effect
        self.actors = actors
        self.example = example
        self.formats = formats
        self.request: type[_Request] = function.__annotations__["request"]
        self.result: type[_Result] = function.__annotations__["return"]
        doc = function.__doc__ or sys.modules[function.__module__].__doc__ or ""
        self.description = "\n".join(line.strip() for line in doc.strip().splitlines())
        self.summary = " ".join(self.description.partition("\n\n")[0].split())

    def __call__(self, workspace: Workspace, request: _Request) -> _Result:
        """Run it for an actor who may. The result has its secrets masked, and carries the warnings."""
        self._admit(workspace.actor)
        if workspace.actor.is_agent and self.effect is Effect.WRITE:
            refuse_allowed_secrets(request)
        workspace.dry_run = workspace.dry_run or (isinstance(request, WriteRequest) and request.dry_run)
        try:
            if not workspace.dry_run:
                workspace.settle()
                _follow_forgetting(workspace)
            result = self._function(workspace, request)
        except OSError as error:
            raise io_error(error) from error
        return cast(_Result, masked(result)).replace(warnings=list(map(str, workspace.warnings)))

    def _admit(self, actor: Actor) -> None:
        name = self.name.replace("_", " ")
        if self.actors != EVERYONE and actor.is_agent:
            hint = f"ask a person to run `holdfast {name}`. An agent can wrap, read and propose."
            raise HoldfastError("NOT_PERMITTED", f"only a person may run {name}", hint)
        if self.actors == PEOPLE_PRESENT and not actor.present:
            hint = "run it in a terminal. A person's own script may set HOLDFAST_ACTOR=human."
            raise HoldfastError("NOT_PERMITTED", f"{name} needs a person, and there is no terminal", hint)


def _follow_forgetting(workspace: Workspace) -> None:
    if ForgottenGlobals(workspace.global_root, workspace.cache_dir).waiting():
        from holdfast.review.forgetting import follow_global_store

        follow_global_store(workspace)


def operation(
    *, effect: Effect, actors: Actors = EVERYONE, example: str = "", formats: tuple[str, ...] = ()
) -> Callable[[Callable[[Workspace, _Request], _Result]], Operation[_Request, _Result]]:
    """Declare `def name(workspace, request) -> result`. Its docstring, or else its module's, is its help."""
    return lambda function: Operation(function, effect, actors, example, formats)
