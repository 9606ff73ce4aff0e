"""Finding the few statements most like one, among thousands, in time that does not grow with their number."""

from collections import Counter, defaultdict

from holdfast.review.likeness import Statement

_MOST_VISITS = 300
_MOST_PER_KEY = 60


class Neighbours:
    """An inverted index of words and phrases. A search reads the rarest terms first, up to a fixed limit."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, statement: Statement) -> None:
        for key in _keys(statement):
            self._holders[key].append(len(self.statements))
        self.statements.append(statement)

    def nearest(self, statement: Statement, count: int) -> list[int]:
        """The indexes of the statements that share most with this one, the best first."""
        shared: Counter[int] = Counter()
        visits = 0
        for holders in sorted(filter(None, map(self._holders.get, _keys(statement))), key=len):
            shared.update(holders[-_MOST_PER_KEY:])
            visits += min(len(holders), _MOST_PER_KEY)
            if visits >= _MOST_VISITS:
                break
        # A long record shares many words with anything, so the headline's twins are looked at whatever their count.
        twins = [place for key in _headlines(statement) for place in self._holders.get(key, [])[-2:]]
        return list(dict.fromkeys([*(place for place, _ in shared.most_common(count)), *twins]))


def _keys(statement: Statement) -> list[str]:
    # Sorted, so that equally rare keys are followed in the same order in every run.
    return [*_headlines(statement), *sorted(statement.phrases), *sorted(statement.words)]


def _headlines(statement: Statement) -> list[str]:
    return ["=" + " ".join(sorted(claim.words)) for claim in (statement.title, *statement.body[:1]) if claim.words]
