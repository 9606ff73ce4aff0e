"""What differs between two versions of some code, once renamed variables and reordered lines are set aside."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from holdfast.anchors.reading import MEMBER_OF, Line, Reading

# Past this, aligning lines takes seconds. They are then compared as two sets.
_MOST_ALIGNED_LINES = 2000


class Hunk(NamedTuple):
    """Lines that gave way to others, under the lines that open the blocks around them."""

    old: list[Line]
    new: list[Line]
    around: list[Line]


class Edit(NamedTuple):
    """A change to some code. With no hunk, only its annotations, variables' names, order or comments changed."""

    hunks: list[Hunk]
    before: Reading
    after: Reading


def compare(before: Reading, after: Reading) -> Edit:
    """The edit that turns one version into the other."""
    old, new = _with_new_names(before, after), after.lines
    runs = [(slice(0, len(old)), slice(0, len(new)))]
    if max(len(old), len(new)) <= _MOST_ALIGNED_LINES:
        matcher = SequenceMatcher(None, [line[:2] for line in old], [line[:2] for line in new], autojunk=False)
        runs = [(slice(a, b), slice(c, d)) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]
    runs = [(left, right) for left, right in runs if _flat(old[left]) != _flat(new[right])]
    old_places, new_places = _places(old), _places(new)
    removed = Counter(place for left, _ in runs for place in old_places[left])
    added = Counter(place for _, right in runs for place in new_places[right])
    hunks = []
    for left, right in runs:
        gone = [line for line, place in zip(old[left], old_places[left], strict=True) if removed[place] > added[place]]
        come = [
            line for line, place in zip(new[right], new_places[right], strict=True) if added[place] > removed[place]
        ]
        if gone or come:
            hunks.append(Hunk(gone, come, _around(old, left.start) if gone else _around(new, right.start)))
    return Edit(hunks if _flat(old) != _flat(new) else [], before, after)


def _flat(lines: list[Line]) -> list[tuple[str, int]]:
    return [(token, line.depth) for line in lines for token in line.tokens]


def _places(lines: list[Line]) -> list[tuple[tuple[str, ...], ...]]:
    """Each line's tokens with those of its block's first line: a line that moves to another branch has changed."""
    places: list[tuple[tuple[str, ...], ...]] = []
    opened: list[Line] = []
    for line in lines:
        while opened and opened[-1].depth >= line.depth:
            opened.pop()
        places.append((line.tokens, opened[-1].tokens if opened else ()))
        opened.append(line)
    return places


def _around(lines: list[Line], index: int) -> list[Line]:
    around, depth = [], lines[index].depth
    for line in reversed(lines[:index]):
        if line.depth < depth:
            around.append(line)
            depth = line.depth
    return around


def _with_new_names(before: Reading, after: Reading) -> list[Line]:
    """The old lines, with each variable that was only renamed under its new name."""
    lost, gained = before.variables - after.variables, after.variables - before.variables
    if not lost or not gained:
        return before.lines
    shapes = {_shape(line, gained): line for line in reversed(after.lines)}
    names: dict[str, str] = {}
    for line in before.lines:
        if twin := shapes.get(_shape(line, lost)):
            for was, now in zip(line.tokens, twin.tokens, strict=True):
                if was != now and now not in names.values():
                    names.setdefault(was, now)
    old_order, new_order = (
        [token for token in dict.fromkeys(reading.tokens) if token in only]
        for reading, only in ((before, lost), (after, gained))
    )
    if len(old_order) == len(new_order) and len(before.tokens) == len(after.tokens):
        names = dict(zip(old_order, new_order, strict=True))
    return [line._replace(tokens=_spelled(line, names)) for line in before.lines]


def _shape(line: Line, variables: frozenset[str]) -> tuple[str, ...]:
    return _spelled(line, dict.fromkeys(variables, ""))


def _spelled(line: Line, names: dict[str, str]) -> tuple[str, ...]:
    """The tokens with some variables replaced. A member or a keyword argument of the same name is no variable."""
    tokens, spelled, brackets = line.tokens, [], 0
    for previous, token, following in zip(chain([""], tokens), tokens, chain(tokens[1:], [""]), strict=False):
        brackets += (token == "(") - (token == ")")
        is_keyword = brackets > 0 and following == "=" and tokens[0] != "for"
        spelled.append(token if previous in MEMBER_OF or is_keyword else names.get(token, token))
    return tuple(spelled)
