"""Fit hits into a budget of tokens."""

from collections.abc import Callable

from holdfast.model.commits import LikelyFile, PastCommit, history_markdown, showing
from holdfast.model.hits import Hit, hits_markdown
from holdfast.model.text import one_line
from holdfast.model.tokens import estimate

_SMALLEST_HIT_TOKENS = 40
_MOST_HITS = 1000


def most_hits(budget: int) -> int:
    """How many hits are worth searching for, to fill a budget."""
    return min(budget // _SMALLEST_HIT_TOKENS + 5, _MOST_HITS)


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


def pack_history(
    commits: list[PastCommit], files: list[LikelyFile], room: int
) -> tuple[list[PastCommit], list[LikelyFile]]:
    """The commits that fit the room that the hits have left, and the files, of which those that fit are shown."""
    commits, shown = commits.copy(), [file for file in files if file.shown]
    while (shown or commits) and estimate("\n\n" + history_markdown(commits, shown)) > room:
        (shown or commits).pop()
    return commits, showing(files, shown)


def context_text(goal: str, hits: list[Hit], omitted: int, budget: int | None = None, history: str = "") -> str:
    """A context pack as text. A budget too small for the heading drops the heading, and then the count."""
    body = "\n\n".join(filter(None, [hits_markdown(hits), history])) or ("" if omitted else "Nothing is relevant.")
    parts = [f"# Context: {one_line(goal, 60)}", body, f"_{omitted:,} omitted_" if omitted else ""]
    texts = ("\n\n".join(filter(None, parts[first:])) for first in range(len(parts) + 1))
    return next(text for text in texts if budget is None or estimate(text) <= budget)
