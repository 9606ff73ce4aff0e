"""The passage of a document that already says what a candidate says."""

from holdfast.model.text import one_line
from holdfast.review.likeness import Claim, Statement, claims_in, share_within

_SHOWN_CHARACTERS = 600
_FEWEST_WORDS = 3
_LONG_QUOTATION_WORDS = 25


def repeated_passage(statement: Statement, text: str, cosine: float | None = None) -> tuple[float, str] | None:
    """How much of the statement a few of the text's sentences cover, and those sentences, if it adds little."""
    said = statement.body_words if len(statement.body_words) >= _FEWEST_WORDS else statement.words
    claims = list(claims_in(text))
    chosen = _covering(said, claims, most=len(statement.body) + 1)
    words = {word for claim in chosen for word in claim.terms}
    figures = {figure for claim in statement.body for figure in claim.figures}
    covered = share_within(said, words)
    adds_little = len(said & words) >= _FEWEST_WORDS and covered >= _repeat_threshold(cosine) and figures <= words
    # A copy that is longer than one hit is never covered by it, but holds all of it.
    is_quoted = len(words) >= _LONG_QUOTATION_WORDS and share_within(words, said) >= 0.9
    if not (adds_little or is_quoted):
        return None
    return covered, one_line(" ".join(claim.text for claim in claims if claim in chosen), _SHOWN_CHARACTERS)


def _repeat_threshold(cosine: float | None) -> float:
    """The share of words in common that counts as a repeat. It is lower when the meanings are closer."""
    if cosine is None:
        return 0.7
    return 0.5 if cosine >= 0.75 else 0.7 if cosine >= 0.6 else 0.85


def _covering(words: frozenset[str], claims: list[Claim], most: int) -> list[Claim]:
    """The claims that cover most of the words, each adding two or more, so that stray words count for nothing."""
    chosen: list[Claim] = []
    while claims and len(chosen) < most:
        _, place = max((len(claim.terms & words), -place) for place, claim in enumerate(claims))
        if len(claims[-place].terms & words) < 2:
            break
        chosen.append(claims[-place])
        words -= claims[-place].terms
    return chosen
