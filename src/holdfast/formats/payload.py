"""JSON as it arrives from a file or a pipe, and as it is stored."""

import json
import re
from typing import Any

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import JSON_VALUES, NESTING, PAYLOAD_BYTES, size_text
from holdfast.model.text import decode


def load_json(data: bytes, what: str = "the input", limit: int = PAYLOAD_BYTES) -> Any:
    """Parse JSON in any usual encoding, within the limits on size and nesting."""
    check_size(len(data), what, limit)
    text = unfenced(decode(data))
    if not text.strip():
        raise HoldfastError(
            "INVALID_INPUT", f"{what} is empty", "give it JSON; `holdfast describe` shows the payloads."
        )
    _check_values(text, what)
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise _too_deep(what) from None
    except ValueError as error:
        cause = str(error)
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise HoldfastError(
            "INVALID_INPUT", f"{what} is not valid JSON: {cause}", "correct it and try again."
        ) from None
    check_nesting(value, what)
    return value


def unfenced(text: str) -> str:
    """The text without a Markdown fence around the whole of it, as agents send JSON. Lines keep their numbers."""
    opening = re.match(r"(\s*+)(`{3,}+|~{3,}+)[ \t]*+(?i:json[c5]?)?", text)
    if opening is None or not (inside := text[opening.end() :].rstrip()).endswith(opening[2]):
        return text
    return opening[1] + inside.rstrip(opening[2][0])


def dump_json(value: object) -> bytes:
    """A value as a stored file: UTF-8, indented, with a final newline."""
    return (json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode("utf-8", "backslashreplace")


def check_size(size: int, what: str, limit: int) -> None:
    """Refuse something that is larger than its limit."""
    if size > limit:
        raise HoldfastError("LIMIT_EXCEEDED", f"{what} is larger than {size_text(limit)}", "shorten it, or split it.")


def check_nesting(value: object, what: str) -> None:
    """Refuse lists and objects that nest past the limit."""
    level = [value]
    for _ in range(NESTING + 1):
        containers = [item for item in level if isinstance(item, (dict, list, tuple))]
        if not containers:
            return
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    raise _too_deep(what)


def check_format(data: object, what: str, known: int = 1) -> dict[str, Any]:
    """A stored file's fields less `format`, unless it is not an object or a later version wrote it."""
    if not isinstance(data, dict):
        raise HoldfastError("INVALID_INPUT", f"{what} is not a Holdfast file", "restore it, or move it away.")
    if not (number := re.fullmatch(r"\s*(\d{1,18})(?:\.0)?\s*", str(data.get("format", 1)))):
        raise HoldfastError("INVALID_INPUT", f"`format` in {what} should be a whole number", f"make it {known}.")
    version = int(number[1])
    if version > known:
        message = f"{what} has format {version}, and this version reads up to {known}"
        raise HoldfastError("FORMAT_UNSUPPORTED", message, "upgrade Holdfast.")
    return {key: value for key, value in data.items() if key != "format"}


def _check_values(text: str, what: str) -> None:
    """Refuse JSON that would take many times its size in memory, before it is parsed."""
    if len(text) <= JSON_VALUES:
        return
    strings = (text.count('"') - text.count('\\"')) // 2
    marks = sum(map(text.count, ",[{"))
    if strings <= JSON_VALUES < marks:
        marks = sum(map(re.sub(r'"(?:[^"\\]++|\\.|(?!))*+"?', "", text).count, ",[{"))
    if max(strings, marks) > JSON_VALUES:
        raise HoldfastError("LIMIT_EXCEEDED", f"{what} holds more than {JSON_VALUES:,} values", "split it.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # The standard reader keeps the last of two equal keys, which would drop the first without a word.
    value = dict(pairs)
    if len(value) < len(pairs):
        from collections import Counter

        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {json.dumps(key[:24])} is given twice")
    return value


def _too_deep(what: str) -> HoldfastError:
    return HoldfastError("LIMIT_EXCEEDED", f"{what} nests more than {NESTING} levels deep", "flatten it.")
