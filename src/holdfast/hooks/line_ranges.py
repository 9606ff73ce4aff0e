"""Which lines of a file a tool call read, and which lines an anchor is about."""

import re
import sys
from typing import Any

from holdfast.model.anchors import Target
from holdfast.workspace import Workspace

Lines = tuple[int, int]

_FIRST_KEYS = ("offset", "start_line", "startLine")
_LAST_KEYS = ("end_line", "endLine")
_LONGEST_COMMAND = 2_000
_SED = r"""\bsed\s+-n\s+['"]?(\d{1,9})(?:,(\d{1,9}))?p"""
_HEAD = r"^\s*head\s+-(?:n\s*)?(\d{1,9})\b"


def lines_read(arguments: dict[str, Any]) -> list[Lines]:
    """The ranges that a call asks for, by its arguments or with `sed -n` or `head`. None for a whole file."""
    match arguments.get("view_range"):
        case [int(start), int(end)]:
            return [(start, end if end > 0 else sys.maxsize)]
    first, last, count = (_number(arguments, keys) for keys in (_FIRST_KEYS, _LAST_KEYS, ("limit",)))
    if first or last or count:
        return [(first, last or (first + count if count else sys.maxsize))]
    command = str(arguments.get("command") or arguments.get("cmd") or "")[:_LONGEST_COMMAND]
    printed = re.findall(_SED, command) if "sed" in command else []
    printed += [("1", end) for end in re.findall(_HEAD, command)] if "head" in command else []
    return [(int(start), int(end or start)) for start, end in printed]


def _number(arguments: dict[str, Any], keys: tuple[str, ...]) -> int:
    return next((value for key in keys if isinstance(value := arguments.get(key), int) and value > 0), 0)


def overlaps(workspace: Workspace, target: Target, read: list[Lines]) -> bool:
    """Whether a symbol or a passage is, at least in part, among the lines read."""
    spans = [target.lines] if target.lines else _spans(workspace, target) if target.symbol else []
    return any(first <= end and start <= last for first, last in spans for start, end in read)


def _spans(workspace: Workspace, target: Target) -> list[Lines]:
    """Where a symbol is. That is cached by the file's content, because parsing is most of a hook's time."""
    from holdfast.anchors.cache import Cache
    from holdfast.anchors.current import code_of

    file = code_of(workspace).tree.readable(target.path)
    if file is None:
        return []
    cache, key = Cache(workspace.cache_dir / "anchors"), ("symbol spans", target.path, file.digest)
    known: dict[str, list[Lines]] = workspace.once(key, lambda: cache.get(*key) or {})
    if (name := target.symbol or "") not in known:
        symbols = file.outline.named(name, abbreviated=True) if file.outline else []
        known[name] = [span for symbol in symbols for span in symbol.spans]
        cache.put(known, *key)
    return known[name]
