"""Measure search against queries whose answers are known."""

import time
from collections.abc import Sequence
from typing import Annotated

from holdfast.formats.payload import load_json
from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode, RetrievalMode, hits_markdown
from holdfast.model.limits import BATCH_BYTES
from holdfast.model.requests import Result
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, decode, one_line
from holdfast.model.tokens import estimate
from holdfast.model.validation import parse
from holdfast.search.finding import find, searcher_of
from holdfast.search.options import shown_query
from holdfast.search.requests import Search
from holdfast.search.snapshots import read_snapshot
from holdfast.store.places import read_file
from holdfast.workspace import Workspace

DEPTH = 10
"""How far down a relevant document still counts towards the mean reciprocal rank."""
_MISSES_SHOWN = 10
_FORMAT = 'each line is like {"query": "token refresh", "relevant": ["docs/auth.md"]}.'


class Case(Shape):
    """A query, and the paths or record ids that answer it."""

    query: str
    relevant: list[str]


class Miss(Shape):
    """A query that went badly. `rank` is where its first relevant document came, if in the first ten."""

    query: str
    relevant: list[str]
    rank: int | None
    found: list[str]


class EvalResult(Result):
    queries: int
    k: int
    recall: Annotated[float | None, Doc("The share of a query's relevant documents in the first k, on average.")]
    mrr: Annotated[float | None, Doc("The mean of one over the rank of the first relevant document, up to rank 10.")]
    abstention: Annotated[float, Doc("The share of all queries that got no hits.")]
    answered: Annotated[float | None, Doc("The share of queries with relevant documents that got hits.")]
    off_topic_answered: Annotated[float | None, Doc("The share of queries with none that got hits.")]
    tokens: Annotated[int, Doc("The mean size of the first k hits, in the default view.")]
    latency_ms: Annotated[dict[str, float], Doc("p50 and p95, once the index and the model are warm.")]
    misses: list[Miss]
    shortfalls: Annotated[list[str], Doc("The thresholds that were not reached.")]
    snapshot_sha: str | None
    retrieval_mode: RetrievalMode

    def text(self) -> str:
        shares = {
            f"Recall@{self.k}": self.recall,
            f"MRR@{DEPTH}": self.mrr,
            "Answered": self.answered,
            "Off topic, yet answered": self.off_topic_answered,
        }
        lines = [f"# {counted(self.queries, 'query', 'queries')}, {self.retrieval_mode} search", ""]
        lines += [f"- {name}: {share:.3f}" for name, share in shares.items() if share is not None]
        lines += [f"- Tokens: {self.tokens}", "- Latency: {p50} ms, and {p95} ms at p95".format(**self.latency_ms)]
        if self.misses:
            lines += ["", "## Worst misses", "", *map(_miss_line, self.misses)]
        return "\n".join(lines)

    def failure(self) -> HoldfastError | None:
        hint = "`holdfast query TEXT --explain` shows why a miss ranks as it does."
        return HoldfastError("CHECK_FAILED", " and ".join(self.shortfalls), hint) if self.shortfalls else None


class Trial(Shape):
    """One query, as a user would get it answered."""

    case: Case
    ranking: list[str]
    answered: bool
    tokens: int
    milliseconds: float

    @property
    def rank(self) -> int | None:
        return rank_of(self.ranking, self.case.relevant)

    def miss(self) -> Miss:
        return Miss(shown_query(self.case.query), self.case.relevant, self.rank, self.ranking[:3])


def _trial(workspace: Workspace, case: Case, k: int, at: str | None, mode: RetrievalMode) -> Trial:
    started = time.perf_counter()
    depth = 2 * max(k, DEPTH)  # A document may take two places.
    hits = find(workspace, Search([case.query], depth, mode), at=at).hits
    milliseconds = 1000 * (time.perf_counter() - started)
    ranking = list(dict.fromkeys(hit.id if hit.id in case.relevant else hit.path for hit in hits))
    tokens = estimate(hits_markdown([hit.viewed("default") for hit in hits[:k]]))
    return Trial(case, ranking, bool(hits), tokens, milliseconds)


def evaluate(
    workspace: Workspace,
    cases: list[Case],
    k: int,
    at: str | None,
    mode: Mode,
    min_recall: float | None,
    min_mrr: float | None,
) -> EvalResult:
    """Search for each case, and score the first `k` hits."""
    # The first search builds the index and settles the mode, so that every query is measured alike.
    first = find(workspace, Search([cases[0].query], mode=mode, abstain=False), at=at)
    workspace.warn_of(first.notices())
    _warn_of_unknown(workspace, cases, at)
    trials = []
    for case in cases:
        trials.append(_trial(workspace, case, k, at, first.retrieval_mode))
        workspace.progress("Searching", len(trials), len(cases))
    return scored(trials, k, min_recall, min_mrr, first.snapshot.resolved_sha, first.retrieval_mode)


def scored(
    trials: list[Trial], k: int, min_recall: float | None, min_mrr: float | None, sha: str | None, mode: RetrievalMode
) -> EvalResult:
    """The measures of some trials."""
    on_topic = [trial for trial in trials if trial.case.relevant]
    off_topic = [trial for trial in trials if not trial.case.relevant]
    recalled = mean([recall(trial.ranking[:k], trial.case.relevant) for trial in on_topic])
    mrr = mean([1 / trial.rank if trial.rank else 0 for trial in on_topic])
    missed = sorted((trial for trial in on_topic if not trial.rank or trial.rank > k), key=lambda t: -(t.rank or 1000))
    bars = {f"recall@{k}": (recalled or 0, min_recall), f"MRR@{DEPTH}": (mrr or 0, min_mrr)}
    times = [trial.milliseconds for trial in trials]
    return EvalResult(
        queries=len(trials),
        k=k,
        recall=recalled,
        mrr=mrr,
        abstention=mean([not trial.answered for trial in trials]) or 0.0,
        answered=mean([trial.answered for trial in on_topic]),
        off_topic_answered=mean([trial.answered for trial in off_topic]),
        tokens=round(mean([trial.tokens for trial in trials]) or 0),
        latency_ms={"p50": round(percentile(times, 0.5), 1), "p95": round(percentile(times, 0.95), 1)},
        misses=[trial.miss() for trial in [*missed, *(trial for trial in off_topic if trial.ranking)][:_MISSES_SHOWN]],
        shortfalls=[f"{name} is {got:.3f}, below {bar:g}" for name, (got, bar) in bars.items() if bar and got < bar],
        snapshot_sha=sha,
        retrieval_mode=mode,
    )


def _warn_of_unknown(workspace: Workspace, cases: list[Case], at: str | None) -> None:
    """A mistyped or renamed path would otherwise pass for a fault of the ranking."""

    def searched(index: SqliteSnapshot, sources: Sources) -> set[str | None]:
        shown = set(range(len(index.corpus.documents))) - searcher_of(workspace, index, sources).hidden()
        return {name for entry in index.entries(list(shown)) for name in (entry.path, entry.record)}

    if unknown := sorted(
        {name for case in cases for name in case.relevant} - read_snapshot(workspace, searched, at=at)
    ):
        some = one_line(", ".join(unknown), 200)
        workspace.warn("NOT_FOUND", f"{counted(len(unknown), 'relevant name')} cannot be found by any search: {some}")


def read_cases(workspace: Workspace, name: str) -> list[Case]:
    """The cases in a file of JSON Lines, or of one JSON array."""
    data = read_file(workspace.cwd / name, BATCH_BYTES)
    if data is None:
        raise HoldfastError("NOT_FOUND", f"there is no file {one_line(name, 200)}", f"write one: {_FORMAT}")
    text = decode(data)
    if text.lstrip().startswith("["):
        rows = [(f"{name}, item {n}", row) for n, row in enumerate(load_json(data, name, BATCH_BYTES), 1)]
    else:
        lines = ((f"{name}, line {n}", line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
        rows = [(where, load_json(line.encode(), where)) for where, line in lines]
    if not rows:
        raise HoldfastError("INVALID_INPUT", f"{name} has no queries", _FORMAT)
    return [_case(where, row) for where, row in rows]


def _case(where: str, row: object) -> Case:
    if isinstance(row, dict):  # A set may carry other keys, such as a category.
        row = {key: [item] if key == "relevant" and isinstance(item, str) else item for key, item in row.items()}
        row = {key: item for key, item in row.items() if key in Case.defaults}
    try:
        case = parse(Case, row)
    except HoldfastError as error:
        raise HoldfastError(error.code, f"{where}: {error.message}", _FORMAT) from None
    return case.replace(relevant=[path.replace("\\", "/").removeprefix("./") for path in case.relevant])


def _miss_line(miss: Miss) -> str:
    wanted = f"`{one_line(miss.relevant[0])}`" if miss.relevant else "nothing"
    place = f" (rank {miss.rank})" if miss.rank else ""
    got = f"`{one_line(miss.found[0])}`" if miss.found else "nothing"
    return f"- {one_line(miss.query, 100)}: wanted {wanted}{place}, got {got}"


def recall(ranking: Sequence[str], relevant: Sequence[str]) -> float:
    """The share of the relevant documents that are in the ranking."""
    return len(set(ranking) & set(relevant)) / len(set(relevant))


def rank_of(ranking: Sequence[str], relevant: Sequence[str]) -> int | None:
    """The place of the first relevant document, from 1."""
    return next((place for place, name in enumerate(ranking[:DEPTH], 1) if name in relevant), None)


def mean(values: Sequence[float]) -> float | None:
    """The mean, to four places, or `None` of nothing."""
    return round(sum(values) / len(values), 4) if values else None


def percentile(values: Sequence[float], share: float) -> float:
    """The value below which that share of the values lie."""
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]
