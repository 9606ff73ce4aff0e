"""List the threads of work, the latest first, each with its open loops and its wraps."""

from typing import Annotated

from holdfast.model.requests import Request, Result
from holdfast.model.sessions import Decision, OpenLoop
from holdfast.model.shape import Between, Doc, Shape
from holdfast.model.text import counted, one_line
from holdfast.model.threads import derive_threads, in_order, undone
from holdfast.model.times import readable
from holdfast.ops.operation import Effect, operation
from holdfast.store.sessions import read_sessions
from holdfast.workspace import Workspace

_DETAILED, _LISTED, _LISTED_LOOPS = 10, 20, 10


class Threads(Request):
    all: Annotated[bool, Doc("Include the threads that have ended.")] = False
    wraps: Annotated[int, Between(0), Doc("How many of each thread's latest wraps to show.")] = 5
    full: Annotated[bool, Doc("Print every thread in detail, and not only the latest. JSON always has all.")] = False


class PastWrap(Shape):
    session_id: str
    goal: str
    summary: str
    created_at: str
    author: str
    actor: str
    branch: str | None
    undone: bool


class ShownThread(Shape):
    id: str
    goal: str
    summary: str
    author: str
    branch: str | None
    done: bool
    wrapped_at: str
    constraints: list[str]
    open_loops: list[OpenLoop]
    next_actions: list[str]
    wraps: int
    timeline: Annotated[list[PastWrap], Doc("The latest wraps, newest first.")]
    decisions: list[Decision] = []

    def line(self) -> str:
        facts = [one_line(self.branch or "no branch", 60), self.wrapped_at[:10], *["ended"] * self.done]
        return f"- `{self.id}` {one_line(self.goal, 100)} ({', '.join(facts)})"

    def markdown(self, *, full: bool) -> str:
        facts = [
            f"`{self.id}`",
            one_line(self.branch or "no branch"),
            one_line(self.author),
            counted(self.wraps, "wrap"),
        ]
        lines = [f"## {one_line(self.goal, 200)}", "", ", ".join([*facts, "ended"] if self.done else facts), ""]
        loops = self.open_loops if full else self.open_loops[:_LISTED_LOOPS]
        lines += [f"- Open: {one_line(loop.title, 200)}" for loop in loops]
        if left_out := len(self.open_loops) - len(loops):
            lines.append(f"- {counted(left_out, 'more open loop')}, which `--full` lists")
        for wrap in self.timeline:
            label = f"`{wrap.session_id}`" + " (undone)" * wrap.undone
            lines.append(f"- {readable(wrap.created_at)} {label}: {one_line(wrap.summary, 120)}")
        return "\n".join(lines)


class ThreadList(Result):
    threads: list[ShownThread]
    full: bool = False

    def text(self) -> str:
        detailed = self.threads if self.full else self.threads[:_DETAILED]
        parts = [thread.markdown(full=self.full) for thread in detailed]
        if earlier := self.threads[len(detailed) :]:
            lines = [f"## {counted(len(earlier), 'earlier thread')}", "", *(each.line() for each in earlier[:_LISTED])]
            lines += [f"- and {len(earlier) - _LISTED:,} more"] * (len(earlier) > _LISTED)
            parts += ["\n".join(lines), "`holdfast threads --full` prints them all in detail."]
        return "\n\n".join(parts) or "No work is open. `holdfast wrap` saves some."


@operation(effect=Effect.READ, example="holdfast threads --all")
def threads(workspace: Workspace, request: Threads) -> ThreadList:
    sessions = in_order(read_sessions(workspace.control, workspace.warn))
    taken_back = undone(sessions)
    timelines: dict[str, list[PastWrap]] = {}
    for each in reversed(sessions):
        timeline = timelines.setdefault(each.thread, [])
        if not each.undoes and len(timeline) < request.wraps:
            shown = {name: value for name, value in each.values().items() if name in PastWrap.defaults}
            timeline.append(PastWrap(**shown, undone=each.session_id in taken_back))
    found = []
    for thread in derive_threads(sessions):
        if request.all or not thread.done:
            shown = {name: value for name, value in thread.values().items() if name in ShownThread.defaults}
            found.append(ShownThread(**shown, wrapped_at=thread.created_at, timeline=timelines[thread.id]))
    return ThreadList(found, request.full)
