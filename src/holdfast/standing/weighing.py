"""How much one commit's changes bear on a claim."""

from holdfast.anchors.edits import Edit
from holdfast.anchors.history import Shift
from holdfast.model.standing import Evidence
from holdfast.standing.claim import Claim
from holdfast.standing.notes import Note
from holdfast.standing.telling import of_edit, of_note

DOUBT = 2.0


def weigh(
    claim: Claim, commit: str | None, edits: list[tuple[Shift, Edit | None]], notes: list[Note]
) -> tuple[float, list[Evidence]]:
    """The weight of a commit's edits and notes, with the evidence."""
    weight, shift, edit = max(((_of_edit(claim, *each), *each) for each in edits), key=lambda each: each[0])
    subject = next((note.text for note in notes if note.kind == "message"), None)
    evidence = [of_edit(shift, edit, claim.shared, commit, subject)]
    if weight and notes and (said := claim.shared([(note := max(notes, key=lambda n: claim.shared([n.text]))).text])):
        weight += said / 2
        evidence += [of_note(note)] if note.text != subject else []
    return weight, evidence


def _of_edit(claim: Claim, shift: Shift, edit: Edit | None) -> float:
    if edit is None:
        return DOUBT
    if (
        edit.hunks
        and shift.distance == 0
        and not claim.shared(t for line in edit.before.lines[1:] for t in line.tokens)
    ):
        return DOUBT
    lines = [line for hunk in edit.hunks for line in (*hunk.old, *hunk.new)]
    return bool(lines) * ((shift.distance == 0) + claim.shared(token for line in lines for token in line.tokens))
