"""The `[core]` table."""

from typing import Annotated, Literal

from holdfast.model.shape import Between, Doc, Shape

IndexMode = Literal["mixed", "generated", "authored"]


class CoreSettings(Shape):
    """The memory that is always loaded."""

    context_window: Annotated[int, Between(100), Doc("The model's context window, in tokens.")] = 200_000
    budget_percent: Annotated[float, Between(0, 100), Doc("The share of that window that core memory may take.")] = 15
    over_budget: Annotated[Literal["refuse", "warn"], Doc("What happens to core memory past its budget.")] = "refuse"
    index: Annotated[IndexMode, Doc("How much of each `MEMORY.md` Holdfast writes.")] = "mixed"
    agent_writable: Annotated[list[str], Doc("Folders or globs in the store that agents change without review.")] = []
    read_only: Annotated[list[str], Doc("Paths or globs in the store that `core` commands never change.")] = []
    refresh: Annotated[Literal["session", "turn"], Doc("When a change reaches a running agent.")] = "session"

    @property
    def budget(self) -> int:
        """The tokens that core memory may take."""
        return int(self.context_window * self.budget_percent / 100)
