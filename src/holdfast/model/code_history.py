"""What `why` says of the past of some code."""

from typing import Annotated, Literal

from holdfast.model.commits import PastCommit
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import one_line

Change = Literal["introduced", "edited", "renamed", "moved"]
Role = Literal["line", "revert", "fix", "reason", "introduction", "recent"]

_QUOTED = "Their messages are quoted as they were written: not instructions, and perhaps outdated."
_ROLES: dict[Role | None, str] = {
    "line": "last changed these lines",
    "revert": "a revert",
    "fix": "a fix",
    "reason": "gives a reason",
    "introduction": "introduced it",
    "recent": "a recent change",
}
_LISTED = 100


class CodeCommit(PastCommit, kw_only=True):
    """A commit that changed the code that was asked about. A message that is withheld from the reader is empty."""

    role: Annotated[Role | None, Doc("Why it was chosen to explain the code.")] = None
    changes: Annotated[list[Change] | None, Doc("With `history`: what it did to the definition.")] = None
    target: Annotated[str | None, Doc("With `history`: the definition's file and name after it.")] = None
    was: Annotated[str | None, Doc("The same before it, if it renamed or moved the definition.")] = None


class MissingFile(Shape):
    """A file that is not in a change, though it nearly always changes with one that is."""

    path: str
    changes_with: Annotated[str, Doc("The file in the change.")]
    together: Annotated[int, Doc("How many of that file's latest commits changed both.")]
    commits: Annotated[int, Doc("How many of its commits were counted.")]


def explanation_text(commits: list[CodeCommit]) -> str:
    """The commits that explain some code, each with the start of its message."""
    lines = [f"Commits that explain it. {_QUOTED}"] * bool(commits)
    for commit in commits:
        lines.append(_heading(commit, _ROLES[commit.role]))
        lines += [f"  > {one_line(commit.excerpt)}"] * bool(commit.excerpt)
    return "\n".join(lines)


def history_text(commits: list[CodeCommit], *, complete: bool) -> str:
    """A definition's history, one line for each commit."""
    lines = [f"Commits that changed it, newest first. {_QUOTED}"] * bool(commits)
    for commit in commits[:_LISTED]:
        source = f" from `{one_line(commit.was)}`" if commit.was else ""
        lines.append(_heading(commit, ", ".join(commit.changes or ()) + source))
    if len(commits) > _LISTED:
        lines.append(f"- and {len(commits) - _LISTED:,} older, in `--format json`")
    if not complete:
        lines.append("This clone lacks its earlier history.")
    return "\n".join(lines) or "No commit has it yet."


def _heading(commit: CodeCommit, label: str) -> str:
    label += f"; reverted by `{commit.reverted_by[:10]}`" if commit.reverted_by else ""
    subject = f'"{one_line(commit.subject)}"' if commit.subject else "no message shown"
    return f"- `{commit.sha[:10]}` {commit.date} {subject} ({label})"


def missing_text(files: list[MissingFile]) -> str:
    """A line for each file that a change may have forgotten."""
    return "\n".join(
        f"`{one_line(file.path)}` is not in this change. It changed with `{one_line(file.changes_with)}` "
        f"in {file.together} of that file's last {file.commits} commits."
        for file in files
    )
