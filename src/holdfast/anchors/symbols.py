"""Anchors on symbols: recognising a definition again, even after a rename."""

from collections.abc import Iterator

from holdfast.anchors import fingerprint as prints
from holdfast.anchors.file import File
from holdfast.anchors.findings import BOTH_DIFFER, SIGNATURE_DIFFERS, Excerpt, Match, Verdict, growth
from holdfast.anchors.fingerprint import DISTINCTIVE, TELLING, Fingerprint, code_hash, short_hash
from holdfast.anchors.outline import Key, Outline, Symbol
from holdfast.model.anchors import Target

_TWIN_DIGITS = 3
_MOST_TWINS = 8
_CROWD = "f"
_ALIKE = 4 / 8
_MEMBER_OF = (b".", b"::", b"->", b"?.")
_SELF = (b"self", b"this", b"cls", b"Self", b"$this", b"static")
_SAME_FILE_RENAMED, _SAME_NAME, _SAME_LEAF, _RENAMED, _EDITED = range(5)
_FRESH = Verdict("fresh")


def take(target: Target, file: File, outline: Outline, symbol: Symbol) -> Fingerprint:
    """The fingerprint of a symbol."""
    key, tokens = outline.key(symbol.name), symbol.tokens
    taken = Fingerprint(
        code=code_hash(tokens),
        size=len(tokens),
        lines=symbol.text.count(b"\n") + 1,
        weight=prints.weight_of(symbol.body),
        loose=int(outline.key(target.symbol or "") != key),
        mark=prints.mark_of(tokens, file.words, [*map(_token, key)]),
        head=_head_hash(symbol.head),
        likeness=prints.sketch_of(symbol.body),
        text=_text_hash(key, symbol.context + symbol.text),
        witness=file.witness(str(target)),
        version=file.version,
    )
    twins = [_twin_hash(other) for other, _ in _copies(key, taken, file, outline, besides=symbol)]
    return taken._replace(twins="".join(twins) if len(twins) <= _MOST_TWINS else _CROWD)


def judge(target: Target, pinned: Fingerprint, file: File) -> Verdict:
    """The state of a symbol in its own file."""
    file = file.by_rules_of(pinned.version)
    outline, name = file.outline, target.symbol or ""
    if outline is None:
        return Verdict("unknown", detail="its file cannot be parsed")
    key = outline.key(name)
    found = outline.named(name, abbreviated=bool(pinned.loose))
    for symbol in found:
        if _is_same(key, pinned, symbol):
            return _FRESH
    if outline.broken and _is_written_in(key, pinned, file):
        return _FRESH
    if found:
        detail = _difference(pinned, found[0]) + growth(pinned.lines, found[0].text.count(b"\n") + 1)
        return Verdict("changed", None, detail, found[0].spans[0][0])
    if copies := sorted(match for match in matches(target, pinned, file) if match.exact):
        return Verdict("moved", copies[0].now)
    orphaned = len(key) > 1 and not outline.named(".".join(key[:-1]), abbreviated=bool(pinned.loose))
    if outline.broken and key and _token(key[-1]) in file.words:
        return Verdict("changed", detail="its file has a syntax error, and it was not recognised", lost=True)
    return Verdict("gone", lost=True, orphaned=orphaned)


def matches(target: Target, pinned: Fingerprint, file: File) -> Iterator[Match]:
    """The symbols of a file that are the same code, or that have the same name and much the same code."""
    file = file.by_rules_of(pinned.version)
    outline = file.outline
    if outline is None:
        return
    key = outline.key(target.symbol or "")
    namesakes = outline.named(target.symbol or "", abbreviated=bool(pinned.loose))
    for other, symbol in _copies(key, pinned, file, outline):
        rank = _rank(other, key, symbol in namesakes, file.witness(str(target)) == pinned.witness)
        if rank > _SAME_NAME and _is_twin(other, pinned):
            continue
        if file.path == target.path or _may_cross_files(rank, pinned, target, file, len(key)):
            needs_orphan = pinned.weight < (TELLING if rank == _SAME_LEAF else 1)
            yield Match(rank, _now(target, pinned, file, outline, symbol), file.path, True, needs_orphan)
    for symbol in namesakes if pinned.weight >= DISTINCTIVE else ():
        if (
            _text_hash(key, symbol.context + symbol.text) != pinned.text
            and prints.agreement(prints.sketch_of(symbol.body), pinned.likeness) >= _ALIKE
        ):
            yield Match(_EDITED, _now(target, pinned, file, outline, symbol), file.path, exact=False)


def tokens(target: Target, file: File) -> list[bytes]:
    """The symbol's tokens."""
    return [token for symbol in _named(target, file)[:1] for token in symbol.tokens]


def excerpt(target: Target, file: File) -> Excerpt | None:
    """The symbol as it is written. In a conflict, that is the lines of both its versions, with the markers."""
    if file.conflicts:
        spans = [span for side in ("ours", "theirs") for each in _named(target, file.side(side)) for span in each.spans]
        if spans:
            first, last = min(spans)[0], max(end for _, end in spans)
            for start, end in file.conflicts:
                first, last = (min(first, start), max(last, end)) if start <= last and first <= end else (first, last)
            return Excerpt(first, b"\n".join(file.source.split(b"\n")[first - 1 : last]))
    found = _named(target, file)
    return Excerpt(found[0].spans[0][0], found[0].shown) if found else None


def _named(target: Target, file: File) -> list[Symbol]:
    return file.outline.named(target.symbol or "", abbreviated=True) if file.outline else []


def _difference(pinned: Fingerprint, symbol: Symbol) -> str:
    """Which part differs. The body has only a sketch, which can miss a small edit."""
    if _head_hash(symbol.head) == pinned.head:
        return "its body differs"
    is_alike = prints.sketch_of(symbol.body) == pinned.likeness
    return SIGNATURE_DIFFERS if is_alike else BOTH_DIFFER


def _rank(other: Key, key: Key, is_namesake: bool, is_same_file: bool) -> int:
    if is_namesake:
        return _SAME_FILE_RENAMED if is_same_file else _SAME_NAME
    return _SAME_LEAF if other[-1:] == key[-1:] else _RENAMED


def _may_cross_files(rank: int, pinned: Fingerprint, target: Target, file: File, parts: int) -> bool:
    """Whether a symbol in another file may be the same one. Trivial code needs more of its name to match."""
    if rank == _RENAMED:
        return pinned.weight >= DISTINCTIVE
    if rank == _SAME_LEAF:
        return pinned.weight > 0
    same_file_name = file.path.rpartition("/")[2] == target.path.rpartition("/")[2]
    return pinned.weight > 0 or rank == _SAME_FILE_RENAMED or parts > 1 or same_file_name


def _now(target: Target, pinned: Fingerprint, file: File, outline: Outline, symbol: Symbol) -> str:
    """The new target, spelled as the old one was as far as that can be."""
    name = target.symbol or ""
    if outline.named(name, abbreviated=bool(pinned.loose)) != [symbol]:
        name = outline.shortest_name(symbol, len(outline.key(name))) if pinned.loose else symbol.name
    return str(Target(file.path, name))


def _copies(
    key: Key, pinned: Fingerprint, file: File, outline: Outline, besides: Symbol | None = None
) -> Iterator[tuple[Key, Symbol]]:
    """The symbols that would be the pinned code if they had its name. A stub is never taken to be renamed."""
    if (namesake := outline.symbols.get(key)) and namesake is not besides and _is_same(key, pinned, namesake):
        yield key, namesake
        return
    likely = outline.symbols
    if pinned.mark != "0":
        likely = dict(found for word in file.words_marked(pinned.mark) for found in outline.holding(word))
    for other, symbol in likely.items():
        if not key or not other or symbol is besides or (not pinned.weight and other[-1] != key[-1]):
            continue
        # The signature rules out nearly all, and costs little to spell.
        if pinned.head not in map(_head_hash, _as_named(symbol.head, other, key)):
            continue
        if len(symbol.tokens) == pinned.size and pinned.code in map(code_hash, _as_named(symbol.tokens, other, key)):
            yield other, symbol


def _is_same(key: Key, pinned: Fingerprint, symbol: Symbol) -> bool:
    return _text_hash(key, symbol.context + symbol.text) == pinned.text or code_hash(symbol.tokens) == pinned.code


def _head_hash(head: list[bytes]) -> str:
    return short_hash(b" ".join(head))


def _as_named(tokens: list[bytes], new: Key, old: Key) -> Iterator[list[bytes]]:
    """The tokens as they may have been under an older name."""
    for renamed in _renamed(tokens, _token(new[-1]), _token(old[-1])):
        yield renamed
        if len(new) > 1 and len(old) > 1 and new[-2] != old[-2]:
            # Go and C++ name the owner in a method's signature.
            yield from _renamed(renamed, _token(new[-2]), _token(old[-2]))


def _renamed(tokens: list[bytes], new: bytes, old: bytes) -> Iterator[list[bytes]]:
    """A rename changes the definition, and perhaps calls to itself, but not another object's method of that name."""
    places = [index for index, token in enumerate(tokens) if token == new]
    if new == old or not places:
        yield tokens
        return
    own = [index for index in places if index < 2 or tokens[index - 1] not in _MEMBER_OF or tokens[index - 2] in _SELF]
    for changed in dict.fromkeys(map(frozenset, (own[:1], own, places))):
        yield [old if index in changed else token for index, token in enumerate(tokens)]


def _is_written_in(key: Key, pinned: Fingerprint, file: File) -> bool:
    """Whether the very lines are still there. A syntax error elsewhere can hide them from the parser."""
    lines = file.source.split(b"\n")
    name = _token(key[-1]) if key else b""
    named_at = [index for index, line in enumerate(lines) if name in line][:200]
    starts = {start for index in named_at for start in range(max(0, index - 20), index + 1)}
    return any(
        _text_hash(key, b"\n".join(lines[start : start + pinned.lines])) == pinned.text
        and not _goes_on(lines, start, start + pinned.lines)
        for start in starts
    )


def _goes_on(lines: list[bytes], start: int, end: int) -> bool:
    """Whether a line indented under the first one follows the last, as when Python code is appended to."""
    following = next((lines[index] for index in range(end, len(lines)) if lines[index].strip()), b"")
    return len(following) - len(following.lstrip()) > len(lines[start]) - len(lines[start].lstrip())


def _is_twin(key: Key, pinned: Fingerprint) -> bool:
    known = (pinned.twins[start : start + _TWIN_DIGITS] for start in range(0, len(pinned.twins), _TWIN_DIGITS))
    return pinned.twins == _CROWD or _twin_hash(key) in known


def _twin_hash(key: Key) -> str:
    return short_hash(_token(".".join(key)), _TWIN_DIGITS)


def _text_hash(key: Key, text: bytes) -> str:
    return short_hash(_token("".join(key[-1:])) + text, 8)


def _token(name: str) -> bytes:
    return name.encode("utf-8", "replace")
