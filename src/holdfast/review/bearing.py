"""The sentence of a record that some evidence bears on."""

from holdfast.index.terms import terms
from holdfast.model.secrets import mask_secrets
from holdfast.review.likeness import Claim, claims_in
from holdfast.review.view import ReviewView

_FIGURE_WEIGHT = 3


def sentence_at_stake(view: ReviewView) -> str:
    """The one that shares most with the evidence and the changed lines, or else the title. Numbers count most."""
    changed = [
        line
        for anchor in view.code
        for line in (anchor.diff or "").split("\n")
        if line.startswith(("+", "-")) and not line.startswith(("+++", "---"))
    ]
    reasons = [line.text for line in view.assessment.evidence] if view.assessment else []
    text = "\n".join([*reasons, *changed])
    evidence = Claim(" ".join([text, *terms(text)]))  # An identifier counts whole, and by its parts.
    title, body = (mask_secrets(part) for part in (view.record.title, view.record.prose))

    def shared(claim: Claim) -> int:
        return len(claim.words & evidence.words) + _FIGURE_WEIGHT * len(claim.figures & evidence.figures)

    sentences = [*(each for each in claims_in(body) if each.text[:3] != "```"), Claim(title)]
    best = max(sentences, key=shared)
    return best.text if shared(best) else title
