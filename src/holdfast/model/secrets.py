"""Find and mask secrets in text."""

from collections.abc import Iterator, Sequence
from typing import Any

from holdfast.model.secret_rules import RULES, Rule
from holdfast.model.shape import Shape

MASK = "[REDACTED]"
ALLOW = "holdfast:allow"
"""After a value on its line, this says that the value is no secret."""
_ALLOWED_WITHIN = 200
_SHORTEST_TEXT = 12  # `pwd=` and a password.


class Secret(Shape):
    """Where a secret stands in a text. It never holds the secret itself."""

    kind: str
    line: int
    start: int
    end: int


def find_secrets(text: str, rules: Sequence[Rule] = RULES) -> list[Secret]:
    """The secrets in a text, in order and without overlap, found in time linear in its length."""
    found: list[Secret] = []
    line, counted_to = 1, 0
    for start, _, end, kind in sorted(_spans(text, rules)):
        if found and start < found[-1].end:
            found[-1] = found[-1].replace(end=max(end, found[-1].end))
            continue
        line += text.count("\n", counted_to, start)
        counted_to = start
        found.append(Secret(kind, line, start, end))
    if ALLOW not in text:
        return found
    limits = [*(secret.start for secret in found[1:]), len(text)]
    return [secret for secret, limit in zip(found, limits, strict=False) if not _is_allowed(text, secret.end, limit)]


def _is_allowed(text: str, end: int, limit: int) -> bool:
    """Whether the mark follows a value on its line, or on a private key's last line, before any other secret."""
    line, _, rest = text[end : min(limit, end + _ALLOWED_WITHIN)].partition("\n")
    return ALLOW in line or ("----END" in (last := rest.partition("\n")[0]) and ALLOW in last)


def mask_secrets(text: str, rules: Sequence[Rule] = RULES) -> str:
    """The text with each secret replaced by a mark. Every line keeps its number."""
    pieces: list[str] = []
    position = 0
    for secret in find_secrets(text, rules):
        lines = text.count("\n", secret.start, secret.end) + 1
        pieces += text[position : secret.start], "\n".join([MASK] * lines)
        position = secret.end
    return "".join(pieces) + text[position:] if pieces else text


def masked(value: Any) -> Any:
    """A result, record or list with its texts masked. A record keeps its `path`, and the index has masked a hit."""
    texts = _texts(value)
    # Most rules have no clue anywhere in a result, so they are ruled out once and not for each of its texts.
    everything = "\n".join(texts)
    lowered = _lowered(everything)
    rules = [rule for rule in RULES if any(clue in (lowered if rule.any_case else everything) for clue in rule.clues)]
    masks = {text: mask for text in texts if (mask := mask_secrets(text, rules)) != text}
    return _replaced(value, masks) if masks else value


def _texts(value: Any) -> set[str]:
    """The texts in a value that are long enough to hold a secret."""
    texts, pending = set(), [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            if len(item) >= _SHORTEST_TEXT:
                texts.add(item)
        elif isinstance(item, list):
            pending += item
        elif item is not None:
            pending += _maskable(item).values()
    return texts


def _replaced(value: Any, masks: dict[str, str]) -> Any:
    if isinstance(value, str):
        return masks.get(value, value)
    if isinstance(value, list):
        return [_replaced(item, masks) for item in value]
    fields = {key: _replaced(item, masks) for key, item in _maskable(value).items()}
    if isinstance(value, dict):
        return value | fields
    return value.replace(**fields) if fields else value


def _maskable(value: Any) -> dict[str, Any]:
    """The fields of a mapping or a shape that may be masked."""
    if isinstance(value, Shape) and not hasattr(value, "_is_masked"):
        value = value.values()
    if not isinstance(value, dict):
        return {}
    return {key: item for key, item in value.items() if key != "path"} if "id" in value else value


def _lowered(text: str) -> str:
    """Unlike `text.lower()`, this keeps every character at its offset."""
    return text.encode("ascii", "replace").lower().decode("ascii")


def _spans(text: str, rules: Sequence[Rule]) -> Iterator[tuple[int, int, int, str]]:
    """Each match as (start, the rule's rank, end, kind), so that the most specific rule names a secret."""
    if len(text) < _SHORTEST_TEXT:
        return
    lowered = _lowered(text)
    for rank, rule in enumerate(rules):
        searched = lowered if rule.any_case else text
        for clue in rule.clues:
            if clue in searched:
                yield from ((start, rank, end, rule.kind) for start, end in rule.spans(text, searched))
                break
