"""The simplest TOML, which is nearly every settings file. Importing `tomllib` costs a hook a seventh of its time."""

from typing import Any

_BARE = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"


def plain_toml(text: str) -> dict[str, Any] | None:
    """What `tomllib` would read, or `None` for any text that only it can judge."""
    root: dict[str, Any] = {}
    table = root
    for raw in text.replace("\r\n", "\n").split("\n"):
        if not raw.isprintable():
            return None
        line = raw.partition("#")[0].strip(" ")
        if not line:
            continue
        if line[0] == "[" and line[-1] == "]":
            owner, key, value = root, line[1:-1], {}
        else:
            key, _, written = line.partition("=")
            owner, key, value = table, key.strip(" "), _value(written.strip(" "))
        if value is None or not key or key.strip(_BARE) or key in owner:
            return None
        owner[key] = value
        if isinstance(value, dict):
            table = value
    return root


def _value(text: str) -> Any:
    if text in ("true", "false"):
        return text == "true"
    if text.isascii() and text.isdigit() and len(text) < 19 and str(int(text)) == text:
        return int(text)
    if text[:1] == text[-1:] == '"' and text.count('"') == 2 and "\\" not in text:
        return text[1:-1]
    if text[:1] == "[" and text[-1:] == "]" and "[" not in text[1:]:
        items = [_value(item.strip(" ")) for item in text[1:-1].split(",")] if text[1:-1] else []
        return None if None in items else items
    return None
