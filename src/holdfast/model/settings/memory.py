"""The `[memory]` table."""

from typing import Annotated

from holdfast.model.shape import Between, Doc, Shape


class MemorySettings(Shape):
    """Where records live, and how much `recall` returns."""

    dir: Annotated[str, Doc("The project's store, relative to the repository's root.")] = "docs/memory"
    recall_budget: Annotated[int, Between(1), Doc("Tokens in a `recall` packet.")] = 3000
    recall_hits: Annotated[int, Between(0, 100), Doc("The most hits in a `recall` packet.")] = 8
