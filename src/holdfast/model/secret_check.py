"""Refuse input that holds a secret."""

from collections.abc import Iterator

from holdfast.model.errors import HoldfastError
from holdfast.model.secrets import Secret, find_secrets, mask_secrets
from holdfast.model.shape import Shape

# What a chat or a web page puts into a long word so that it can wrap, and a no-break space.
_INVISIBLES = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"), "") | {0xA0: " "}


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
