"""Measure search on this repository, with queries whose answers you know.

The file has one JSON object a line: {"query": "...", "relevant": ["docs/a.md"]}. `relevant` lists paths or record
ids. When it is empty, the query is off topic, and the right answer is none.

--history needs no file. It measures `likelyFiles`: the subject of each recent commit is a goal, asked at its parent,
and the source files that it edited are the answer.
"""

from typing import Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Flag, Request
from holdfast.model.shape import Between, Doc
from holdfast.ops.operation import Effect, operation
from holdfast.search.evaluation import EvalResult, evaluate, read_cases
from holdfast.search.history_evaluation import evaluate_history
from holdfast.search.options import At, ModeChoice
from holdfast.workspace import Workspace


class Eval(Request):
    queries: Annotated[str | None, Doc("The file of queries, as JSON Lines or one JSON array.")] = None
    top_k: Annotated[int, Between(1, 100), Flag("top-k", "k"), Doc("The k of recall@k.")] = 5
    at: At = None
    mode: ModeChoice = "auto"
    min_recall: Annotated[float | None, Between(0, 1), Doc("Fail when recall@k is below this.")] = None
    min_mrr: Annotated[float | None, Between(0, 1), Doc("Fail when MRR@10 is below this.")] = None
    history: Annotated[bool, Doc("Measure `likelyFiles` on the latest commits instead.")] = False


@operation(effect=Effect.READ, example="holdfast eval --queries queries.jsonl --min-recall 0.8")
def eval_(workspace: Workspace, request: Eval) -> EvalResult:
    bars = (request.min_recall, request.min_mrr)
    if request.history == (request.queries is not None):
        message = "--queries and --history exclude each other" if request.history else "--queries is missing"
        raise HoldfastError("INVALID_INPUT", message, "give either a file of queries, or --history.")
    if request.queries is None:
        return evaluate_history(workspace, request.top_k, request.at, *bars)
    return evaluate(workspace, read_cases(workspace, request.queries), request.top_k, request.at, request.mode, *bars)
