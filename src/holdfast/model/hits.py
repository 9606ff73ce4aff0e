"""What a search gives back, and how it reads."""

from __future__ import annotations

from typing import Annotated, Literal

from holdfast.model.shape import Doc, Shape
from holdfast.model.standing import WORDS, EvidenceField, StandingField, standing_remarks
from holdfast.model.text import one_line
from holdfast.model.tokens import estimate

View = Literal["minimal", "default", "full"]
Mode = Literal["auto", "hybrid", "keyword"]
RetrievalMode = Literal["hybrid", "keyword"]

EXCERPT_CHARACTERS = {"minimal": 120, "default": 200}
_SHORT_RECORD = 800


class Filters(Shape):
    """What a hit must be. Values within a list are alternatives, except that every tag is required."""

    kinds: list[str] = []
    tags: list[str] = []
    paths: list[str] = []
    scopes: list[str] = []
    statuses: list[str] = []
    origin: Literal["record", "document"] | None = None


class Snapshot(Shape):
    """Which commit answered."""

    requested_ref: str
    resolved_sha: str | None
    selection: Literal["head-exact", "explicit-exact"]
    status: Literal["ready", "unavailable"]
    branch: str | None
    detached: bool
    worktree_dirty: bool


class Explanation(Shape):
    """Why a hit ranked where it did."""

    parts: Annotated[dict[str, float], Doc("What each signal adds to scoreFinal.")]
    matched: Annotated[list[str], Doc("The query's words that the passage or its document's name has.")]
    missing: Annotated[list[str], Doc("The query's words that they lack.")]


class Hit(Shape):
    """One passage, and where to check it."""

    _is_masked = True
    path: str
    section_title: str
    score_final: Annotated[float, Doc("The ranking score, from 0 to 1.")]
    score_vector: Annotated[float | None, Doc("The cosine between the query and the passage.")] = None
    score_keyword: Annotated[float | None, Doc("The share of the query's weight that the passage covers.")] = None
    excerpt: str | None = None
    text: str | None = None
    lines: Annotated[list[int], Doc("The passage's first and last line.")] = []
    citation: str = ""
    origin_type: Literal["document", "record", "artifact"] = "document"
    scope: str = "project"
    uncommitted: bool = False
    id: str | None = None
    kind: str | None = None
    title: str | None = None
    status: Annotated[str | None, Doc("Given only when a record is not active, or a document is not current.")] = None
    freshness: str | None = None
    notice: Annotated[str | None, Doc("What became of the code that the record is anchored to.")] = None
    explain: Explanation | None = None
    standing: StandingField = None
    evidence: EvidenceField = None
    package: Annotated[str | None, Doc("In a monorepo: the folder of the package that the record is about.")] = None
    successor: Annotated[str | None, Doc("What replaced the document: a path, or its own words for it.")] = None
    also_in: Annotated[list[str] | None, Doc("Other documents that have the same passage.")] = None
    repository: Annotated[str | None, Doc("For a hit from a hub: the repository that it is in and about.")] = None
    commit: Annotated[str | None, Doc("For a hit from a hub: the commit that has its text.")] = None

    def viewed(self, view: View) -> Hit:
        """The hit with no more detail than the view has."""
        if view == "full":
            return self.replace(excerpt=None)
        room, whole = EXCERPT_CHARACTERS[view], " ".join((self.text or "").split())
        excerpt = one_line(whole if 0 < len(whole) <= room else self.excerpt or whole, room)
        if view == "default":
            return self.replace(text=None, excerpt=excerpt)
        return self.replace(text=None, excerpt=excerpt, score_vector=None, score_keyword=None)

    def markdown(self) -> str:
        """The hit as one list item. Its text is indented, so it cannot pose as a part of the page around it."""
        labels = ", ".join(self._labels())
        heading = one_line(self.title or self.section_title, 160)
        lines = [f"- **{heading}** `{one_line(self.citation)}`" + (f" ({labels})" if labels else "")]
        lines += map(one_line, standing_remarks(self.standing, self.evidence, self.freshness, self.notice))
        passage = self.excerpt if self.text is None else self.text
        if passage and passage != heading:
            lines += passage.splitlines()
        if self.explain:
            lines.append(self._reasons(self.explain))
        return "\n  ".join(lines)

    def _labels(self) -> list[str]:
        name = None if self.origin_type == "document" else one_line(f"{self.kind or 'record'} {self.id or ''}", 80)
        labels = [
            name,
            None if self.scope == "project" else self.scope,
            self.repository and f"repository `{one_line(self.repository, 100)}`",
            self.package and f"in `{one_line(self.package, 80)}`",
            self._status_label(),
            "uncommitted" if self.uncommitted and self.scope == "project" else None,
            "code changed" if self.freshness == "changed" and self.standing == "doubted" else None,
            self.standing and WORDS[self.standing],
            f"also in {one_line(', '.join(self.also_in), 100)}" if self.also_in else None,
        ]
        return [label for label in labels if label]

    def _status_label(self) -> str | None:
        if not self.status or not self.successor:
            return self.status
        return f"{self.status}{' by' if 'superseded' in self.status else ', see'} {one_line(self.successor, 160)}"

    def _reasons(self, why: Explanation) -> str:
        parts = " + ".join(f"{name} {value:.3f}" for name, value in why.parts.items())
        matched, missing = ", ".join(why.matched) or "none", ", ".join(why.missing) or "none"
        return f"_score {self.score_final:.3f} = {parts}; matched: {matched}; missing: {missing}_"


def with_whole_records(shown: list[Hit], found: list[Hit], room: int) -> list[Hit]:
    """The hits, with each short record's whole text as its excerpt while there are tokens to spare, the best first.

    `found` are the same hits before a view cut them.
    """
    texts = {hit.citation: one_line(hit.text or "") for hit in found if hit.origin_type != "document"}
    widened = []
    for hit in shown:
        text = texts.get(hit.citation, "")
        if hit.excerpt and 0 < len(text) <= _SHORT_RECORD:
            whole = hit.replace(excerpt=text)
            if (cost := estimate(whole.markdown()) - estimate(hit.markdown())) < room:
                hit, room = whole, room - max(cost, 0) - 1
        widened.append(hit)
    return widened


def hits_markdown(hits: list[Hit]) -> str:
    """The hits as a Markdown list."""
    return "\n".join(hit.markdown() for hit in hits)
