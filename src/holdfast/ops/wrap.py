"""Save where the work stands, for the next session to resume.

A wrap continues your open thread on this branch. Constraints, decisions and open loops carry on when it leaves
them out. Close a loop with the status `closed`, and lift a constraint with `dropConstraints`.
"""

from typing import Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.promotion import PromotionCandidate
from holdfast.model.requests import Flag, Result, WriteRequest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.sessions import Decision, OpenLoop
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.model.threads import continued, latest_first
from holdfast.model.times import parse_time
from holdfast.ops.operation import Effect, operation
from holdfast.store.sessions import encode_session, session_file
from holdfast.store.working import CURRENT, OPEN_LOOPS, Working, write_current
from holdfast.working import wrapping
from holdfast.working.trail_wraps import drop_wrapped, wrapping_conversation
from holdfast.workspace import Workspace


class Wrap(WriteRequest):
    goal: Annotated[str, Doc("What this piece of work is for.")]
    summary: Annotated[str, Doc("Where it stands now.")]
    constraints: Annotated[list[str], Doc("A rule that the work must keep.")] = []
    decisions: Annotated[list[Decision], Doc("Something that was settled.")] = []
    open_loops: Annotated[list[OpenLoop], Doc("What is unfinished, or now closed.")] = []
    next_actions: Annotated[list[str], Flag("next", "next-action"), Doc("What to do next.")] = []
    promotion_candidates: Annotated[list[PromotionCandidate], Flag(), Doc("Records to propose for review.")] = []
    drop_constraints: Annotated[list[str], Doc("The text of a constraint that no longer holds.")] = []
    thread: Annotated[str | None, Doc("`new` to start another thread, or the id of one to take over.")] = None
    new: Annotated[bool, Doc("Start another thread, and carry nothing over.")] = False
    done: Annotated[bool, Doc("End the thread.")] = False
    source_head_sha: Annotated[str | None, Flag(), Doc("The commit that the work stands on. By default HEAD.")] = None
    created_at: Annotated[str | None, Flag(), Doc("When the work was done. It is only shown.")] = None


class Wrapped(Result):
    session_id: str
    session_path: str
    current_path: str
    open_loops_path: str
    source_head_sha: str | None
    dry_run: bool
    thread: str
    new_thread: bool
    done: bool
    open_loop_count: int
    candidate_ids: list[str]
    carried_over: Annotated[wrapping.CarriedOver | None, Doc("Given when the goal changed within a thread.")] = None

    def text(self) -> str:
        verb = "Would wrap" if self.dry_run else "Wrapped"
        thread = f"{'new thread' if self.new_thread else 'thread'} `{self.thread}`"
        loops = counted(self.open_loop_count, "open loop")
        lines = [
            f"{verb} `{self.session_id}` in {thread}"
            + (f", and ended it with {loops}." if self.done else f": {loops}.")
        ]
        if self.candidate_ids:
            lines.append(f"Waiting for review: {', '.join(f'`{each}`' for each in self.candidate_ids)}.")
        return "\n".join(lines)


@operation(
    effect=Effect.WRITE,
    example='holdfast wrap --goal "Fix token refresh" --summary "Found the deadlock" --next "Add a test"',
)
def wrap(workspace: Workspace, request: Wrap) -> Wrapped:
    request = _checked(request)
    commit = wrapping.cited_commit(workspace, workspace.repository, request.source_head_sha, "the wrap names none")
    request = request.replace(source_head_sha=commit)
    with workspace.writing("wrap") as change:
        working = Working(workspace.control, workspace.warn, keep=not change.dry_run)
        writer = wrapping_conversation(workspace, working.threads, request.goal)
        name = "new" if request.new else request.thread
        before = wrapping.thread_to_continue(workspace, working.threads, name, writer, request.goal)
        session = wrapping.new_session(workspace, request.values(), working.threads, before)
        after = continued(before, session)
        path = session_file(session.session_id)
        change.write("control", path, encode_session(session), based_on=None)
        change.about(session.session_id)
        candidate_ids = []
        if session.promotion_candidates:
            from holdfast.records.intake import submit_promotions

            candidate_ids = submit_promotions(
                workspace, change, session.promotion_candidates, session_id=session.session_id, commit=commit
            )
        root = change.path("control", path).parent.parent
        change.afterwards(lambda: write_current(root, after))
        change.afterwards(
            lambda: working.replace(latest_first([after, *(t for t in working.threads if t is not before)]))
        )
    if not workspace.dry_run:
        drop_wrapped(workspace, writer, after.id, after.goal)
    wrapping.warn_of_near_misses(workspace, before, session)
    return Wrapped(
        session_id=session.session_id,
        session_path=workspace.shown(root / path),
        current_path=workspace.shown(root / CURRENT),
        open_loops_path=workspace.shown(root / OPEN_LOOPS),
        source_head_sha=commit,
        dry_run=workspace.dry_run,
        thread=after.id,
        new_thread=before is None,
        done=after.done,
        open_loop_count=len(after.open_loops),
        candidate_ids=candidate_ids,
        carried_over=wrapping.carried_over(workspace, before, session, after),
    )


def _checked(request: Wrap) -> Wrap:
    refuse_secrets(request)
    if request.new and request.thread not in (None, "new"):
        raise HoldfastError("INVALID_INPUT", "new and thread contradict each other", "give one of them.")
    return request.replace(
        decisions=[each.completed(f"decisions[{at}]") for at, each in enumerate(request.decisions)],
        open_loops=[each.completed(f"openLoops[{at}]") for at, each in enumerate(request.open_loops)],
        created_at=request.created_at and parse_time(request.created_at, "createdAt"),
    )
