"""Whether a record is still true: its standing, the evidence for that, and the words that an agent is told."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from holdfast.model.anchors import Freshness
from holdfast.model.shape import Doc, Shape

Standing = Literal["proven", "unchanged", "touched", "doubted", "refuted"]

BEST_TO_WORST: tuple[Standing, ...] = ("proven", "unchanged", "touched", "doubted", "refuted")
NEEDS_REVIEW: tuple[Standing, ...] = ("doubted", "refuted")
_MOST_REASONS = 2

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

    def shown(self) -> dict[str, Any]:
        """The fields that a hit or a listed record has for this."""
        found, evidence = self.freshness, self.evidence if self.standing else None
        return {"freshness": found.state, "notice": found.notice, "standing": self.standing, "evidence": evidence}

    def remarks(self) -> list[str]:
        """The lines that a reader gets below the record's title."""
        return standing_remarks(self.standing, self.evidence, self.freshness.state, self.freshness.notice)


StandingField = Annotated[Standing | None, Doc("Whether its claim still holds. Absent with no anchor and no proof.")]
EvidenceField = Annotated[list[Evidence] | None, Doc("The reasons for its standing, the most telling first.")]


def standing_remarks(
    standing: Standing | None, evidence: list[Evidence] | None, freshness: str | None, notice: str | None
) -> list[str]:
    """Why a record needs checking, or where its code went. A harmless change gets no more than its `WORDS`."""
    if standing not in NEEDS_REVIEW:
        return [notice] if notice and (standing is None or freshness == "moved") else []
    reasons = [line.text for line in evidence or () if line.text not in (notice or "")]
    reasons, (what, see, where) = reasons[:_MOST_REASONS], (notice or "").partition("; see ")
    if what and reasons and reasons[-1].startswith(what):
        return [*reasons[:-1], reasons[-1] + see + where]
    return [*reasons, *filter(None, [notice])]


def is_at_least(standing: Standing | None, level: Standing) -> bool:
    """Whether a standing is `level` or worse."""
    return standing is not None and BEST_TO_WORST.index(standing) >= BEST_TO_WORST.index(level)


def worst_of(judgements: Iterable[Judgement]) -> Judgement | None:
    """The worst of some standings, with all their evidence, that of the worst first."""
    ranked = sorted(judgements, key=lambda each: -BEST_TO_WORST.index(each.standing))
    if not ranked:
        return None
    return Judgement(ranked[0].standing, list(dict.fromkeys(line for each in ranked for line in each.evidence)))
