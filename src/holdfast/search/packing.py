"""Fit hits into a budget of tokens."""

from collections.abc import Callable

from holdfast.model.hits import Hit
from holdfast.model.tokens import estimate


def pack(hits: list[Hit], budget: int, render: Callable[[list[Hit], int], str]) -> list[Hit]:
    """The best hits with which the whole text stays within the budget.

    `render` makes that text from the chosen hits and the number left out. A hit that is too long makes way for
    shorter ones after it.
    """
    if estimate(render(hits, 0)) <= budget:
        return hits
    chosen: list[Hit] = []
    room = budget - estimate(render([], len(hits)))
    for hit in hits:
        if (cost := estimate(hit.markdown() + "\n")) <= room:
            chosen.append(hit)
            room -= cost
    # The text around the hits may grow with them, by a heading for one.
    while chosen and estimate(render(chosen, len(hits) - len(chosen))) > budget:
        chosen.pop()
    return chosen
