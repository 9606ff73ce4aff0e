"""Evidence in words: one line on an edit or a note, which a person can judge without opening the diff."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from itertools import takewhile

from holdfast.anchors.edits import Edit, Hunk
from holdfast.anchors.history import Shift
from holdfast.anchors.reading import Line
from holdfast.model.secrets import mask_secrets
from holdfast.model.standing import Evidence
from holdfast.model.text import one_line, printable
from holdfast.standing.notes import Note

_PIECE = re.compile(r"""\s+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\w+|[=!<>]=+|\S""")
_ASSIGNED = re.compile(r"""([\w.-]+)["']?\s*(?::[^=(),]+=|:=|[=:])\s*$""")
_VALUE = re.compile(r"""([\w.-]+)["']?\s*(?::[^=(),]+=|:=|[=:])\s*(.+?)[,;]?(?:\s+(?:#|//).*)?""")
_NOTES = {
    "message": "A commit's message says",
    "changelog": "`{path}` gained",
    "test": "A test in `{path}` no longer has",
    "new test": "A test in `{path}` gained",
}
_LONGEST_CODE = 90
_LONGEST_PROSE = 160
_MOST_PAIRED_LINES = 200

Weight = Callable[[set[str]], float]


def of_edit(shift: Shift, edit: Edit | None, weight: Weight, commit: str | None, subject: str | None) -> Evidence:
    """What happened to some code: of all its edited lines, the one whose changed tokens have the most `weight`."""
    [target, *_] = (version.target for version in (shift.after, shift.before) if version)
    name = target.symbol or str(target)
    if shift.before is None or shift.after is None:
        kind, text = "code", f"`{name}` was {'added' if shift.after else 'removed'}"
    elif edit is None:
        kind, text = "unexamined", f"`{name}`, which is not text or is for people only, changed"
    elif not edit.hunks:
        kind, text = "cosmetic", f"`{name}` changed only in annotations, comments, local names or order"
    else:
        pairs = (pair for hunk in edit.hunks for pair in _pairs(hunk))
        changed = ((_tokens(old) ^ _tokens(new), old, new) for old, new in pairs)
        _, old, new = max(changed, key=lambda each: (weight(each[0]), all(each), len(each[0])))
        kind, text = _of_lines(name, old, new)
    when = f"in {commit[:7]}" + (f", '{_prose(subject)}'" if subject else "") if commit else "in uncommitted work"
    return Evidence(kind, printable(f"{text} {when}"), commit, target.path)


def of_note(note: Note) -> Evidence:
    """What a note says."""
    lead = _NOTES[note.kind].format(path=note.path)
    text = f"{lead} '{_prose(note.text)}'" + (f" ({note.commit[:7]})" if note.commit else "")
    return Evidence(note.kind.removeprefix("new "), printable(text), note.commit, note.path)


def of_note_on_file(note: Note, path: str) -> Evidence:
    """What a note says of a commit that changed the anchor's file."""
    line = of_note(note)
    return line.replace(text=printable(f"Code in `{path}` changed. {line.text}"))


def without_message(line: Evidence) -> Evidence:
    """The line, less what it quotes of its commit's message."""
    short = (line.commit or "")[:7]
    if line.kind == "message":
        lead = line.text.partition(_NOTES["message"])[0]
        return line.replace(text=f"{lead}A commit's message, which is for people only, bears on it ({short})")
    lead, when, _ = line.text.partition(f" in {short}, '")
    return line.replace(text=f"{lead} in {short}") if when else line


def _pairs(hunk: Hunk) -> list[tuple[Line | None, Line | None]]:
    """Each old line with the new one that is most like it, and the lines that have no like."""
    if len(hunk.old) == len(hunk.new) == 1:
        return [(hunk.old[0], hunk.new[0])]
    new = {line.text[:200]: line for line in hunk.new[:_MOST_PAIRED_LINES]}
    pairs: list[tuple[Line | None, Line | None]] = []
    for line in hunk.old[:_MOST_PAIRED_LINES]:
        alike = get_close_matches(line.text[:200], new, n=1)
        pairs.append((line, new.pop(alike[0]) if alike else None))
    return pairs + [(None, line) for line in new.values()]


def _of_lines(name: str, old: Line | None, new: Line | None) -> tuple[str, str]:
    was, now = (mask_secrets(line.text) if line else "" for line in (old, new))
    if not (was and now):
        return "code", f"`{name}` {'gained' if now else 'lost'} `{_code(now or was)}`"
    if was == now:
        is_same = _tokens(old) == _tokens(new)
        return "code", f"In `{name}`, `{_code(was)}` {'moved to another block' if is_same else 'changed'}"
    before, removed, added = _difference(was, now)
    if (assigned := _ASSIGNED.search(before[-200:])) and _is_value(removed) and _is_value(added):
        return "value", _went(name, assigned[1], removed, added)
    first, second = (_VALUE.fullmatch(text[:400]) for text in (was, now))
    if first and second and first[1] == second[1] == name.rpartition(".")[2] and first[2] != second[2]:
        return "value", _went(name, first[1], f"`{_code(first[2])}`", f"`{_code(second[2])}`")
    skipped = max(0, len(before) - _LONGEST_CODE // 2) if max(len(was), len(now)) > _LONGEST_CODE else 0
    was, now = ("..." * bool(skipped) + _code(text[skipped:]) for text in (was, now))
    return "code", f"In `{name}`, `{was}` became `{now}`"


def _went(symbol: str, name: str, was: str, now: str) -> str:
    subject = f"`{symbol}`" if name == symbol.rpartition(".")[2] else f"In `{symbol}`, `{name}`"
    return f"{subject} went from {was} to {now}"


def _difference(was: str, now: str) -> tuple[str, str, str]:
    """What two lines begin with, and what each has between that and their common end."""
    old, new = _PIECE.findall(was), _PIECE.findall(now)
    start = sum(takewhile(bool, map(str.__eq__, old, new)))
    end = sum(takewhile(bool, map(str.__eq__, reversed(old[start:]), reversed(new[start:]))))
    rest = "".join(old[len(old) - end :]).strip()
    if rest and not rest.startswith((",", ";", ")", "}", "#", "//")):  # Only a part of a value changed.
        end = 0
    return "".join(old[:start]), "".join(old[start : len(old) - end]), "".join(new[start : len(new) - end])


def _is_value(text: str) -> bool:
    return len(text) <= _LONGEST_CODE and bool(_PIECE.fullmatch(text.removeprefix("-")))


def _tokens(line: Line | None) -> set[str]:
    return set(line.tokens) if line else set()


def _code(text: str) -> str:
    return one_line(text, _LONGEST_CODE)


def _prose(text: str) -> str:
    return one_line(mask_secrets(text), _LONGEST_PROSE)
