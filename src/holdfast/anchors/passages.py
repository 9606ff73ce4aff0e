"""Anchors on passages, which are followed by their content and by the lines at their edges."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from holdfast.anchors import fingerprint as prints
from holdfast.anchors.file import File
from holdfast.anchors.findings import Excerpt, Match, Verdict, growth
from holdfast.anchors.fingerprint import DISTINCTIVE, HEAVY, TELLING, Fingerprint, code_hash, short_hash
from holdfast.anchors.lines import Lines
from holdfast.model.anchors import Target

_EDGE_DIGITS = 4
_MOST_PLACES = 50


def take(target: Target, file: File) -> Fingerprint | None:
    """The fingerprint of a passage, or None when it is blank. One that is all comment is taken as text."""
    first, last = target.lines or (0, 0)
    all_comment = not file.lines().within(first, last)
    lines = file.lines(comments=all_comment)
    span = lines.within(first, last)
    if not span:
        return None
    tokens = lines.between(span)
    taken = Fingerprint(
        code=code_hash(tokens),
        size=len(tokens),
        lines=len(span),
        weight=min(len(prints.words_of(tokens)), HEAVY),
        loose=int(all_comment),
        mark=prints.mark_of(tokens, file.words),
        head="0",
        likeness="".join(_edges(lines, span)),
        text=lines.checksum(span),
        witness=file.witness(str(target)),
        version=file.version,
    )
    twins = len(_copies(lines, taken)) - 1
    return taken._replace(twins=str(twins) if twins > 0 else "")


def judge(target: Target, pinned: Fingerprint, file: File) -> Verdict:
    """The state of a passage in its own file."""
    file = file.by_rules_of(pinned.version)
    if file.is_binary:
        return Verdict("gone", lost=True)
    lines = file.lines(comments=bool(pinned.loose))
    first, last = target.lines or (0, 0)
    if code_hash(lines.between(lines.within(first, last))) == pinned.code:
        return Verdict("fresh")
    remains = _remains(lines, pinned, first)
    copy = _likeliest_copy(lines, pinned, first, has_remains=bool(remains))
    if copy is not None:
        return Verdict("moved", _now(file, lines, copy))
    if not remains:
        return Verdict("gone", lost=True)
    now = None if remains == lines.within(first, last) else _now(file, lines, remains)
    _, same_first, same_last, _ = _agreeing(lines, remains, pinned)
    replaced = not (same_first or same_last) and pinned.weight >= HEAVY
    detail = "its text differs" + growth(pinned.lines, len(remains))
    return Verdict("changed", now, detail, lines.numbers[remains[0]], lost=replaced)


def matches(target: Target, pinned: Fingerprint, file: File) -> Iterator[Match]:
    """The places in another file that have the same text. A short one is followed only with its file."""
    file = file.by_rules_of(pinned.version)
    if file.is_binary:
        return
    if file.witness(str(target)) == pinned.witness:
        yield Match(0, str(target.replace(path=file.path)), file.path, needs_orphan=True)
    lines = file.lines(comments=bool(pinned.loose))
    for copy in _copies(lines, pinned):
        agreeing = sum(_agreeing(lines, copy, pinned)[::3])
        if pinned.weight >= DISTINCTIVE or agreeing == 2:
            yield Match(3 - agreeing, _now(file, lines, copy), file.path, needs_orphan=pinned.weight < DISTINCTIVE)


def tokens(target: Target, file: File) -> list[bytes]:
    """The passage's tokens, or its words if it is all comment."""
    first, last = target.lines or (0, 0)
    lines = file.lines(comments=not file.lines().within(first, last))
    return lines.between(lines.within(first, last))


def excerpt(target: Target, file: File) -> Excerpt | None:
    """The lines as they are written."""
    first, last = target.lines or (0, 0)
    return None if file.is_binary else Excerpt(first, b"\n".join(file.source.split(b"\n")[max(first, 1) - 1 : last]))


def _copies(lines: Lines, pinned: Fingerprint) -> list[range]:
    """The runs of whole lines that have the pinned tokens."""
    runs = (range(index, bisect_left(lines.ends, start + pinned.size) + 1) for index, start in enumerate(lines.starts))
    alike = (run for run in runs if run and run.stop <= len(lines.ends) and lines.checksum(run) == pinned.text)
    return [run for run in islice(alike, 20 * _MOST_PLACES) if code_hash(lines.between(run)) == pinned.code]


def _likeliest_copy(lines: Lines, pinned: Fingerprint, first: int, *, has_remains: bool) -> range | None:
    """Of several identical runs of lines, the one that is the anchored passage, if it is still there."""
    copies = _copies(lines, pinned)
    if not copies:
        return None
    best = max(copies, key=lambda run: (sum(_agreeing(lines, run, pinned)), -abs(lines.numbers[run[0]] - first)))
    neighbours = sum(_agreeing(lines, best, pinned)[::3])
    if pinned.twins.isdigit() and len(copies) <= int(pinned.twins):
        return best if neighbours == 2 and not has_remains else None
    return None if has_remains and not neighbours and pinned.weight < TELLING else best


def _remains(lines: Lines, pinned: Fingerprint, first: int) -> range | None:
    """The lines that an edited passage has become, judged by its edges. Empty when its neighbours now touch."""
    hashes = [_line_hash(lines, index) for index in range(-1, len(lines.numbers) + 1)]
    before, opening, closing, after = (
        [index - 1 for index, found in enumerate(hashes) if found == edge] for edge in _pinned_edges(pinned)
    )
    origin = bisect_left(lines.numbers, first)
    starts = _nearest([origin, *opening, *(index + 1 for index in before)], origin)
    stops = _nearest([origin + pinned.lines, *after, *(index + 1 for index in closing)], origin + pinned.lines)
    runs = [range(start, stop) for start in starts for stop in stops if 0 <= stop - start <= 3 * pinned.lines + 10]
    runs += [range(index, index + pinned.lines) for index in opening[:1] if len(opening) == 1]
    runs += [range(index + 1 - pinned.lines, index + 1) for index in closing[:1] if len(closing) == 1]

    def evidence(run: range) -> int:
        agree = _agreeing(lines, run, pinned)
        inner = (agree[1] and len(opening) == 1) or (agree[2] and len(closing) == 1)
        return 2 * sum(agree) + (bool(run) and (inner or run.start == origin) and sum(agree) == 1)

    runs = [run for run in runs if run.start >= 0 and run.stop <= len(lines.numbers)]
    runs = [run for run in runs if not run or lines.checksum(run) != pinned.text or run.start == origin]
    best = max(
        runs, key=lambda run: (evidence(run), -abs(len(run) - pinned.lines), -abs(run.start - origin)), default=None
    )
    return best if best is not None and evidence(best) >= 3 else None


def _nearest(indexes: list[int], origin: int) -> list[int]:
    return sorted(set(indexes), key=lambda index: (abs(index - origin), index))[:_MOST_PLACES]


def _edges(lines: Lines, run: range) -> list[str]:
    """Hashes of the line before a run, its first line, its last line and the line after it."""
    return [_line_hash(lines, index) for index in (run.start - 1, run.start, run.stop - 1, run.stop)]


def _pinned_edges(pinned: Fingerprint) -> list[str]:
    return [pinned.likeness[start : start + _EDGE_DIGITS] for start in range(0, 4 * _EDGE_DIGITS, _EDGE_DIGITS)]


def _agreeing(lines: Lines, run: range, pinned: Fingerprint) -> list[bool]:
    return [now == then for now, then in zip(_edges(lines, run), _pinned_edges(pinned), strict=True)]


def _line_hash(lines: Lines, index: int) -> str:
    """The start and the end of a file count as empty lines."""
    inside = 0 <= index < len(lines.numbers)
    return short_hash(b" ".join(lines.between(range(index, index + 1))) if inside else b"", _EDGE_DIGITS)


def _now(file: File, lines: Lines, run: range) -> str:
    return str(Target(file.path, lines=(lines.numbers[run[0]], lines.numbers[run[-1]])))
