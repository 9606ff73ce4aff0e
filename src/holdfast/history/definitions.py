"""One definition in one version of a file, and which definition in an earlier version it came from."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from holdfast.anchors.file import File
from holdfast.anchors.fingerprint import DISTINCTIVE, TELLING, weight_of, words_of
from holdfast.anchors.outline import Key, Span, Symbol
from holdfast.model.anchors import Target

# How alike two bodies must be to be one definition, by what else the two have in common.
_SAME_NAME = 0.25
_SAME_FILE = 0.45
_NOTHING_ELSE = 0.6


class Definition:
    """One overload of a symbol or, with no symbol, a whole file."""

    def __init__(self, file: File, symbol: Symbol | None) -> None:
        self.file = file
        self.symbol = symbol
        self.parts: Key = symbol.parts if symbol else ()
        self.name = self.parts[-1] if symbol else file.path.rpartition("/")[2]
        self.target = Target(file.path, symbol.name if symbol else None)

    @cached_property
    def span(self) -> Span:
        """Its first and last line."""
        return (self.symbol.spans[0][0], self.symbol.spans[-1][1]) if self.symbol else (1, self.file.line_count)

    @cached_property
    def tokens(self) -> list[bytes]:
        """The code with no layout, comments or docstrings."""
        if self.symbol:
            return self.symbol.tokens
        if self.file.is_binary:
            return [self.file.digest.encode()]
        return self.file.outline.tokens if self.file.outline else self.file.lines().tokens

    @cached_property
    def head(self) -> list[bytes]:
        """The tokens of its signature."""
        return self.symbol.head if self.symbol else []

    @cached_property
    def body(self) -> list[bytes]:
        """The tokens after its signature."""
        return self.tokens[len(self.head) :]

    @cached_property
    def features(self) -> Counter[object]:
        """What likeness is measured by: the words of the body, singly and in pairs."""
        words = words_of(self.body)
        return Counter([*words, *pairwise(words)])

    def is_edit_of(self, earlier: "Definition") -> bool:
        """Whether the code differs by more than its own name and its owners' names."""
        names = zip(earlier.parts[::-1], self.parts[::-1], strict=False)
        renamed = {old.encode("utf-8", "replace"): new.encode("utf-8", "replace") for old, new in names}
        return len(self.tokens) != len(earlier.tokens) or any(
            new not in (old, renamed.get(old)) for old, new in zip(earlier.tokens, self.tokens, strict=True)
        )

    def is_untouched_in(self, source: bytes) -> bool:
        """Whether another version plainly has it as it is, so that most versions of a file need not be parsed.

        Its lines must be there once, between the same neighbours and under the same less indented lines.
        """
        if self._surroundings is None:
            return False
        text, start, enclosing = self._surroundings
        place = (source := b"\n\n" + source + b"\0").find(text)
        return place >= 0 and source.find(text, place + 1) < 0 and _enclosing(source, place + start) == enclosing

    @cached_property
    def _surroundings(self) -> tuple[bytes, int, list[bytes]] | None:
        """Its lines, from the blank one above its comments to the next code; where it starts; and what holds it."""
        if not (self.symbol and self.file.outline and self.file.outline.is_code):
            return None
        source = b"\n\n" + self.file.source + b"\0"
        starts = [*(match.end() for match in re.finditer(b"\n", source)), len(source)][1:]
        start, end = starts[self.span[0] - 1], starts[self.span[1]]
        above = source.rfind(b"\n\n", 0, start)
        below = re.compile(rb"(?:\s*(?:#|//).*)*\s*.*").match(source, end)
        return source[above : below.end() if below else end], start - above, _enclosing(source, start)


def _enclosing(source: bytes, start: int) -> list[bytes]:
    """The lines above a place that are each indented less than the one before: the heads of the blocks around it."""
    first = source[start : source.find(b"\n", start)]
    depth, found = len(first) - len(first.lstrip()), []
    for line in reversed(source[:start].split(b"\n")) if depth else ():
        text = line.lstrip()
        # A brace, a comment or a label may stand at any depth.
        if len(line) - len(text) < depth and re.match(rb"\w+\b(?!:$)", text):
            found.append(line)
            if not (depth := len(line) - len(text)):
                break
    return found


def definitions_in(file: File) -> list[Definition]:
    """All that a file defines."""
    symbols = file.outline.symbols.values() if file.outline else ()
    return [Definition(file, overload) for symbol in symbols for overload in symbol.overloads()]


def namesakes(file: File, like: Definition) -> list[Definition]:
    """The definitions in a file that have the same full name."""
    if like.symbol is None:
        return [Definition(file, None)]
    symbol = file.outline.symbols.get(file.outline.key(like.symbol.name)) if file.outline else None
    return [Definition(file, overload) for overload in symbol.overloads()] if symbol else []


def by_name(definition: Definition, earlier: File) -> Definition | None:
    """The definition in an earlier version of its file, if it had the same name there."""
    pairs = _paired(namesakes(earlier, definition), namesakes(definition.file, definition))
    return next((old for old, new in pairs if new.span == definition.span and new.head == definition.head), None)


def unpaired(one: File, other: File | None, like: Definition) -> list[Definition]:
    """The definitions in one version of a file that have no counterpart of their name in another."""
    groups: dict[Key, list[Definition]] = {}
    for each in definitions_in(one) if like.symbol else [Definition(one, None)]:
        groups.setdefault(each.parts, []).append(each)
    found = []
    for group in groups.values():
        theirs = namesakes(other, group[0]) if other else []
        if len(theirs) < len(group):
            kept = [mine for mine, _ in _paired(group, theirs)]
            found += [each for each in group if each not in kept]
    return found


def _paired(olds: list[Definition], news: list[Definition]) -> list[tuple[Definition, Definition]]:
    """Overloads of one name, paired by signature and then by likeness."""
    pairs = [(old, new) for old in olds for new in news]
    if len(pairs) > 1:
        pairs.sort(
            key=lambda pair: (pair[0].head == pair[1].head, _head_likeness(*pair) + likeness(*pair)), reverse=True
        )
    taken: set[Definition] = set()
    found = []
    for pair in pairs:
        if taken.isdisjoint(pair):
            taken.update(pair)
            found.append(pair)
    return found


def origin_among(definition: Definition, gone: Iterable[Definition], rivals: list[Definition]) -> Definition | None:
    """The one that it was renamed or moved from, among those that a commit removed.

    `rivals` are the definitions that came with it. One of them may be the better successor.
    """
    scored = [(score, old) for old in gone if (score := _score(old, definition))]
    for score, old in sorted(scored, key=lambda entry: entry[0], reverse=True):
        if all(_score(old, rival) <= score for rival in rivals):
            return old
    return None


def _score(old: Definition, new: Definition) -> float:
    """How well one definition passes for the other after a rename or a move; 0 if it does not."""
    same_name, same_file = old.name == new.name, old.file.path == new.file.path
    if same_name and (old.parts == new.parts and _file_name(old) == _file_name(new)):
        least = 0.0
    elif same_name:
        least = _SAME_NAME
    else:
        least = _SAME_FILE if same_file else _NOTHING_ELSE
    alike = likeness(old, new)
    if alike < least:
        return 0
    # Trivial code is found everywhere, so it needs more of its name and place to match.
    needed = 0 if same_name and (same_file or old.parts == new.parts) else 1 if same_name or same_file else DISTINCTIVE
    weight = min(weight_of(old.body), weight_of(new.body))
    if weight < needed or (weight < TELLING and not same_name and old.body != new.body):
        return 0
    return 1 + alike + (same_name + (old.parts[:-1] == new.parts[:-1]) / 2 + _head_likeness(old, new)) / 4


def _file_name(definition: Definition) -> str:
    return definition.file.path.rpartition("/")[2]


def likeness(one: Definition, other: Definition) -> float:
    """How alike two bodies are, from 0 to 1."""
    return _dice(one.features, other.features)


def _head_likeness(one: Definition, other: Definition) -> float:
    return _dice(Counter(words_of(one.head)), Counter(words_of(other.head)))


def _dice(one: Counter[object], other: Counter[object]) -> float:
    total = one.total() + other.total()
    return 2 * (one & other).total() / total if total else 1.0
