"""Ranked chunks as hits."""

import time
from collections.abc import Callable

from holdfast.index.snapshot import Entry, Passage, SnapshotIndex
from holdfast.model.documents import is_dated
from holdfast.model.hits import Explanation, Hit
from holdfast.model.text import one_line
from holdfast.search.excerpts import excerpt, weight_in
from holdfast.search.packages import is_within
from holdfast.search.ranking import Scored
from holdfast.search.weights import GONE, OUTSIDE_PACKAGE

_MOST_COMPARED = 12
_SPEAKS_FOR_ITSELF = 60


def package_first(index: SnapshotIndex, ranked: list[Scored], package: str) -> list[Scored]:
    """The ranking, with the records about one package of a monorepo ahead of all but much better matches."""
    entries = index.entries([index.corpus.owners[scored.chunk] for scored in ranked])
    inside = [entry.store == "project" and is_within(package, entry.places() or [entry.path]) for entry in entries]
    if not any(entry.record and is_inside for entry, is_inside in zip(entries, inside, strict=True)):
        return ranked
    pairs = zip(ranked, inside, strict=True)
    weighed = (each if is_inside else each.scaled(OUTSIDE_PACKAGE, "outside package") for each, is_inside in pairs)
    return sorted(weighed, key=lambda scored: -scored.score)


def best_hits(
    index: SnapshotIndex, ranked: list[Scored], count: int, annotate: Callable[[Hit, Entry], Hit], *, explain: bool
) -> list[Hit]:
    """The top of a ranking. Only these are annotated, because checking a record against its code is slow."""
    hits: list[Hit] = []
    for scored, copies in _distinct(index, ranked, count):
        # A record that is refuted, or whose code is gone, has dropped, so a later chunk may overtake it.
        if len(hits) >= count and (not count or rank_of(hits[count - 1]) <= (False, -round(scored.score, 6))):
            break
        (entry,) = index.entries([index.corpus.owners[scored.chunk]])
        hit = annotate(_hit_of(index, scored, entry), entry)
        if others := [other.path for other in index.entries(copies) if other.path != entry.path]:
            hit = hit.replace(also_in=others)
        final = scored.scaled(GONE, "code gone") if hit.freshness == "gone" else scored
        hits.append(hit.replace(score_final=round(final.score, 6), explain=_explanation(final) if explain else None))
        hits.sort(key=rank_of)
    return hits[:count]


def rank_of(hit: Hit) -> tuple[bool, float]:
    """The order of hits: by score, with the refuted last."""
    return hit.standing == "refuted", -hit.score_final


def _distinct(index: SnapshotIndex, ranked: list[Scored], count: int) -> list[tuple[Scored, list[int]]]:
    """The ranking without repeated passages of documents. The best of each comes with the others that have it."""
    corpus = index.corpus
    found: dict[object, tuple[Scored, list[int]]] = {}
    for scored in ranked:
        document = corpus.owners[scored.chunk]
        key: object = scored.chunk
        if document >= corpus.records and len(found) < 2 * count:
            passage = index.passage(scored.chunk)
            text = one_line(passage.text)
            # A short text, such as "Not supported.", says something else under another heading, or in another file.
            key = text if len(text) >= _SPEAKS_FOR_ITSELF else (text, *(passage.headings or [str(document)]))
        if key not in found:
            found[key] = (scored, [])
        elif document not in found[key][1]:
            found[key][1].append(document)
    return list(found.values())


def _hit_of(index: SnapshotIndex, scored: Scored, entry: Entry) -> Hit:
    """The hit, with both its text and its excerpt, cited by path and lines."""
    corpus = index.corpus
    document = corpus.owners[scored.chunk]
    passage = index.passage(scored.chunk)
    if entry.record and scored.matched and len(chunks := corpus.chunks_of(document)) > 1:
        others = [index.passage(chunk) for chunk in chunks[:_MOST_COMPARED]]
        passage = _best_passage(index, passage, others, scored)
    span = str(passage.first) if passage.first == passage.last else f"{passage.first}-{passage.last}"
    expired = corpus.expiries.get(document, float("inf")) <= time.time()
    mark = corpus.marks.get(document)
    is_titled = entry.record or mark or is_dated(entry.path, entry.kind)
    return Hit(
        path=entry.path,
        section_title=passage.headings[-1] if passage.headings else entry.path.rpartition("/")[2],
        score_final=round(scored.score, 6),
        score_vector=None if scored.cosine is None else round(scored.cosine, 6),
        score_keyword=round(scored.coverage, 6),
        excerpt=excerpt(index, passage.text, scored.matched),
        text=passage.text,
        lines=[passage.first, passage.last],
        citation=f"{entry.path}:{span}",
        origin_type="record" if entry.record else "document",
        scope=entry.store.partition(":")[0],
        uncommitted=document in corpus.uncommitted,
        id=entry.record,
        kind=entry.kind,
        title=entry.title or None if is_titled else None,
        status=corpus.retired.get(document) or ("expired" if expired else mark.status if mark else None),
        successor=mark.successor or None if mark else None,
    )


def _best_passage(index: SnapshotIndex, ranked: Passage, others: list[Passage], scored: Scored) -> Passage:
    """The record's passage with most of the query in its own words. The shared title would favour the shortest."""
    shared = set(ranked.headings).intersection(*(other.headings for other in others))

    def weight(passage: Passage) -> float:
        own = [heading for heading in passage.headings if heading not in shared]
        return weight_in(index, one_line(" ".join([*own, passage.text])), scored.matched)

    best = max([ranked, *others], key=weight)
    return best if weight(best) else others[0]


def _explanation(scored: Scored) -> Explanation:
    words = scored.question.words
    return Explanation(
        parts={name: round(value, 6) for name, value in scored.parts.items() if value},
        matched=[word for stem, word in words.items() if stem in scored.matched],
        missing=[word for stem, word in words.items() if stem not in scored.matched],
    )
