"""Whether an anchor governs some code, and how closely."""

from holdfast.anchors.file import File
from holdfast.anchors.fingerprint import parse_fingerprint
from holdfast.anchors.outline import Key, Span, Symbol
from holdfast.anchors.pinning import fingerprint
from holdfast.anchors.trees import Tree
from holdfast.model.anchors import AnchorState, Target, parse_target
from holdfast.model.errors import HoldfastError

Closeness = tuple[int, int]
"""Less is more specific: the kind of anchor, then its breadth among its kind."""

_SAME, _PART, _ENCLOSING, _FILE, _WITHIN, _FOLDER = range(6)


def closeness(place: Target, asked: Target, file: File | None) -> Closeness | None:
    """How closely an anchor at `place` governs what was asked about, if at all. `file` is the one asked about."""
    if place.path.rstrip("/") == asked.path.rstrip("/"):
        if place.is_whole:
            return _FILE, 0
        return (_PART, 0) if asked.is_whole else _in_one_file(place, asked, file)
    if place.covers(asked.path):
        return _FOLDER, -_literal_length(place.path)
    if asked.is_whole and asked.covers(place.path):
        return _WITHIN, place.is_whole
    return None


def code_at(state: AnchorState, tree: Tree) -> tuple[str, str | None, str] | None:
    """An anchor's code in one tree, as a value that is equal in two trees unless a change touched that code."""
    place = parse_target(state.now or state.target)
    try:
        taken = None if state.state == "gone" else parse_fingerprint(fingerprint(place, tree))
    except HoldfastError:
        return None
    return (place.path, place.symbol, taken.code) if taken else None


def _literal_length(path: str) -> int:
    """Deeper folders are more specific, and then globs with more to match."""
    names = [name for name in path.split("/") if name not in ("", ".", "**")]
    return 1000 * sum("*" not in name for name in names) + len("".join(names).replace("*", ""))


def _in_one_file(place: Target, asked: Target, file: File | None) -> Closeness | None:
    if place.symbol is not None and asked.symbol is not None:
        pairs = ((mine, theirs) for mine in _keys(place.symbol, file) for theirs in _keys(asked.symbol, file))
        return min(filter(None, (_by_name(*pair) for pair in pairs)), default=None)
    overlapping = [
        last - first
        for first, last in _spans(place, file)
        if any(first <= end and start <= last for start, end in _spans(asked, file))
    ]
    return (_PART, min(overlapping)) if overlapping else None


def _by_name(place: Key, asked: Key) -> Closeness | None:
    if place == asked:
        return _SAME, 0
    if place[: len(asked)] == asked:
        return _PART, 0
    return (_ENCLOSING, -len(place)) if asked[: len(place)] == place else None


def _symbols(name: str, file: File | None) -> list[Symbol]:
    return file.outline.named(name, abbreviated=True) if file and file.outline else []


def _keys(name: str, file: File | None) -> list[Key]:
    """The full names that a name stands for; for a symbol that is gone, the name as it is."""
    if file is None or file.outline is None:
        return [tuple(name.replace("::", ".").split("."))]
    return [file.outline.key(symbol.name) for symbol in _symbols(name, file)] or [file.outline.key(name)]


def _spans(target: Target, file: File | None) -> list[Span]:
    if target.lines is not None:
        return [target.lines]
    return [span for symbol in _symbols(target.symbol or "", file) for span in symbol.spans]
