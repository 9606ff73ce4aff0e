"""Refuse input that holds a secret."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from holdfast.model.errors import HoldfastError
from holdfast.model.secrets import ALLOW, find_secrets, mask_secrets
from holdfast.model.shape import Shape

# What a chat or a web page puts into a long word so that it can wrap, and a no-break space.
_INVISIBLES = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"), "") | {0xA0: " "}
_MOST_NAMED = 5
_LONGEST_QUOTED = 20


def refuse_secrets(value: object, where: str = "") -> None:
    """Raise `SECRET_DETECTED` if a text, or any text within plain data or a shape, holds a secret.

    `where` names the value, and the error adds the path of the field to it: `records[2].body`.
    """
    _refuse(_texts(value, where))


def refuse_allowed_secrets(value: object) -> None:
    """Refuse a value that passes only by the mark that allows it, which is a person's to give."""
    _refuse((field, text.replace(ALLOW, "")) for field, text in _texts(value, "") if ALLOW in text)


def _refuse(texts: Iterable[tuple[str, str]]) -> None:
    """The hint says where each secret is, so that one rewording is enough."""
    found = list(islice((each for field, text in texts for each in _findings(field, text)), _MOST_NAMED))
    if found:
        raise HoldfastError(
            "SECRET_DETECTED",
            f"{found[0].place}, holds what looks like {found[0].kind}",
            f"nothing was saved, so send it again without {'; '.join(each.pointer for each in found)}. "
            "Name where a secret is kept, or write a placeholder such as YOUR_TOKEN; if it has been shared, revoke it. "
            "If it is no secret, cut it to its first four characters and `...`; or a person, though no agent, may "
            f"write {ALLOW} after it on its line.",
        )


class _Finding(NamedTuple):
    place: str
    kind: str
    pointer: str


def _findings(field: str, text: str) -> Iterator[_Finding]:
    found = find_secrets(text)
    if not found and not text.isascii() and (plain := text.translate(_INVISIBLES)) != text:
        text, found = plain, find_secrets(plain)
    position = 0
    for secret in found:
        place = f"{mask_secrets(field) or 'the text'}, line {secret.line}"
        start = text.rfind("\n", position, secret.start) + 1 or position
        # The name before it finds it in a long line. A longer word may be a secret that the rules missed.
        word = "".join(text[start : secret.start].split()[-1:])
        after = f' after "{word}"' if 0 < len(word) <= _LONGEST_QUOTED and word.isprintable() else ""
        yield _Finding(place, secret.kind, f"the {secret.end - secret.start:,} characters{after} in {place}")
        position = secret.end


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
