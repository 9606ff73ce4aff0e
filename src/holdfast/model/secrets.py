"""Finding secrets in text, to refuse them on the way in and to mask them on the way out."""

from collections.abc import Iterator

from holdfast.model.errors import HoldfastError
from holdfast.model.secret_rules import RULES
from holdfast.model.shape import Shape

MASK = "[REDACTED]"
_SHORTEST_TEXT = 12  # `pwd=` and a password.
# What a chat or a web page puts into a long word so that it can wrap, and a no-break space.
_INVISIBLES = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"), "") | {0xA0: " "}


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


def refuse_secrets(value: object, where: str = "") -> None:
    """Raise `SECRET_DETECTED` if a text, or any text within plain data or a shape, holds a secret.

    `where` names the value, and the error adds the path of the field to it: `records[2].body`.
    """
    for field, text in _texts(value, where):
        if found := find_secrets(text) or _behind_invisibles(text):
            raise HoldfastError(
                "SECRET_DETECTED",
                f"{mask_secrets(field) or 'the text'}, line {found[0].line}, holds what looks like {found[0].kind}",
                "nothing was saved. Name where the secret is kept, or write a placeholder such as YOUR_TOKEN; "
                "if it is real and has been shared, revoke it.",
            )


def _behind_invisibles(text: str) -> list[Secret]:
    plain = text if text.isascii() else text.translate(_INVISIBLES)
    return find_secrets(plain) if plain != text else []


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


def _texts(value: object, where: str) -> Iterator[tuple[str, str]]:
    """Every text within a value, keys too, with the path of its field."""
    waiting = [(where, value)]
    while waiting:
        field, item = waiting.pop()
        if isinstance(item, str):
            yield field, item
        elif isinstance(item, Shape):
            waiting.append((field, item.to_json()))
        elif isinstance(item, dict):
            for key, child in reversed(item.items()):
                waiting += (f"{field}.{key}" if field else str(key), child), (f"a key of {field or 'the input'}", key)
        elif isinstance(item, (list, tuple)):
            waiting += ((f"{field}[{index}]", item[index]) for index in reversed(range(len(item))))
