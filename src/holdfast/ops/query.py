"""Search the documents and records of a commit, with what is uncommitted laid over it."""

from typing import Annotated, Literal

from holdfast.model.commits import PastCommit, history_markdown
from holdfast.model.hits import Filters, Hit, RetrievalMode, Snapshot, hits_markdown
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Between, Doc
from holdfast.model.text import one_line
from holdfast.ops.operation import Effect, operation
from holdfast.records.usage import note_served
from holdfast.search.options import Abstain, At, MayIngest, ModeChoice, ViewChoice, shown_query, view_for
from holdfast.search.prefetch import looking_ahead
from holdfast.workspace import Workspace

Status = Literal["active", "superseded", "archived", "expired", "all"]


class Query(Request):
    query: Annotated[str, Positional("TEXT"), Doc("Words, an identifier or a question. Nothing in it is syntax.")]
    top_k: Annotated[int, Between(1, 1000), Doc("The most hits to return.")] = 5
    at: At = None
    mode: ModeChoice = "auto"
    view: ViewChoice = None
    kinds: Annotated[list[str], Doc("Only these kinds of record or types of document, such as decision or spec.")] = []
    tags: Annotated[list[str], Doc("Only what has all these tags.")] = []
    paths: Annotated[list[str], Doc("Only these files, folders or globs.")] = []
    scopes: Annotated[list[Literal["project", "global", "local", "attached"]], Doc("Only these stores.")] = []
    statuses: Annotated[list[Status], Doc("Records with these statuses, and not just active ones.")] = []
    abstain: Abstain = True
    ingest: MayIngest = True
    explain: Annotated[bool, Doc("Say why each hit ranks where it does.")] = False

    @classmethod
    def adapt(cls, value: object) -> object:
        """RAGit calls the query `question`, and the flags are singular."""
        if not isinstance(value, dict):
            return value
        spelled = {_SPELLINGS.get(str(key), str(key)): item for key, item in value.items()}
        return {key: _listed(key, item) for key, item in spelled.items()}


_LISTS = {"kind": "kinds", "tag": "tags", "path": "paths", "scope": "scopes", "status": "statuses"}
_SPELLINGS = {"question": "query", "text": "query", **_LISTS}


def _listed(key: str, value: object) -> object:
    return [value] if key in _LISTS.values() and isinstance(value, str) and value[:1] not in ("", "[") else value


class QueryResult(Result):
    query: str
    snapshot_sha: str | None
    snapshot: Snapshot
    retrieval_mode: RetrievalMode
    hits: list[Hit]
    commits: Annotated[list[PastCommit], Doc("Past commits that match closely. A filter leaves them out.")] = []

    def text(self) -> str:
        source = f"{self.retrieval_mode} search" + (f" at {self.snapshot_sha[:7]}" if self.snapshot_sha else "")
        parts = [hits_markdown(self.hits) or "No hits.", history_markdown(self.commits, [])]
        return "\n\n".join(filter(None, [f"# {one_line(self.query, 120)}", *parts, f"_{source}_"]))


@operation(effect=Effect.READ, example='holdfast query "token refresh" --kind decision')
def query(workspace: Workspace, request: Query) -> QueryResult:
    with looking_ahead(workspace):
        from holdfast.history.searching import precedents
        from holdfast.search.finding import find
        from holdfast.search.requests import Search

        filters = Filters(request.kinds, request.tags, request.paths, list(request.scopes), list(request.statuses))
        search = Search([request.query], request.top_k, request.mode, request.abstain, filters, request.explain)
        found = find(workspace, search, at=request.at, ingest=request.ingest, hubs=True)
    snapshot = found.snapshot
    at = snapshot.resolved_sha if filters == Filters() else None
    past = precedents(workspace, request.query, at, abstain=request.abstain, ingest=request.ingest, files=False)
    workspace.warn_of(found.replace(abstained=found.abstained and not past.commits).notices())
    note_served(workspace, via="query", ids=[hit.id for hit in found.hits], query=request.query, found=bool(found.hits))
    hits = [hit.viewed(view_for(workspace, request.view)) for hit in found.hits]
    return QueryResult(
        shown_query(request.query), snapshot.resolved_sha, snapshot, found.retrieval_mode, hits, past.commits
    )
