"""Active records that repeat or contradict each other."""

from collections import Counter
from collections.abc import Iterator

from holdfast.model.records import Record
from holdfast.review.findings import Finding, command, named, quoted
from holdfast.review.likeness import Statement
from holdfast.review.neighbours import Neighbours

_COMPARED = 4
_DUPLICATE_WORDS = 0.75
_SHORTEST_SERIES = 6


def paired(records: list[Record]) -> Iterator[Finding]:
    """Pair each record with at most one older one, so that N similar records give N findings and not N squared."""
    records = sorted(records, key=lambda record: (record.created or "", record.path))
    statements = [Statement.of(record) for record in records]
    series = _series(statements)
    earlier = Neighbours()
    for record, statement in zip(records, statements, strict=True):
        title = statement.title
        others = [
            place
            for place in earlier.nearest(statement, _COMPARED)
            if title.words not in series or statements[place].title.figures == title.figures
        ]
        compared = (_compared(records[place], statements[place], record, statement) for place in others)
        if finding := next(filter(None, compared), None):
            yield finding
        earlier.add(statement)


def _series(statements: list[Statement]) -> set[frozenset[str]]:
    """Title words that recur with many numbers, as in "Error 4012". Such numbers are labels, not contradictions."""
    numbered = {(statement.title.words, frozenset(statement.title.figures)) for statement in statements}
    return {words for words, count in Counter(words for words, _ in numbered).items() if count >= _SHORTEST_SERIES}


def _compared(old: Record, old_says: Statement, new: Record, new_says: Statement) -> Finding | None:
    # A project record serves the whole team, so it is the one to keep.
    spare = new if old.scope == "project" != new.scope or old.scope == "attached" else old
    if spare.scope == "attached":
        return None
    fix, ids = command("archive", spare.id), [old.id, new.id]
    if "checkpoint" not in (old.kind, new.kind) and (clash := old_says.contradiction(new_says)):
        message = f"{old.id} says {quoted(clash[0].text)}, but {new.id} says {quoted(clash[1].text)}"
        return Finding("CONTRADICTION", message, fix, ids, spare.path)
    if old_says.resemblance(new_says) >= _DUPLICATE_WORDS:
        return Finding("DUPLICATE", f"{named(old)} and {named(new)} say much the same", fix, ids, spare.path)
    return None
