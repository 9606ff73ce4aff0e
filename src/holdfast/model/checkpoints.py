"""Checkpoints: where a piece of work stands, with no story of how it got there."""

import re

from holdfast.model.promotion import sectioned
from holdfast.model.shape import Shape

# The first heading of each part is the one that Holdfast writes. People use the others.
_HEADINGS = {
    "complete": ("Complete", "Completed", "Done", "What is complete"),
    "unresolved": ("Unresolved", "Open", "Open loops", "Open questions", "Remaining", "What is unresolved"),
    "constraints": ("Constraints",),
    "decisions": ("Settled decisions", "Decisions", "Settled"),
    "next_actions": ("Next action", "Next actions", "Next", "Next step", "Next steps"),
}
_PART_OF = {heading.lower(): part for part, headings in _HEADINGS.items() for heading in headings}
_HEADING = re.compile(r"#{1,6} ++(.*+)|\*{0,2}([A-Za-z ]{4,20})\*{0,2}:\*{0,2}(.*+)")
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)]) ++(.*+)")


class Checkpoint(Shape):
    """The parts of a checkpoint's body."""

    summary: str
    complete: list[str] = []
    unresolved: list[str] = []
    constraints: list[str] = []
    decisions: list[str] = []
    next_actions: list[str] = []

    def body(self) -> str:
        """The checkpoint as Markdown."""
        return sectioned(self.summary, {headings[0]: getattr(self, part) for part, headings in _HEADINGS.items()})


def read_checkpoint(body: str) -> Checkpoint:
    """The parts of a body that Holdfast or a person wrote. Whatever is under no known heading is the summary."""
    summary: list[str] = []
    parts: dict[str, list[str]] = {part: [] for part in _HEADINGS}
    items: list[str] | None = None
    continues = False
    for line in body.split("\n"):
        heading = _HEADING.fullmatch(line)
        if heading and (part := _PART_OF.get((heading[1] or heading[2] or "").strip(" :").lower())):
            items, continues, line = parts[part], False, heading[3] or ""
        elif line.startswith("#"):
            items = None
        if items is None:
            summary.append(line)
        elif item := _ITEM.fullmatch(line):
            items.append(item[1].strip())
        elif line.strip() and items and (continues or line.startswith("  ")):
            items[-1] += " " + line.strip()
        elif line.strip():
            items.append(line.strip())
        continues = bool(line.strip())
    return Checkpoint("\n".join(summary).strip(), **parts)
