"""At the start of a conversation, and after a compaction: core memory, rules, the thread and the inbox."""

from holdfast.hooks.core_memory import CoreMemory
from holdfast.hooks.events import Event
from holdfast.hooks.framing import inert_line, joined, room_beside, size
from holdfast.hooks.rules import rule_titles
from holdfast.model.sessions import OpenLoop
from holdfast.model.text import counted
from holdfast.store.conversations import Conversation
from holdfast.working.resume import Resumed, resume
from holdfast.workspace import Workspace

_GOAL_BYTES = 500
_ITEM_BYTES = 600
_NOTES_BYTES = 200


def opening(workspace: Workspace, event: Event, conversation: Conversation, edited: list[str], *, beside: str) -> str:
    """Core memory comes first, because it changes least. The thread gets its share of the size limit first.

    `edited` are the files edited since the last wrap.
    A subagent has its task from its parent, so of the thread it gets only the constraints.
    """
    core = CoreMemory(workspace, event.host)
    inbox = joined([_unseen(workspace), "" if event.subagent else _inbox(workspace)])
    resumed = resume(workspace, session=conversation.name)
    room = room_beside(beside, inbox) - core.least_room()
    rules = rule_titles(workspace, list(dict.fromkeys([*edited, *_related_files(resumed)])), room // 3)
    if rules:
        core.leave_out_record_folders()
    room -= size(rules) + 2
    thread = (_constraints if event.subagent else _thread)(resumed, room) if resumed else ""
    return joined([core.whole(conversation, room_beside(beside, inbox, rules, thread)), rules, thread, inbox])


def _related_files(resumed: Resumed | None) -> list[str]:
    if resumed is None or resumed.selection != "own":
        return []
    files = [path for loop in resumed.thread.open_loops for path in loop.related_files]
    return files + [path for decision in reversed(resumed.thread.decisions) for path in decision.related_files]


def _constraints(resumed: Resumed, room: int) -> str:
    if resumed.selection != "own" or not resumed.thread.constraints:
        return ""
    lines = [f"# Constraints of the work in progress [{inert_line(resumed.thread.id, 40)}]"]
    for place, constraint in enumerate(resumed.thread.constraints):
        line = f"- {inert_line(constraint, _ITEM_BYTES)}"
        if (room := room - size(line) - 1) < _NOTES_BYTES:
            return "\n".join([*lines, f"`recall` has {len(resumed.thread.constraints) - place} more."])
        lines.append(line)
    return "\n".join(lines)


def _unseen(workspace: Workspace) -> str:
    """Silence would read as a project with no records."""
    fault = workspace.store_fault
    if fault is None or fault.code != "STORE_UNAVAILABLE":
        return ""
    return inert_line(f"Project memory is incomplete here: {fault.message}. Tell the user: {fault.hint}", _ITEM_BYTES)


def _inbox(workspace: Workspace) -> str:
    if not workspace.control.files("inbox"):
        return ""
    from holdfast.records.candidates import pending_count

    count = pending_count(workspace)
    return f"Awaiting review by a person (`holdfast review`): {counted(count, 'proposal')}." if count else ""


def _thread(resumed: Resumed, room: int) -> str:
    thread = resumed.thread
    lines = [_introduction(resumed), f"Goal: {inert_line(thread.goal, _GOAL_BYTES)}"]
    room -= size("\n".join(lines)) + _NOTES_BYTES
    sections = {
        "Constraints": thread.constraints,
        "Open loops": [_loop(loop) for loop in thread.open_loops],
        "Next actions": thread.next_actions,
        "Where it stood": [thread.summary],
    }
    left_out = 0
    for title, items in sections.items():
        heading = [f"{title}:"]
        for place, item in enumerate(items):
            addition = [*heading, f"- {inert_line(item, _ITEM_BYTES)}"]
            if (cost := size("\n".join(addition)) + 1) > room:
                left_out += len(items) - place
                break
            lines += addition
            heading, room = [], room - cost
    more = [f"{counted(left_out, 'more item')} left out"] * bool(left_out)
    more += [counted(len(thread.decisions), "decision")] * bool(thread.decisions)
    more += [counted(len(resumed.others), "other unfinished thread")] * bool(resumed.others)
    return "\n".join([*lines, f"`recall` has the rest: {', '.join(more)}."] if more else lines)


def _introduction(resumed: Resumed) -> str:
    thread = resumed.thread
    wrapped = f"[{inert_line(thread.id, 40)}], wrapped {inert_line(thread.recorded_at[:10], 10)}"
    if resumed.selection == "own":
        return f"# Work in progress {wrapped}"
    who = inert_line(f"{thread.author} on {thread.branch or 'a detached HEAD'}", 160)
    return f"# Unfinished work {wrapped} by {who}\nIt may be unrelated: this user has no open thread on this branch."


def _loop(loop: OpenLoop) -> str:
    state = "" if loop.status == "open" else f" ({loop.status.replace('_', ' ')})"
    blockers = f" Blocked by: {'; '.join(loop.blocking_conditions)}" if loop.blocking_conditions else ""
    return f"{loop.title}{state}" + (f". Next: {loop.next_action}" if loop.next_action else "") + blockers
