"""Find and mask secrets in text."""

from collections.abc import Iterator
from typing import Any

from holdfast.model.secret_rules import RULES
from holdfast.model.shape import Shape

MASK = "[REDACTED]"
_SHORTEST_TEXT = 12  # `pwd=` and a password.


class Secret(Shape):
    """Where a secret stands in a text. It never holds the secret itself."""

    kind: str
    line: int
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The secrets in a text, in order and without overlap, found in time linear in its length."""
    found: list[Secret] = []
    line, counted_to = 1, 0
    for start, _, end, kind in sorted(_spans(text)):
        if found and start < found[-1].end:
            found[-1] = found[-1].replace(end=max(end, found[-1].end))
            continue
        line += text.count("\n", counted_to, start)
        counted_to = start
        found.append(Secret(kind, line, start, end))
    return found


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by a mark. Every line keeps its number."""
    pieces: list[str] = []
    position = 0
    for secret in find_secrets(text):
        lines = text.count("\n", secret.start, secret.end) + 1
        pieces += text[position : secret.start], "\n".join([MASK] * lines)
        position = secret.end
    return "".join(pieces) + text[position:] if pieces else text


def masked(value: Any) -> Any:
    """A result, record or list with its texts masked. A record keeps its `path`, and the index has masked a hit."""
    if isinstance(value, str):
        return mask_secrets(value)
    if isinstance(value, list):
        return [masked(item) for item in value]
    if isinstance(value, dict):
        kept = "path" if "id" in value else None
        return {key: masked(item) if item and key != kept else item for key, item in value.items()}
    if not isinstance(value, Shape) or hasattr(value, "_is_masked"):
        return value
    return value if (fields := masked(value.values())) == value.values() else value.replace(**fields)


def _spans(text: str) -> Iterator[tuple[int, int, int, str]]:
    """Each match as (start, the rule's rank, end, kind), so that the most specific rule names a secret."""
    if len(text) < _SHORTEST_TEXT:
        return
    # Unlike `text.lower()`, this keeps every character at its offset.
    lowered = text.encode("ascii", "replace").lower().decode("ascii")
    for rank, rule in enumerate(RULES):
        searched = lowered if rule.any_case else text
        for clue in rule.clues:
            if clue in searched:
                yield from ((start, rank, end, rule.kind) for start, end in rule.spans(text, searched))
                break
