"""Search a workspace, for `query`, `context pack`, `recall`, the proposal gate and the web page."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from holdfast.git.status import differences
from holdfast.index.contents import Added, store_name
from holdfast.index.snapshot import Entry, SnapshotIndex
from holdfast.index.sources import Sources
from holdfast.index.sqlite_snapshot import SqliteSnapshot, temporary_snapshot
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.hits import Filters, Hit, Snapshot
from holdfast.model.records import Record
from holdfast.search.hit_standing import document_behind, record_behind, with_standing
from holdfast.search.packages import current_package
from holdfast.search.prefetch import looking_ahead, selection_of
from holdfast.search.requests import Answer, Search
from holdfast.search.searcher import Searcher
from holdfast.search.snapshots import file_problems, read_snapshot
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.search.hubs import HubSearches


class Found(Answer):
    """An answer and its commit. `gaps` name the files left out, and say why the model or a hub was not used."""

    snapshot: Snapshot
    documents: int
    gaps: list[Notice]

    def notices(self) -> list[Notice]:
        return [*self.gaps, *super().notices()]


def find(
    workspace: Workspace,
    search: Search,
    *,
    at: str | None = None,
    ingest: bool = True,
    unborn: bool = False,
    hubs: bool = False,
) -> Found:
    """Search one commit exactly, or fail. `unborn` searches the worktree of a branch that has no commit yet.

    `hubs` adds the hits of attached hubs, which sends them the search.
    """
    with looking_ahead(workspace):
        asked = _ask_hubs(workspace, search) if hubs and at is None else None
        if search.mode != "keyword" and workspace.caches.embedder.held:
            from holdfast.search.embeddings import embed_early

            embed_early(workspace.caches.embedder.held[1], search.texts)
        work = partial(_search, workspace, search, at, asked)
        return read_snapshot(workspace, work, at=at, ingest=ingest, unborn=unborn)


def _ask_hubs(workspace: Workspace, search: Search) -> "HubSearches | None":
    """Send the search, unless a filter rules hubs out. They have only what is current, and other projects' paths."""
    filters = search.filters
    wants_current = not filters.statuses or {"active", "all"}.intersection(filters.statuses)
    if filters.paths or not wants_current or "attached" not in (filters.scopes or ["attached"]):
        return None
    if not (search.texts and search.top_k and (hubs := workspace.hubs())):
        return None
    from holdfast.search.hubs import HubSearches

    return HubSearches(workspace, hubs, search)


def _search(
    workspace: Workspace,
    search: Search,
    at: str | None,
    hubs: "HubSearches | None",
    index: SqliteSnapshot,
    sources: Sources,
) -> Found:
    vectors, no_model = None, None
    if search.mode != "keyword":
        from holdfast.search.embeddings import vectors_for

        vectors, no_model = vectors_for(workspace, index, wait=search.mode == "hybrid")
    search = search.replace(package=current_package(workspace))
    annotate = partial(_annotated, workspace, sources)
    searcher = searcher_of(workspace, index, sources)
    strictness, known = workspace.settings.search.strictness, _known(workspace, search, index, sources)
    answer = searcher.search(search, annotate, strictness=strictness, similarity=vectors, known=known)
    gaps = [*file_problems(workspace, index.corpus), *([no_model] if no_model else [])]
    if hubs:
        answer, notices = hubs.merged(answer, lambda record: bool(index.versions_of("project", record)))
        gaps += notices
    return Found(
        **answer.values(),
        snapshot=described(workspace, at, sources.commit, dirty=sources.dirty if sources.overlaid else None),
        documents=len(index.corpus.documents),
        gaps=gaps,
    )


def _known(workspace: Workspace, search: Search, index: SnapshotIndex, sources: Sources) -> set[int]:
    """The instruction files that this agent's host has loaded, unless a filter or a commit asks for them."""
    filters, host = search.filters, workspace.actor.name
    if (
        not (host and index.corpus.instructions and sources.overlaid)
        or filters.kinds
        or filters.paths
        or filters.origin
    ):
        return set()
    from holdfast.search.host_instructions import loaded_by

    return loaded_by(host, workspace.repository.root, index.corpus)


def searcher_of(workspace: Workspace, index: SqliteSnapshot, sources: Sources) -> Searcher:
    """A searcher for this actor. What is human-only now is hidden in older commits too."""
    if sources.overlaid or not workspace.actor.is_agent:
        return Searcher(index, is_agent=workspace.actor.is_agent)
    from holdfast.search.older_commits import human_only_now

    return Searcher(index, is_agent=True, private=human_only_now(workspace, index, sources))


def described(workspace: Workspace, at: str | None, commit: str | None, *, dirty: bool | None = None) -> Snapshot:
    """How a result describes the commit that answered. Without a commit, the snapshot is unavailable."""
    repository = workspace.found_repository
    branch = repository.branch() if repository else None
    return Snapshot(
        requested_ref=at or "HEAD",
        resolved_sha=commit,
        selection="head-exact" if at is None else "explicit-exact",
        status="ready" if commit else "unavailable",
        branch=branch,
        detached=repository is not None and branch is None,
        worktree_dirty=_is_dirty(workspace) if dirty is None else dirty,
    )


def _annotated(workspace: Workspace, sources: Sources, hit: Hit, entry: Entry) -> Hit:
    """A citation gets the commit when the text is in one, and the store's folder when that is outside the project."""
    if entry.store != "project":
        if base := {store_name(store): store.base for store in workspace.stores()}.get(entry.store):
            hit = hit.replace(citation=f"{base.as_posix()}/{hit.citation}")
    elif sources.commit and not hit.uncommitted:
        hit = hit.replace(citation=f"{hit.citation}@{sources.commit[:7]}")
    at = None if sources.overlaid else sources.commit
    if not entry.record:
        declared = document_behind(workspace, entry, at)
        return with_standing(workspace, hit, declared, at) if declared else hit
    return with_standing(workspace, hit, record_behind(workspace, entry, at), at)


def _is_dirty(workspace: Workspace) -> bool:
    try:
        return bool(differences(workspace.repository, selection_of(workspace).suffixes).changed)
    except (HoldfastError, OSError):
        return False


def find_among(
    workspace: Workspace, records: Iterable[Record], search: Search, beside: Sequence[Hit] = ()
) -> list[Hit]:
    """The best of some records, by keywords. The caller has chosen them for this actor, so none is hidden.

    A score is relative to the best match of its own search. `beside` are the index's hits for the same search: the
    records are ranked again together with those passages, which puts their scores on that search's scale.
    """
    records = list(records)
    hits = _ranked(workspace, records, search)
    if not hits or not beside:
        return hits
    found = {hit.path for hit in hits}
    rivals = [_as_record(hit, f"rival{place}") for place, hit in enumerate(beside)]
    pool = [*(record for record in records if record.path in found), *rivals]
    together = _ranked(workspace, pool, search.replace(top_k=len(pool), abstain=False))
    best_rival = max((hit.score_final for hit in together if hit.path not in found), default=0)
    if not best_rival:  # They were found by meaning alone.
        return hits
    scale = max(hit.score_final for hit in beside) / best_rival
    return [_scaled(hit, scale) for hit in together if hit.path in found]


def _as_record(hit: Hit, name: str) -> Record:
    return Record(name, "fact", hit.title or hit.section_title, hit.text or "", path=f"{name}/{hit.path}")


def _scaled(hit: Hit, scale: float) -> Hit:
    scale = min(scale, 1 / (hit.score_final or 1))
    why = hit.explain and hit.explain.replace(parts={name: part * scale for name, part in hit.explain.parts.items()})
    return hit.replace(score_final=round(hit.score_final * scale, 6), explain=why)


def _ranked(workspace: Workspace, records: list[Record], search: Search) -> list[Hit]:
    if not (by_path := {record.path: record for record in records}):
        return []
    from holdfast.formats.record_file import render_record
    from holdfast.index.documents import from_record

    def annotate(hit: Hit, entry: Entry) -> Hit:
        return with_standing(workspace, hit.replace(origin_type="artifact"), by_path[entry.path])

    files = [
        Added(path.encode("utf-8", "replace"), "local", path, from_record(render_record(record), path, "local"))
        for path, record in by_path.items()
    ]
    search, strictness = search.replace(filters=Filters(statuses=["all"])), workspace.settings.search.strictness
    with temporary_snapshot(files, workspace.caches) as index:
        return Searcher(index, is_agent=False).search(search, annotate, strictness=strictness).hits
