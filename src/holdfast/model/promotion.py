"""Promotion candidates: what a wrap offers as stable enough to keep, in the form that RAGit's users write."""

from __future__ import annotations

from typing import Annotated, Any

from holdfast.model.records import Access, Kind, RecordDraft, Source, Triggers, adapt_record_fields
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import folded

_KEYS_OF_KIND = {
    "decision": ("context", "decision", "consequences", "alternatives"),
    "glossary": ("term", "definition"),
    "plan": ("milestones", "workBreakdown"),
}


class PromotionCandidate(Shape):
    """Something learnt in a session that is worth a record. Keys that belong to another kind are dropped."""

    kind: Annotated[Kind, Doc("What sort of record it becomes.")]
    title: Annotated[str, Doc("The claim, in one line.")]
    summary: Annotated[str, Doc("Markdown that makes sense on its own.")]
    id: Annotated[str | None, Doc("The caller's own name for it. The record gets a random id.")] = None
    tags: Annotated[list[str], Doc("Labels to filter by.")] = []
    context: Annotated[str | None, Doc("For a decision: what called for it.")] = None
    decision: Annotated[str | None, Doc("For a decision: what was decided.")] = None
    consequences: Annotated[list[str], Doc("For a decision: what follows from it.")] = []
    alternatives: Annotated[list[str], Doc("For a decision: what else was considered.")] = []
    term: Annotated[str | None, Doc("For a glossary entry: the term, if it is not the title.")] = None
    definition: Annotated[str | None, Doc("For a glossary entry: what the term means.")] = None
    aliases: Annotated[list[str], Doc("Other names to find it by.")] = []
    milestones: Annotated[list[str], Doc("For a plan: its milestones.")] = []
    work_breakdown: Annotated[list[str], Doc("For a plan: its tasks.")] = []
    sources: Annotated[list[Source], Doc("Where the claim comes from; by default the session and commit.")] = []
    anchors: Annotated[list[str], Doc("Code that it governs: a folder, glob, file, FILE::SYMBOL or FILE:40-52.")] = []
    supersedes: Annotated[list[str], Doc("The ids of records that it replaces.")] = []
    expires: Annotated[str | None, Doc("The date or time from which it is no longer retrieved.")] = None
    access: Annotated[Access | None, Doc("`human` keeps it from every agent.")] = None
    proof: Annotated[str | None, Doc("A few lines of `sh` that exit 0 while the claim holds.")] = None
    applies: Annotated[list[str] | None, Doc("Paths or globs where it is relevant. They never make it stale.")] = None
    triggers: Annotated[Triggers | None, Doc("The commands and errors that bring it to an agent.")] = None
    guard: Annotated[bool | None, Doc("Refuse a triggering command once, with the record as the reason.")] = None

    @classmethod
    def adapt(cls, value: object) -> object:
        fields = adapt_record_fields(value)
        if isinstance(fields, dict) and "summary" not in fields and "body" in fields:
            fields["summary"] = fields.pop("body")
        return fields

    def to_json(self) -> dict[str, Any]:
        foreign = {key for kind, keys in _KEYS_OF_KIND.items() if kind != self.kind for key in keys}
        return {key: value for key, value in super().to_json().items() if key not in foreign}

    def draft(self, *, session_id: str | None, commit: str | None) -> RecordDraft:
        """The record that this becomes."""
        is_alias = self.kind == "glossary" and self.term and folded(self.term) != folded(self.title)
        return RecordDraft(
            kind=self.kind,
            title=self.title,
            body=self._body(),
            sources=self.sources or session_sources(session_id, commit),
            tags=self.tags,
            aliases=[self.term, *self.aliases] if self.term and is_alias else self.aliases,
            anchors=self.anchors,
            supersedes=self.supersedes,
            expires=self.expires,
            access=self.access,
            proof=self.proof,
            applies=self.applies,
            triggers=self.triggers,
            guard=self.guard,
        )

    def _body(self) -> str:
        sections: dict[Kind, dict[str, str | list[str] | None]] = {
            "decision": {
                "Context": self.context,
                "Decision": self.decision,
                "Consequences": self.consequences,
                "Alternatives considered": self.alternatives,
            },
            "glossary": {"Definition": self.definition},
            "plan": {"Milestones": self.milestones, "Work breakdown": self.work_breakdown},
        }
        return sectioned(self.summary, sections.get(self.kind, {}))


def session_sources(session_id: str | None, commit: str | None) -> list[Source]:
    """The sources of something that was learnt in a session, at a commit."""
    sources = [Source("conversation", f"session {session_id}")] if session_id else []
    return [*sources, Source("commit", commit)] if commit else sources


def sectioned(opening: str, sections: dict[str, str | list[str] | None]) -> str:
    """A record's body: the opening, then each section that has something to add to it."""
    parts = [opening] if opening else []
    for heading, content in sections.items():
        if isinstance(content, list):
            content = "\n".join("- " + item.replace("\n", "\n  ") for item in content)
        if content and content != opening:
            parts.append(f"## {heading}\n\n{content}")
    return "\n\n".join(parts)
