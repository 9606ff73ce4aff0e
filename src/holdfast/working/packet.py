"""The packet that `recall` returns, and how it reads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any

from holdfast.model.commits import COMMITS_HEADING, FILES_HEADING, LikelyFile, PastCommit
from holdfast.model.hits import Hit, RetrievalMode, Snapshot
from holdfast.model.requests import Result
from holdfast.model.sessions import OpenLoop
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, one_line
from holdfast.model.times import readable
from holdfast.model.tokens import clipped
from holdfast.working.resume import Selection
from holdfast.working.trails import HEADING, ShownTrail

_OF_THREADS = ("constraints", "summary", "open_loops", "next_actions", "related_decisions", "since_wrap", "other_work")
_WHY = {
    "teammate": "You have no open thread here, so this is a teammate's.",
    "goal": "You have no open thread here. This one fits the goal.",
    "history": "You have no open thread here. This one is the nearest in history.",
}


class ChosenThread(Shape):
    """The thread that the packet resumes, and why that one."""

    id: str
    selection: Selection
    author: str
    branch: str | None
    wrapped_at: str
    done: bool
    fits_goal: Annotated[bool, Doc("False when it has next to none of the words of the goal asked for.")] = True

    def line(self) -> str:
        who = f"{one_line(self.author, 80)} on {one_line(self.branch or 'a detached HEAD', 80)}"
        line = f"Thread `{self.id}`{' (ended)' * self.done}, wrapped {readable(self.wrapped_at)} by {who}."
        if why := _WHY.get(self.selection):
            line += f' {why} To continue it, wrap with --thread {self.id} or "thread": "{self.id}".'
        return line


class ChosenCheckpoint(Shape):
    """The reviewed checkpoint that stands in when there is no working memory."""

    id: str
    title: str
    path: str

    def line(self) -> str:
        return f"Nothing is wrapped here, so this resumes the checkpoint `{self.id}` in `{one_line(self.path)}`."


class RelatedDecision(Shape):
    """A decision of the thread, or, with a `path`, a decision record among the hits."""

    id: str
    title: str
    summary: str
    rationale: str | None = None
    alternatives: list[str] | None = None
    consequences: list[str] | None = None
    related_files: list[str] | None = None
    path: str | None = None


class OtherWork(Shape):
    """Another unfinished thread."""

    id: str
    goal: str
    author: str
    branch: str | None
    branch_deleted: bool
    wrapped_at: str
    open_loops: Annotated[list[str], Doc("The titles of its first few open loops.")]
    open_loop_count: int


class Commit(Shape):
    sha: str
    subject: str


class SinceWrap(Shape):
    """What changed in the repository after the wrap. The lists hold the first few, and the counts all."""

    commits: list[Commit]
    files: list[str]
    commit_count: int
    file_count: int


class Unwrapped(Shape):
    """What git shows of work that nothing else tells of. The lists hold the first few, and the counts all."""

    commits: Annotated[list[Commit], Doc("The branch's commits that the main branch lacks.")]
    files: Annotated[list[str], Doc("The uncommitted files.")]
    commit_count: int
    file_count: int


class Packet(Result):
    goal: Annotated[str, Doc("The goal asked for, or else the saved one.")]
    working_goal: str | None
    summary: str | None
    constraints: list[str]
    open_loops: list[OpenLoop]
    related_decisions: list[RelatedDecision]
    retrieved_hits: list[Hit]
    next_actions: list[str]
    latest_session_id: str | None
    source_head_sha: str | None
    snapshot_sha: str | None
    snapshot: Snapshot | None
    retrieval_mode: RetrievalMode
    created_at: str
    thread: ChosenThread | None
    since_wrap: SinceWrap | None
    other_work: list[OtherWork]
    budget: int
    used_tokens: int = 0
    omitted: Annotated[int, Doc("How many items were left out or cut short.")] = 0
    checkpoint: ChosenCheckpoint | None = None
    trail: Annotated[ShownTrail | None, Doc("Unreviewed notes on a conversation that has not wrapped.")] = None
    other_trails: Annotated[list[ShownTrail], Doc("The same of other conversations on this branch.")] = []
    unwrapped: Annotated[Unwrapped | None, Doc("Given when this branch has no wrap to resume.")] = None
    commits: Annotated[list[PastCommit], Doc("Past commits that match the goal closely.")] = []
    likely_files: Annotated[list[LikelyFile], Doc("Where such work was done before, best first.")] = []

    def text(self) -> str:
        parts = [self.heading()]
        if divider := self.divider():
            parts += [self._rendered(name) for name in SECTIONS if name not in _OF_THREADS]
            parts += [divider, *map(self._rendered, _OF_THREADS)]
        else:
            parts += map(self._rendered, SECTIONS)
        parts.append(self.provenance())
        parts.append(omitted_line(self.omitted) if self.omitted else "")
        return clipped("\n\n".join(filter(None, parts)), self.budget)

    def heading(self) -> str:
        """The goal, in at most a quarter of the budget."""
        goal = self.goal if self._is_other_work() else self.working_goal or self.goal
        return clipped(f"# {one_line(goal or 'Recall', 400)}", self.budget // 4)

    def divider(self) -> str:
        """What sets the thread apart, at the end, when the goal that was asked for is not its own."""
        if not self._is_other_work():
            return ""
        title = clipped(
            f"# An open thread with another goal: {one_line(self.working_goal or '', 200)}", self.budget // 4
        )
        advice = 'What follows is that thread\'s. If yours is other work, wrap it with --new or "thread": "new".'
        return f"{title}\n{advice}" if self.budget >= 300 else title

    def _is_other_work(self) -> bool:
        return self.thread is not None and not self.thread.fits_goal

    def _rendered(self, name: str) -> str:
        title, render = SECTIONS[name]
        lines = [render(item) for item in self.section(name)]
        return f"## {title}\n" + "\n".join(lines) if lines else ""

    def provenance(self) -> str:
        """Where the working state comes from. A small budget is better spent on the state itself."""
        source = self.thread or self.checkpoint
        if source is None and (self.trail or self.unwrapped):
            return "Nothing is wrapped for this work. `holdfast wrap` saves it." if self.budget >= 150 else ""
        if source is None:
            return "No work is open here. `holdfast wrap` saves some." if self.budget >= 150 else ""
        return source.line() if self.budget >= 300 else ""

    def section(self, name: str) -> list[Any]:
        """The items of one section. A decision record is shown once, as a hit."""
        value = getattr(self, name)
        if name == "related_decisions":
            return [decision for decision in value if decision.path is None]
        if name == "likely_files":
            return [file for file in value if file.shown]
        if name == "since_wrap":
            return [value] if value and (value.commit_count or value.file_count) else []
        return value if isinstance(value, list) else [value] if value else []


def omitted_line(count: int) -> str:
    """What the text says of the items that did not fit."""
    return f"({count:,} more left out)"


def _item(text: str) -> str:
    # Indented, so that a line of someone's text cannot pose as a part of the packet.
    return "- " + "\n  ".join(text.splitlines())


def _loop(loop: OpenLoop) -> str:
    parts = [loop.title if loop.status == "open" else f"{loop.title} ({loop.status.replace('_', ' ')})"]
    if loop.id and len(loop.id) != 40:  # A hash says nothing, and the title closes the loop as well.
        parts[0] += f" `{loop.id}`"
    details = {"Next": loop.next_action, "Blocked by": "; ".join(loop.blocking_conditions)}
    return _detailed(parts[0], details | {"Files": ", ".join(loop.related_files)})


def _decision(decision: RelatedDecision) -> str:
    said_twice = one_line(decision.summary).startswith(decision.title.removesuffix("..."))
    details = {
        "Why": decision.rationale,
        "Instead of": "; ".join(decision.alternatives or ()),
        "So": "; ".join(decision.consequences or ()),
        "Files": ", ".join(decision.related_files or ()),
    }
    return _detailed(decision.summary if said_twice else f"{decision.title}: {decision.summary}", details)


def _detailed(opening: str, details: dict[str, Any]) -> str:
    return _item("\n".join([opening, *(f"{label}: {text}" for label, text in details.items() if text)]))


def _since(since: SinceWrap | Unwrapped, state: str = "changed") -> str:
    lines = [_item(f"{commit.sha[:8]} {commit.subject}") for commit in since.commits[:5]]
    if since.commit_count > len(lines):
        lines.append(_item(counted(since.commit_count - len(lines), "more commit" if lines else "commit")))
    if since.file_count:
        shown = [one_line(path, 120) for path in since.files[:10]]
        lines.append(_item(f"{counted(since.file_count, 'file')} {state}: {', '.join(shown)}"))
        lines[-1] += ", ..." if since.file_count > len(shown) else ""
    return "\n".join(lines)


def _other(work: OtherWork) -> str:
    place = one_line(work.branch or "detached", 60) + ", deleted" * work.branch_deleted
    line = f"`{work.id}` {work.goal} ({place}; {one_line(work.author, 60)}; {work.wrapped_at[:10]})"
    if work.open_loops:
        line += f". Open: {'; '.join(work.open_loops)}" + "; ..." * (work.open_loop_count > len(work.open_loops))
    return _item(line)


# A packet's field, its heading and how one item reads, in the order that the budget is spent.
SECTIONS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "constraints": ("Constraints", _item),
    "summary": ("Summary", _item),
    "open_loops": ("Open loops", _loop),
    "next_actions": ("Next actions", _item),
    "trail": (HEADING, ShownTrail.markdown),
    "related_decisions": ("Decisions", _decision),
    "since_wrap": ("Since the wrap", _since),
    "unwrapped": ("Work on this branch", lambda work: _since(work, "uncommitted")),
    "other_trails": ("Other trails (unreviewed notes)", ShownTrail.line),
    "other_work": ("Other unfinished work", _other),
    "retrieved_hits": ("Related", Hit.markdown),
    "commits": (COMMITS_HEADING, PastCommit.markdown),
    "likely_files": (FILES_HEADING, LikelyFile.markdown),
}
