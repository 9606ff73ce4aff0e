"""Changing one setting in a TOML file, keeping its comments and layout."""

from collections.abc import Collection
from typing import Any


def parse_value(value: object, kinds: Collection[object]) -> object:
    """A value from the command line, converted to one of its setting's types."""
    import tomllib

    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str) or str in kinds:
        return value
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return [value] if any(getattr(kind, "__origin__", None) is list for kind in kinds) else value


def with_setting(text: str, key: str, value: object, *, crlf: bool) -> bytes:
    """The file's new content. A value of `None` removes the key."""
    import tomlkit

    document = tomlkit.parse(text)
    table_name, _, name = key.rpartition(".")
    table: Any = document.get(table_name) if table_name else document
    if not isinstance(table, dict):
        table = document[table_name] = tomlkit.table()
    if value is None:
        table.pop(name, None)
    else:
        table[name] = value
    return tomlkit.dumps(document).replace("\n", "\r\n" if crlf else "\n").encode()
