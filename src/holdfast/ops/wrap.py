"""Save where the work stands, for the next session to resume.

A wrap continues your open thread on this branch. Constraints, decisions and open loops carry on when it leaves
them out. Close a loop with the status `closed`, and lift a constraint with `dropConstraints`.
"""

from typing import Annotated

from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.ids import random_id
from holdfast.model.promotion import PromotionCandidate
from holdfast.model.requests import Flag, Result, WriteRequest
from holdfast.model.sessions import Decision, OpenLoop, Session, new_session_id
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, folded, one_line
from holdfast.model.threads import ThreadState, continued, latest_first
from holdfast.model.times import just_after, parse_time
from holdfast.ops.operation import Effect, operation
from holdfast.store.sessions import encode_session, session_file
from holdfast.store.working import CURRENT, OPEN_LOOPS, Working, write_current
from holdfast.working.resume import named_thread, own_thread, seat_of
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


class CarriedOver(Shape):
    """What an earlier goal left in the thread."""

    previous_goal: str
    constraints: list[str]
    open_loops: list[str]
    decisions: list[str]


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
    carried_over: Annotated[CarriedOver | None, Doc("Given when the goal changed within a thread.")] = None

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
    commit = _source_commit(workspace, request.source_head_sha)
    with workspace.writing("wrap") as change:
        working = Working(workspace.control, workspace.warn, keep=not change.dry_run)
        before = _thread_to_continue(workspace, working.threads, request)
        session = _session(workspace, request, working.threads, before, commit)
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
    _warn_of_near_misses(workspace, before, session)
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
        carried_over=_carried_over(workspace, before, session, after),
    )


def _checked(request: Wrap) -> Wrap:
    from holdfast.model.secret_check import refuse_secrets

    refuse_secrets(request)
    if request.new and request.thread not in (None, "new"):
        raise HoldfastError("INVALID_INPUT", "new and thread contradict each other", "give one of them.")
    return request.replace(
        decisions=[each.completed(f"decisions[{at}]") for at, each in enumerate(request.decisions)],
        open_loops=[each.completed(f"openLoops[{at}]") for at, each in enumerate(request.open_loops)],
        created_at=request.created_at and parse_time(request.created_at, "createdAt"),
    )


def _source_commit(workspace: Workspace, revision: str | None) -> str | None:
    if revision is None or revision.upper() == "HEAD":
        head = workspace.repository.head()
        if head is None:
            workspace.warn("SNAPSHOT_NO_HEAD", "there is no commit yet, so the wrap names none")
        return head
    if commit := workspace.repository.find_commit(revision):
        return commit
    if 4 <= len(revision) <= 64 and not revision.lower().strip("0123456789abcdef"):
        return revision.lower()  # A commit that another clone has.
    raise HoldfastError("INVALID_INPUT", "sourceHeadSha names no commit", 'give a commit, "HEAD", or leave it out.')


def _thread_to_continue(workspace: Workspace, threads: list[ThreadState], request: Wrap) -> ThreadState | None:
    if request.new or (request.thread or "").lower() == "new":
        return None
    if request.thread:
        return named_thread(workspace, threads, request.thread)
    return own_thread(threads, seat_of(workspace))


def _session(
    workspace: Workspace, request: Wrap, threads: list[ThreadState], before: ThreadState | None, commit: str | None
) -> Session:
    seat, now = seat_of(workspace), workspace.now()
    # The next recall must find this wrap, even if the clock has gone back since this author's last one here.
    if (latest := own_thread(threads, seat)) and latest.recorded_at >= now:
        now = just_after(latest.recorded_at)
    return Session(
        session_id=new_session_id(now),
        goal=request.goal,
        summary=request.summary,
        constraints=request.constraints,
        decisions=request.decisions,
        open_loops=request.open_loops,
        next_actions=request.next_actions,
        promotion_candidates=request.promotion_candidates,
        source_head_sha=commit,
        created_at=request.created_at or now,
        drop_constraints=request.drop_constraints,
        done=request.done,
        thread=before.id if before else random_id(8),
        parents=before.heads if before else [],
        author=seat.author,
        actor=str(workspace.actor),
        branch=seat.branch,
        worktree=seat.worktree,
        recorded_at=now,
    )


def _warn_of_near_misses(workspace: Workspace, before: ThreadState | None, session: Session) -> None:
    """Say when a wrap tried to lift or close something that the thread does not have under that name."""
    constraints, loops = (before.constraints, before.open_loops) if before else ([], [])
    held = {folded(text) for text in constraints}
    for text in [text for text in session.drop_constraints if folded(text) not in held][:3]:
        nearest = did_you_mean(text, constraints[-200:])
        workspace.warn(
            "NOT_FOUND", f'no constraint reads "{one_line(text, 80)}", so none was dropped. {nearest}'.strip()
        )
    ids, titles = {loop.id for loop in loops}, {folded(loop.title) for loop in loops}
    closed = [loop for loop in session.open_loops if loop.status == "closed"]
    for loop in [loop for loop in closed if loop.id not in ids and folded(loop.title) not in titles][:3]:
        # A loop that came and went within one session is closed without ever having been open.
        if not loop.next_action:
            nearest = did_you_mean(loop.title, [each.title for each in loops[-200:]])
            name = one_line(loop.title or str(loop.id), 80)
            workspace.warn("NOT_FOUND", f'no open loop is called "{name}", so none was closed. {nearest}'.strip())


def _carried_over(
    workspace: Workspace, before: ThreadState | None, session: Session, after: ThreadState
) -> CarriedOver | None:
    if before is None or folded(before.goal) == folded(after.goal):
        return None
    restated = {folded(text) for text in session.constraints}
    decided = {folded(decision.title) for decision in session.decisions}
    looped = {folded(loop.title) for loop in session.open_loops}
    carried = CarriedOver(
        before.goal,
        [text for text in after.constraints if folded(text) not in restated],
        [loop.title for loop in after.open_loops if folded(loop.title) not in looped],
        [decision.title for decision in after.decisions if folded(decision.title) not in decided],
    )
    amounts = (
        f"{counted(len(carried.constraints), 'constraint')}, {counted(len(carried.open_loops), 'open loop')} "
        f"and {counted(len(carried.decisions), 'decision')}"
    )
    workspace.warn(
        "GOAL_CHANGED",
        f'the thread\'s goal was "{one_line(before.goal, 80)}", and {amounts} carried over. '
        'To start afresh, wrap with --new or "thread": "new"',
    )
    return carried
