"""The `[core]` table."""

from typing import Annotated, Literal

from holdfast.model.shape import Between, Doc, Shape


class CoreSettings(Shape):
    """The memory that is always loaded."""

    context_window: Annotated[int, Between(100), Doc("The model's context window, in tokens.")] = 200_000
    refresh: Annotated[Literal["session", "turn"], Doc("When a change reaches a running agent.")] = "session"
