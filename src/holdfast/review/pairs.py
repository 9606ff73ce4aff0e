"""Active records that repeat or contradict each other."""

from collections import Counter
from collections.abc import Iterator

from holdfast.model.records import Record
from holdfast.review.findings import Finding, command, named, quoted
from holdfast.review.likeness import Claim, Statement
from holdfast.review.neighbours import Neighbours

_COMPARED = 4
_DUPLICATE_WORDS = 0.75
_SHORTEST_SERIES = 6
_FEWEST_TELLING_WORDS = 4


class _Usual:
    """What recurs among all the records, and so says little about any two of them."""

    def __init__(self, statements: list[Statement]) -> None:
        self.bodies = Counter(statement.body_words for statement in statements)
        headlines = {tuple(claim.ordered): claim for each in statements for claim in (each.title, *each.body[:1])}
        self._patterns = Counter(pattern for claim in headlines.values() for pattern in claim.patterns())

    def are_in_a_series(self, one: Claim, other: Claim) -> bool:
        """Whether they differ in a word for which many records have one of their own, as in "Backups of X are kept"."""
        shared = one.patterns() & other.patterns() if one.chooses_otherwise(other) else ()
        return any(self._patterns[pattern] >= _SHORTEST_SERIES for pattern in shared)


def paired(records: list[Record]) -> Iterator[Finding]:
    """Pair each record with at most one older one, so that N similar records give N findings and not N squared."""
    records = sorted(records, key=lambda record: (record.created or "", record.path))
    statements = [Statement.of(record) for record in records]
    series = _series(statements)
    usual = _Usual(statements)
    earlier = Neighbours()
    for record, statement in zip(records, statements, strict=True):
        title = statement.title
        others = [
            place
            for place in earlier.nearest(statement, _COMPARED)
            if title.words not in series or statements[place].title.figures == title.figures
        ]
        compared = (_compared(records[place], statements[place], record, statement, usual) for place in others)
        if finding := next(filter(None, compared), None):
            yield finding
        earlier.add(statement)


def _series(statements: list[Statement]) -> set[frozenset[str]]:
    """Title words that recur with many numbers, as in "Error 4012". Such numbers are labels, not contradictions."""
    numbered = {(statement.title.words, frozenset(statement.title.figures)) for statement in statements}
    return {words for words, count in Counter(words for words, _ in numbered).items() if count >= _SHORTEST_SERIES}


def _compared(old: Record, old_says: Statement, new: Record, new_says: Statement, usual: _Usual) -> Finding | None:
    # A project record serves the whole team, so it is the one to keep.
    spare = new if old.scope == "project" != new.scope or old.scope == "attached" else old
    if spare.scope == "attached":
        return None
    fix, ids = command("archive", spare.id), [old.id, new.id]
    clash = None if "checkpoint" in (old.kind, new.kind) else old_says.contradiction(new_says)
    is_about_two_things = clash and clash[0] is not old_says.title and old_says.has_other_subject_than(new_says)
    if clash and not is_about_two_things and not usual.are_in_a_series(*clash):
        message = f"{old.id} says {quoted(clash[0].text)}, but {new.id} says {quoted(clash[1].text)}"
        return Finding("CONTRADICTION", message, fix, ids, spare.path)
    if _repeats(old_says, new_says, usual):
        return Finding("DUPLICATE", f"{named(old)} and {named(new)} say much the same", fix, ids, spare.path)
    return None


def _repeats(old: Statement, new: Statement, usual: _Usual) -> bool:
    """Records of one pattern share most of their words, and say different things with the few that are left."""
    if old.resemblance(new) < _DUPLICATE_WORDS or old.swaps_names_with(new):
        return False
    # Over a body that these two alone have, another word in the title is a rewording.
    body = old.body_words
    is_copy = body == new.body_words and usual.bodies[body] == 2 and len(body) >= _FEWEST_TELLING_WORDS
    return is_copy or not old.swaps_words_with(new)
