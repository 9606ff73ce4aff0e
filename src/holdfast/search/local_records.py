"""Rank local records, which are in no snapshot, with no model and no index on disk."""

from collections.abc import Iterable, Sequence
from contextlib import closing

from holdfast.index import contents
from holdfast.index.corpus import assemble
from holdfast.index.database import in_memory
from holdfast.model.hits import Hit
from holdfast.model.records import Record
from holdfast.search.presenting import hit_of
from holdfast.search.ranking import Ranker
from holdfast.search.weights import Weights
from holdfast.workspace import Workspace


def rank_artifacts(
    workspace: Workspace,
    records: Iterable[tuple[str, Record]],
    texts: str | Sequence[str],
    *,
    top_k: int = 5,
    abstain: bool = True,
    explain: bool = False,
) -> list[Hit]:
    """The best of some records, each given with its path. It is the usual keyword search, on an index in memory."""
    by_path = dict(records)
    if not by_path:
        return []
    from holdfast.formats.record_file import render_record
    from holdfast.index.documents import from_record

    files = [
        contents.Added(
            path.encode("utf-8", "replace"), "local", path, from_record(render_record(record), path, "local")
        )
        for path, record in by_path.items()
    ]
    with closing(in_memory()) as index:
        contents.add(index, files)
        corpus = assemble(index, {file.key: True for file in files}, [])
        ranker = Ranker(index, corpus, set(), None, Weights())
        bar = workspace.settings.search.strictness if abstain else 0
        ranked, _ = ranker.rank([texts] if isinstance(texts, str) else list(texts), top_k, bar=bar)
        stored = contents.entries(index, corpus.documents)
        hits = []
        for scored in ranked[:top_k]:
            entry = stored[corpus.documents[corpus.owners[scored.chunk]]]
            state, notice = _freshness(workspace, by_path[entry.path])
            hit = hit_of(index, corpus, scored.with_freshness(state), entry, explain=explain)
            hits.append(hit.replace(origin_type="artifact", freshness=state, notice=notice))
    return sorted(hits, key=lambda hit: -hit.score_final)


def _freshness(workspace: Workspace, record: Record) -> tuple[str, str | None]:
    if not record.anchors:
        return "unanchored", None
    from holdfast.anchors.current import freshness

    found = freshness(workspace, record, scope="local")
    return found.state, found.notice
