"""The working-state half of a packet. It needs no index and no model, so hooks use it too."""

from holdfast.git.command import GitError
from holdfast.git.history import branch_commits, branches, commits_since, edited_after, files_between
from holdfast.git.repository import is_object_id
from holdfast.model.hits import View
from holdfast.model.sessions import Decision
from holdfast.model.text import masked_line, one_line
from holdfast.model.threads import ThreadState
from holdfast.model.times import epoch_seconds
from holdfast.working.packet import ChosenThread, Commit, OtherWork, Packet, RelatedDecision, SinceWrap, Unwrapped
from holdfast.working.resume import Resumed
from holdfast.workspace import Workspace

_OTHER_THREADS = 20
_LISTED_COMMITS = 20
_LISTED_FILES = 50


def working_packet(workspace: Workspace, resumed: Resumed | None, budget: int, view: View = "minimal") -> Packet:
    """A packet of the thread alone, not yet `fitted` to its budget."""
    thread = resumed.thread if resumed else None
    return Packet(
        goal=thread.goal if thread else "",
        working_goal=thread.goal if thread else None,
        summary=thread.summary if thread else None,
        constraints=thread.constraints if thread else [],
        open_loops=thread.open_loops if thread else [],
        related_decisions=[viewed_decision(each, view) for each in thread.decisions] if thread else [],
        retrieved_hits=[],
        next_actions=thread.next_actions if thread else [],
        latest_session_id=thread.latest_session_id if thread else None,
        source_head_sha=thread.source_head_sha if thread else None,
        snapshot_sha=None,
        snapshot=None,
        retrieval_mode="keyword",
        created_at=workspace.now(),
        thread=_chosen(resumed) if resumed else None,
        since_wrap=None,
        other_work=[],
        budget=budget,
    )


def with_surroundings(workspace: Workspace, packet: Packet, resumed: Resumed | None) -> Packet:
    """The packet with what changed since the wrap, and with the other unfinished work. This runs git."""
    if workspace.found_repository and (resumed is None or resumed.selection in ("goal", "history")):
        packet = packet.replace(unwrapped=_unwrapped(workspace))
    if resumed is None:
        return packet
    others = resumed.others[:_OTHER_THREADS]
    try:
        existing = branches(workspace.repository) if others else set()
    except GitError:
        existing = {thread.branch or "" for thread in others}
    return packet.replace(
        since_wrap=_since_wrap(workspace, resumed.thread),
        other_work=[_other_work(thread, existing, workspace.author) for thread in others],
        omitted=packet.omitted + len(resumed.others) - len(others),
    )


def viewed_decision(decision: Decision, view: View) -> RelatedDecision:
    """A decision with no more detail than the view has."""
    values = decision.values()
    if view == "minimal":
        return RelatedDecision(
            values["id"], decision.title, one_line(decision.summary, 120), related_files=decision.related_files or None
        )
    whole = RelatedDecision(**values)
    return whole if view == "full" else whole.replace(summary=one_line(decision.summary, 240))


def _chosen(resumed: Resumed) -> ChosenThread:
    thread = resumed.thread
    return ChosenThread(
        thread.id, resumed.selection, thread.author, thread.branch, thread.created_at, thread.done, resumed.fits_goal
    )


def _other_work(thread: ThreadState, existing: set[str], author: str) -> OtherWork:
    return OtherWork(
        id=thread.id,
        goal=one_line(thread.goal, 120),
        author=thread.author,
        branch=thread.branch,
        # A teammate's branch may simply never have been pushed.
        branch_deleted=thread.author == author and thread.branch is not None and thread.branch not in existing,
        wrapped_at=thread.created_at,
        open_loops=[one_line(loop.title, 80) for loop in thread.open_loops[:3]],
        open_loop_count=len(thread.open_loops),
    )


def _since_wrap(workspace: Workspace, thread: ThreadState) -> SinceWrap | None:
    repository = workspace.repository
    base, head = thread.source_head_sha, repository.head()
    if base is None or head is None or not is_object_id(base):
        return None
    try:
        commits = commits_since(repository, base, head) if base != head else []
        committed = files_between(repository, base, head) if base != head else []
        edited = edited_after(repository, epoch_seconds(thread.recorded_at), workspace.settings.memory.dir)
    except GitError:
        workspace.warn("HISTORY_UNAVAILABLE", f"this clone cannot tell what changed since the wrap at {base[:8]}")
        return None
    return SinceWrap(*_listed(workspace, commits, [*committed, *edited]))


def _unwrapped(workspace: Workspace) -> Unwrapped | None:
    repository = workspace.repository
    try:
        commits = branch_commits(repository)
        edited = edited_after(repository, 0, workspace.settings.memory.dir)
    except GitError:
        return None
    work = Unwrapped(*_listed(workspace, commits, edited))
    return work if work.commit_count or work.file_count else None


def _listed(
    workspace: Workspace, commits: list[tuple[str, str]], paths: list[str]
) -> tuple[list[Commit], list[str], int, int]:
    files, latest = sorted(set(paths)), dict(commits[:_LISTED_COMMITS])
    if workspace.actor.is_agent and (files or latest):
        from holdfast.history.withheld import Withheld

        withheld = Withheld(workspace)
        files, hidden = list(filter(withheld.may_name, files)), withheld.commits_among(latest)
        latest = {sha: subject for sha, subject in latest.items() if sha not in hidden}
    listed = [Commit(sha, masked_line(subject, 100)) for sha, subject in latest.items()]
    return listed, files[:_LISTED_FILES], len(commits), len(files)
