"""Arguments as models and clients really send them, made into what an operation's schema asks for."""

import json
from typing import Any

from holdfast.formats.payload import unfenced
from holdfast.model.shape import json_key

_TYPES: dict[str, type | tuple[type, ...]] = {
    "array": list,
    "object": dict,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
}


def mended(value: Any, schema: dict[str, Any]) -> Any:
    """The value with JSON that was sent as a string read, and a lone item put in a list. The rest is for `parse`."""
    options = {option.get("type"): option for option in schema.get("anyOf", [schema])}
    if isinstance(value, str) and "string" not in options:
        value = _unquoted(value, options)
    if "array" in options and isinstance(value, (str, dict)) and not {"string", "object"} & options.keys():
        value = [value]
    if isinstance(value, list) and "array" in options:
        return [mended(item, options["array"]["items"]) for item in value]
    if isinstance(value, dict) and "object" in options:
        properties = options["object"].get("properties", {})
        return {key: mended(item, properties.get(json_key(key), {})) for key, item in value.items()}
    return value


def _unquoted(text: str, options: dict[str, Any]) -> Any:
    wanted = [_TYPES[name] for name in options if name in _TYPES]
    if not wanted:
        return text
    try:
        value = json.loads(unfenced(text).strip() or "null")
    except (ValueError, RecursionError):
        return text
    return value if value is None or any(isinstance(value, kind) for kind in wanted) else text
