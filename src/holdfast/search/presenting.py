"""A ranked chunk as a hit."""

from holdfast.index.contents import Entry, Passage, passage_of
from holdfast.index.corpus import Corpus
from holdfast.index.database import Index
from holdfast.model.hits import Explanation, Hit
from holdfast.model.text import one_line
from holdfast.search.excerpts import excerpt, weight_in
from holdfast.search.ranking import Scored

_MOST_COMPARED = 12


def hit_of(index: Index, corpus: Corpus, scored: Scored, entry: Entry, *, explain: bool = False) -> Hit:
    """The hit, with both its text and its excerpt, cited by path and lines."""
    document = corpus.owners[scored.chunk]
    passage = passage_of(index, corpus.chunks[scored.chunk])
    if entry.record and scored.matched and len(chunks := corpus.chunks_of(document)) > 1:
        others = [passage_of(index, corpus.chunks[chunk]) for chunk in chunks[:_MOST_COMPARED]]
        passage = _most_telling(passage, others, scored)
    span = str(passage.first) if passage.first == passage.last else f"{passage.first}-{passage.last}"
    return Hit(
        path=entry.path,
        section_title=passage.headings[-1] if passage.headings else entry.path.rpartition("/")[2],
        score_final=round(scored.score, 6),
        score_vector=None if scored.cosine is None else round(scored.cosine, 6),
        score_keyword=round(scored.coverage, 6),
        excerpt=excerpt(passage.text, scored.matched),
        text=passage.text,
        lines=[passage.first, passage.last],
        citation=f"{entry.path}:{span}",
        origin_type="record" if entry.record else "document",
        scope=entry.store.partition(":")[0],
        uncommitted=document in corpus.uncommitted,
        id=entry.record,
        kind=entry.kind,
        title=entry.title if entry.record else None,
        status=corpus.retired.get(document),
        explain=_explanation(scored) if explain else None,
    )


def _most_telling(ranked: Passage, others: list[Passage], scored: Scored) -> Passage:
    """A record's title heads all its passages, so the shortest ranks first. Its own words must earn it the place."""
    shared = set(ranked.headings).intersection(*(other.headings for other in others))

    def weight(passage: Passage) -> float:
        own = [heading for heading in passage.headings if heading not in shared]
        return weight_in(one_line(" ".join([*own, passage.text])), scored.matched)

    best = max([ranked, *others], key=weight)
    return best if weight(best) else others[0]


def _explanation(scored: Scored) -> Explanation:
    words = scored.question.words
    return Explanation(
        parts={name: round(value, 6) for name, value in scored.parts.items() if value},
        matched=[word for stem, word in words.items() if stem in scored.matched],
        missing=[word for stem, word in words.items() if stem not in scored.matched],
    )
