"""Search a hub, with the same `Searcher` as a local search."""

from functools import partial
from typing import TYPE_CHECKING

from holdfast.hub.candidates import Within
from holdfast.hub.model import mismatch
from holdfast.hub.requests import HubSearch
from holdfast.hub.results import HubQueryResult, State
from holdfast.hub.scope import Scope, Served
from holdfast.hub.snapshot import HubSnapshot
from holdfast.index.snapshot import Entry
from holdfast.index.stemming import Stemmer
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.hits import Filters, Hit, Snapshot
from holdfast.model.secrets import mask_secrets
from holdfast.search.filters import passing
from holdfast.search.options import shown_query
from holdfast.search.requests import Search
from holdfast.search.searcher import Searcher

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder


def search_hub(
    scope: Scope, request: HubSearch, stemmer: Stemmer, model: "Embedder | None"
) -> tuple[HubQueryResult, list[Notice]]:
    """The hits, and the warnings that go with them. Every reader of a hub counts as an agent."""
    served = [each for each in scope.some(request.repositories) if each.place not in request.without]
    notices = []
    if request.mode == "keyword" or (request.mode == "auto" and model is None):
        model = None
    elif obstacle := _obstacle(scope, served, model):
        if request.mode == "hybrid":
            raise obstacle
        model, notices = None, [Notice(obstacle.code, f"search is by keywords only, because {obstacle.message}")]
    within = _within(scope, served, Filters(request.kinds, request.tags, request.paths))
    text, is_filtered_out = mask_secrets(request.query), within.documents == []
    index = HubSnapshot(scope.database, served, within, text, request.top_k, stemmer, model)
    search = Search([text], request.top_k, abstain=request.abstain, explain=request.explain)
    answer = Searcher(index, is_agent=True).search(
        search, partial(_annotated, index), similarity=index if model else None
    )
    notices += answer.replace(
        filtered_out=is_filtered_out, abstained=answer.abstained and not is_filtered_out
    ).notices()
    answering = {hit.repository for hit in answer.hits}
    notices += (notice for each in served if each.name in answering for notice in each.notices())
    notices += [] if answer.hits else scope.gaps(request.repositories)
    commit = served[0].commit if len(served) == 1 else None
    snapshot = Snapshot("HEAD", commit, "head-exact", "ready", branch=None, detached=False, worktree_dirty=False)
    hits = [hit.viewed(request.view or "minimal") for hit in answer.hits]
    return HubQueryResult(shown_query(text), commit, snapshot, answer.retrieval_mode, hits, len(served)), notices


def _obstacle(scope: Scope, served: list[Served], model: "Embedder | None") -> HoldfastError | None:
    """Why these repositories cannot be searched by meaning. A missing vector must not bury a document."""
    if bare := [each.name for each in served if not each.embedded]:
        message = f"{bare[0]}{f' and {len(bare) - 1:,} more were' if bare[1:] else ' was'} indexed without vectors"
        return HoldfastError("MODEL_UNAVAILABLE", message, "`holdfast hub index --mode hybrid` adds them.")
    if model is None:
        return HoldfastError("MODEL_UNAVAILABLE", "the hub has no model loaded", "search with the mode keyword.")
    return mismatch(scope.database, model)


def _within(scope: Scope, served: list[Served], filters: Filters) -> Within:
    repositories = [each.id for each in served]
    if filters == Filters():
        return Within(repositories, None, sum(each.totals.chunks for each in served))
    rows = scope.database.execute(
        "SELECT id, chunks, path, kind, tags FROM documents WHERE repository = ANY(%s)", [repositories]
    )
    passes = passing(filters)
    sizes = {row[0]: row[1] for row in rows if passes("project", *row[2:])}
    return Within(repositories, list(sizes), sum(sizes.values()))


def _annotated(index: HubSnapshot, hit: Hit, entry: Entry) -> Hit:
    document = index.documents[entry.id]
    repository, state = index.repositories[document.repository], State.from_json(document.state)
    return hit.replace(
        path=document.path,
        section_title=hit.section_title.removeprefix(f"{repository.name}:"),
        citation=f"{hit.citation}@{repository.commit[:7]}",
        repository=repository.name,
        commit=repository.commit,
        **{name: getattr(state, name) for name in ("freshness", "notice", "standing", "evidence", "package")},
    )
