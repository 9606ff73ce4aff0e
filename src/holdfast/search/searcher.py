"""The one search, behind `query`, `context pack`, `recall`, the proposal gate and the web page."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from holdfast.git.status import differences
from holdfast.index.contents import Entry, entries, store_name, versions_of
from holdfast.index.corpus import Corpus
from holdfast.index.database import Index
from holdfast.index.survey import Survey
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Filters, Hit, Mode, RetrievalMode, Snapshot
from holdfast.model.limits import QUERY_BYTES, size_text
from holdfast.model.secrets import mask_secrets
from holdfast.search.filters import ruled_out
from holdfast.search.prefetch import looking_ahead, selection_of
from holdfast.search.presenting import hit_of
from holdfast.search.ranking import Ranker, Scored
from holdfast.search.snapshots import corpus_of, read_snapshot, snapshot_of, warn_of_problems
from holdfast.search.weights import Weights
from holdfast.workspace import Workspace

_NO_FILTERS = Filters()
_USUAL_WEIGHTS = Weights()


class Found(NamedTuple):
    """A search's answer. `matched` counts the relevant hits before the cut to `top_k`."""

    hits: list[Hit]
    snapshot: Snapshot
    snapshot_sha: str | None
    retrieval_mode: RetrievalMode
    matched: int


def find(
    workspace: Workspace,
    texts: str | Sequence[str],
    *,
    top_k: int = 5,
    at: str | None = None,
    mode: Mode = "auto",
    abstain: bool = True,
    ingest: bool = True,
    filters: Filters = _NO_FILTERS,
    explain: bool = False,
    quiet: bool = False,
    unborn: bool = False,
    weights: Weights = _USUAL_WEIGHTS,
) -> Found:
    """Search one commit exactly, or fail. With several texts, a hit for any of them counts, and the first leads.

    `quiet` adds no warnings. `unborn` searches the worktree of a branch that has no commit yet.
    """
    asked = [mask_secrets(text) for text in dict.fromkeys([texts] if isinstance(texts, str) else texts)]

    def search(index: Index, survey: Survey) -> Found:
        corpus = corpus_of(workspace, index, survey, ingest=ingest)
        warn_of_problems(workspace, corpus)
        vectors = None
        if mode != "keyword":
            from holdfast.search.embeddings import vectors_for

            vectors = vectors_for(workspace, index, corpus, mode)
        hidden = hidden_from(workspace, index, corpus, survey, filters.statuses)
        filtered = hidden | ruled_out(index, corpus, filters)
        if len(hidden) < len(filtered) == len(corpus.documents):
            workspace.warn("FILTERED_OUT", "no document or record passes the filters; check their spelling")
        ranker = Ranker(index, corpus, filtered, vectors, weights)
        ranked, matched = ranker.rank(asked, top_k, bar=workspace.settings.search.strictness if abstain else 0)
        hits = _Presenter(workspace, index, corpus, survey, explain).best(ranked, top_k)
        dirty = survey.dirty if survey.overlaid else _is_dirty(workspace)
        snapshot = snapshot_of(workspace, at, survey.commit, dirty=dirty)
        return Found(hits, snapshot, survey.commit, "hybrid" if vectors else "keyword", matched)

    earlier = len(workspace.warnings)
    with looking_ahead(workspace):
        if mode != "keyword" and "embedder" in workspace.warm:
            from holdfast.search.embeddings import think_ahead

            think_ahead(workspace, asked)
        found = read_snapshot(workspace, search, at=at, ingest=ingest, unborn=unborn)
    if any(len(text.encode("utf-8", "replace")) > QUERY_BYTES for text in asked):
        workspace.warn(
            "QUERY_SHORTENED", f"the query is past {size_text(QUERY_BYTES)}; its most telling words were used"
        )
    if abstain and not found.hits and not any(each.code == "FILTERED_OUT" for each in workspace.warnings):
        workspace.warn("ABSTAINED", "nothing is relevant enough; --no-abstain returns the nearest anyway")
    if quiet:
        del workspace.warnings[earlier:]
    return found


def unavailable_snapshot(workspace: Workspace) -> Snapshot:
    """The `snapshot` of an answer that had to do without one."""
    return snapshot_of(workspace, None, None, dirty=_is_dirty(workspace))


def hidden_from(
    workspace: Workspace, index: Index, corpus: Corpus, survey: Survey, statuses: Sequence[str] = ()
) -> set[int]:
    """The places of what this reader does not get. What is for people only by now is so in older commits too."""
    hidden = corpus.withheld(is_agent=workspace.actor.is_agent, now=time.time(), statuses=statuses)
    if survey.overlaid or not workspace.actor.is_agent:
        return hidden
    from holdfast.records.catalog import StoredRecords

    versions = (one for card in StoredRecords(workspace).hidden() for one in versions_of(index, "project", card.id))
    return hidden | {place for place in map(corpus.place_of, versions) if place is not None}


def _is_dirty(workspace: Workspace) -> bool:
    try:
        return bool(differences(workspace.repository, selection_of(workspace).suffixes).changed)
    except (HoldfastError, OSError):
        return False


class _Presenter:
    """Turns the top of a ranking into hits. Only those records are checked against their code."""

    def __init__(self, workspace: Workspace, index: Index, corpus: Corpus, survey: Survey, explain: bool) -> None:
        self._workspace, self._index, self._corpus, self._survey = workspace, index, corpus, survey
        self._explain = explain

    def best(self, ranked: list[Scored], count: int) -> list[Hit]:
        hits: list[Hit] = []
        for scored in ranked:
            # A record whose code is gone has dropped, so a later chunk may overtake it.
            if len(hits) >= count and (not count or hits[count - 1].score_final >= round(scored.score, 6)):
                break
            hits.append(self._hit(scored))
            hits.sort(key=lambda hit: -hit.score_final)
        return hits[:count]

    def _hit(self, scored: Scored) -> Hit:
        place = self._corpus.owners[scored.chunk]
        (entry,) = entries(self._index, [self._corpus.documents[place]]).values()
        state, notice = self._freshness(entry)
        hit = hit_of(self._index, self._corpus, scored.with_freshness(state), entry, explain=self._explain)
        status = hit.status or ("expired" if self._corpus.expiries.get(place, float("inf")) <= time.time() else None)
        return hit.replace(citation=self._citation(hit, entry), status=status, freshness=state, notice=notice)

    def _citation(self, hit: Hit, entry: Entry) -> str:
        """With the commit when the text is in one, and with the store's folder when that is outside the project."""
        if entry.store != "project":
            bases = {store_name(store): store.base for store in self._workspace.stores()}
            return f"{bases[entry.store].as_posix()}/{hit.citation}" if entry.store in bases else hit.citation
        return (
            hit.citation if hit.uncommitted or not self._survey.commit else f"{hit.citation}@{self._survey.commit[:7]}"
        )

    def _freshness(self, entry: Entry) -> tuple[str | None, str | None]:
        if not entry.record or not entry.anchors:
            return "unanchored" if entry.record else None, None
        from holdfast.anchors.current import freshness
        from holdfast.model.records import Anchor, Record

        scope = entry.store.partition(":")[0]
        anchors = [Anchor(**anchor) for anchor in json.loads(entry.anchors)]
        record = Record(entry.record, "fact", entry.title, "", scope=scope, path=entry.path, anchors=anchors)
        found = freshness(
            self._workspace, record, scope=scope, at=None if self._survey.overlaid else self._survey.commit
        )
        return found.state, found.notice
