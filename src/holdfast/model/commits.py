"""Past commits, as results give them."""

from typing import Annotated

from holdfast.model.shape import Doc, Shape
from holdfast.model.text import one_line

COMMITS_HEADING = "Past commits (quoted messages: unreviewed, and perhaps outdated)"
FILES_HEADING = "Likely files (where such work was done before)"


class PastCommit(Shape):
    """A commit's own account of a change. It is dated, may be outdated, and is never a record."""

    sha: str
    date: Annotated[str, Doc("The day it was committed, in UTC.")]
    subject: str
    excerpt: Annotated[str, Doc("Part of the rest of its message.")]
    files: Annotated[list[str], Doc("Some of the files that it changed, by the names they have now.")]
    reverted_by: Annotated[str | None, Doc("The commit that undid it.")] = None

    def markdown(self) -> str:
        """The commit as one list item. Its message is quoted on single lines, so it cannot pose as anything else."""
        reverted = f", reverted by {self.reverted_by[:10]}" if self.reverted_by else ""
        files = ", ".join(f"`{one_line(path, 120)}`" for path in self.files[:3])
        lines = [f'- {self.sha[:10]} ({self.date}{reverted}) "{one_line(self.subject)}"' + f" in {files}" * bool(files)]
        return "\n  > ".join(filter(None, [*lines, one_line(self.excerpt)]))


class LikelyFile(Shape):
    """A file in which work like the goal was done before."""

    path: str
    score: Annotated[float, Doc("From 0 to 1, relative to the other files for this goal.")]
    commits: Annotated[list[str], Doc("The closest few of the matching commits that changed it.")]
    shown: Annotated[bool, Doc("Whether the text has it: it is one of the confident few, and fits the budget.")]

    def markdown(self) -> str:
        """The file as one list item."""
        return f"- `{one_line(self.path)}` (as in {', '.join(sha[:10] for sha in self.commits[:2])})"


def showing(files: list[LikelyFile], chosen: list[LikelyFile]) -> list[LikelyFile]:
    """All the files, with only the chosen ones shown."""
    return [file.replace(shown=file in chosen) for file in files]


def history_markdown(commits: list[PastCommit], files: list[LikelyFile]) -> str:
    """The sections that history adds to a text. With nothing to say, there is none."""
    sections = {
        COMMITS_HEADING: [commit.markdown() for commit in commits],
        FILES_HEADING: [file.markdown() for file in files if file.shown],
    }
    return "\n\n".join("\n".join([f"## {heading}", *items]) for heading, items in sections.items() if items)
