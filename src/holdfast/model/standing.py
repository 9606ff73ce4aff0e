"""Whether a record is still true: its standing, the evidence for that, and the words that an agent is told."""

from collections.abc import Iterable
from typing import Annotated, Literal

from holdfast.model.anchors import Freshness
from holdfast.model.shape import Doc, Shape

Standing = Literal["proven", "unchanged", "touched", "doubted", "refuted"]

BEST_TO_WORST: tuple[Standing, ...] = ("proven", "unchanged", "touched", "doubted", "refuted")
NEEDS_REVIEW: tuple[Standing, ...] = ("doubted", "refuted")

# Unchanged code does not make a claim true, so only a proof earns a word such as "proven" or "verified".
WORDS: dict[Standing, str] = {
    "proven": "proven",
    "unchanged": "code unchanged",
    "touched": "code changed, claim seems unaffected",
    "doubted": "doubted: check it before relying on it",
    "refuted": "refuted: it is false now",
}


class Evidence(Shape):
    """One reason for a standing."""

    kind: Annotated[str, Doc("What sort of reason it is, such as `gone`, `unexamined` or `proof`.")]
    text: Annotated[str, Doc("A line that a person can judge.")]
    commit: str | None = None
    path: str | None = None


class Judgement(Shape):
    """A standing and its evidence, the most telling first."""

    standing: Standing
    evidence: list[Evidence] = []


class Assessment(Shape):
    """What has happened to a record's code, and what that means for its claim.

    There is no standing when there is nothing to judge by: no proof, and no anchor in this repository.
    """

    freshness: Freshness
    standing: Standing | None = None
    evidence: list[Evidence] = []

    @property
    def needs_review(self) -> bool:
        """Whether the record is doubted or refuted."""
        return self.standing in NEEDS_REVIEW


def is_at_least(standing: Standing | None, level: Standing) -> bool:
    """Whether a standing is `level` or worse."""
    return standing is not None and BEST_TO_WORST.index(standing) >= BEST_TO_WORST.index(level)


def worst_of(judgements: Iterable[Judgement]) -> Judgement | None:
    """The worst of some standings, with all their evidence, that of the worst first."""
    ranked = sorted(judgements, key=lambda each: -BEST_TO_WORST.index(each.standing))
    if not ranked:
        return None
    return Judgement(ranked[0].standing, list(dict.fromkeys(line for each in ranked for line in each.evidence)))
