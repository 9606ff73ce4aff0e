"""How much one commit bears on a claim. Each signal is a number from 0 to 1, and earns that share of its points."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from holdfast.anchors.edits import Edit
from holdfast.anchors.history import Shift
from holdfast.anchors.reading import Line
from holdfast.model.standing import Evidence
from holdfast.standing.claim import Claim
from holdfast.standing.notes import Note
from holdfast.standing.telling import of_edit, of_note

POINTS = {"edited": 45, "lines": 45, "helper": 30, "message": 120, "note": 120, "undescribed": 45, "value": 100}
DOUBT = 100
"""With this many points, a commit doubts a record."""
NOTICE = 45
"""With this many, a commit that changed only other code in the anchor's file touches it."""

# An edit to code of this many lines earns two thirds of what one to a single line does, and never under a third.
_TYPICAL_LINES = 30
_SHORT_NOTE = 5
_TERSE_MESSAGE = 2
_FEWEST_WORDS_TO_QUOTE = 1.5
_VALUE = re.compile(r"""b?["'].*|\d.*|[Tt]rue|[Ff]alse|None|null|nil|[<>]=?|[=!]==?|not|!|and|or|&&|\|\|""", re.DOTALL)

Edits = list[tuple[Shift, Edit | None]]
Signals = dict[str, float]


def weigh(claim: Claim, commit: str | None, edits: Edits, notes: list[Note]) -> tuple[float, list[Evidence]]:
    """A commit's points, and the evidence: its most telling edit, and then the note that is nearest the claim."""
    shift, edit = max(edits, key=lambda each: (points(_of_edit(claim, *each)), bool(each[1] and each[1].hunks)))
    subject = next((note.text for note in notes if note.kind == "message"), None)
    evidence = [of_edit(shift, edit, claim.shared, commit, subject)]
    if (note := nearest_note(claim, notes)) and note.text != subject:
        evidence.append(of_note(note))
    is_cosmetic = all(edit and not edit.hunks for _, edit in edits)
    return 0 if is_cosmetic else points(signals(claim, commit, edits, notes)), evidence


def points(found: Signals) -> float:
    """What some signals earn."""
    return sum(POINTS[name] * strength for name, strength in found.items())


def signals(claim: Claim, commit: str | None, edits: Edits, notes: list[Note]) -> Signals:
    """The strength of each signal: the most that any one edit or note gives it."""
    found = _of_notes(claim, notes)
    for shift, edit in edits:
        for name, strength in _of_edit(claim, shift, edit).items():
            found[name] = max(strength, found.get(name, 0))
    said = (len(claim.stems([note.text])) for note in notes if note.kind == "message")
    if edits and max(said, default=0) <= _TERSE_MESSAGE:
        # Uncommitted work, or "wip": that no message has the record's words then says nothing.
        found["undescribed"] = max(0, 1 - points(_of_notes(claim, notes)) / POINTS["undescribed"])
    return found


def nearest_note(claim: Claim, notes: list[Note]) -> Note | None:
    """The note that is most like the claim, if it shares more than one word with it."""
    telling = [note for note in notes if claim.shared([note.text]) >= _FEWEST_WORDS_TO_QUOTE]
    return max(telling, key=lambda note: points(_of_notes(claim, [note])), default=None)


def _of_notes(claim: Claim, notes: list[Note]) -> Signals:
    """A long note has some of any record's words by chance, so `note` is a cosine."""
    message = closest = 0.0
    for note in notes:
        shared, length = claim.shared([note.text]), len(claim.stems([note.text]))
        closest = max(closest, shared / math.sqrt(claim.total * (length + _SHORT_NOTE)))
        message = max(message, shared / claim.total if note.kind == "message" else 0)
    return {"message": message, "note": closest}


def _of_edit(claim: Claim, shift: Shift, edit: Edit | None) -> Signals:
    if edit is None:
        return {"value": 1}
    # A helper that comes or goes is weighed where its call does.
    if not edit.hunks or (shift.distance and not (shift.before and shift.after)):
        return {}
    old = Counter(_tokens(line for hunk in edit.hunks for line in hunk.old))
    new = Counter(_tokens(line for hunk in edit.hunks for line in hunk.new))
    differing = (old - new) + (new - old)
    # Shares are of the record's words that the code has at all, since most of a sentence is in no code.
    in_code = claim.shared([*edit.before.tokens, *edit.after.tokens])
    found: Signals = {"value": _changes_a_value(claim, shift, edit, set(differing), claim.shared(old + new) > 0)}
    if shift.distance:
        return found | {"helper": claim.shared(differing) / (in_code + 0.5) / shift.distance}
    # Every edit is under the function's own name, which therefore says nothing.
    around = claim.stems(_tokens(line for hunk in edit.hunks for line in hunk.around)) - claim.stems([_name(shift)])
    return {
        "value": found["value"] or not claim.shared(edit.before.tokens),  # With no word in common, nothing clears it.
        "edited": (1 + 2 * _TYPICAL_LINES / (_TYPICAL_LINES + len(edit.before.lines))) / 3,
        "lines": claim.weight(claim.stems(old + new) | around) / (in_code + 0.5),
    }


def _changes_a_value(claim: Claim, shift: Shift, edit: Edit, differing: set[str], has_words: bool) -> bool:
    """Whether a number that the record states is gone, or a constant or a literal that it may rest on has changed."""
    if claim.numbers & (claim.stems(edit.before.tokens) - claim.stems(edit.after.tokens)):
        return True
    if shift.distance and _name(shift).isupper():
        return has_words or (shift.distance == 1 and len(edit.before.lines) == 1)
    return has_words and shift.distance <= 1 and bool(differing) and all(map(_VALUE.fullmatch, differing))


def _name(shift: Shift) -> str:
    return (shift.after.target.symbol or "").rpartition(".")[2] if shift.after else ""


def _tokens(lines: Iterable[Line]) -> list[str]:
    return [token for line in lines for token in line.tokens]
