"""Whether two pieces of work are the same, judged by their words alone."""

import re

from holdfast.model.text import folded

FITTING_SHARE = 0.3
# Stems that any goal may have, and those that only say to go on.
_IDLE_WORDS = frozenset(
    """add and can carry conti did doing earli finis fix for from imple into last left make off one other our pick
    pleas previ resum task that the thi updat wa were what where with work worki you""".split()  # noqa: SIM905
)


def fit(goal: str, other_goal: str, details: str = "") -> float:
    """The share of a goal's words that the other work has. A word that is only in its details counts half."""
    wanted = stems(goal)
    in_goal = wanted & stems(other_goal)
    return (len(in_goal) + len(wanted & stems(details) - in_goal) / 2) / len(wanted) if wanted else 0.0


def is_other_work(goal: str, other_goal: str, details: str) -> bool:
    """Whether a goal says something, and the other work has next to nothing of it."""
    shared = max(fit(goal, f"{other_goal} {details}"), fit(other_goal, goal))
    return bool(stems(goal)) and shared < FITTING_SHARE


def stems(text: str) -> set[str]:
    """Words cut to five letters, and pairs of characters for scripts that are written without spaces."""
    plain = folded(text)
    words = {word[:5].removesuffix("s") for word in re.findall(r"[^\W_]{3,}", plain)}
    pairs = set() if plain.isascii() else set(re.findall("(?=([\u3040-\ud7af]{2}))", plain))
    return (words - _IDLE_WORDS) | pairs
