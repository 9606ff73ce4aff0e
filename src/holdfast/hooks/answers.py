"""What to say at each moment of a conversation. Each moment imports only the modules that it needs."""

import time
from contextlib import ExitStack

from holdfast.hooks import compaction
from holdfast.hooks.events import Event
from holdfast.hooks.trail import note_event
from holdfast.model.actor import agent
from holdfast.model.shape import Shape
from holdfast.store.conversations import PROBE, Conversation, drop_old_conversations
from holdfast.workspace import Workspace

_SAME_START_SECONDS = 5.0


class Answer(Shape):
    """The text for the agent, which is usually empty. With `refuses`, it is the reason why a tool call is not run."""

    text: str = ""
    refuses: bool = False


def answer(event: Event, *, from_user_settings: bool, if_unsent: ExitStack | None = None) -> tuple[Answer, list[str]]:
    """The answer to a host's event, and any warnings, which are not shown to the agent.

    The caller closes `if_unsent` when it fails to deliver the answer, so that a later hook can.
    """
    workspace = Workspace(event.cwd, agent(event.host.actor))
    if workspace.found_repository is None:
        workspace.warn("NOT_A_REPOSITORY", f"{workspace.cwd} is not in a git repository")
    if _is_duplicate(workspace, event):
        return Answer(), []
    workspace.settle(wait=0)
    conversation = Conversation(workspace.cache_dir, event.conversation)
    if if_unsent:
        if_unsent.callback(conversation.take_back)
    said = answer_in(workspace, conversation, event, from_user_settings=from_user_settings)
    return said, list(map(str, workspace.warnings))


def answer_in(workspace: Workspace, conversation: Conversation, event: Event, *, from_user_settings: bool) -> Answer:
    """The answer within one conversation. In a dry run, nothing is noted outside that conversation."""
    edited = note_event(workspace, event)
    text = ""
    if event.moment == "compact":
        compaction.note_compaction(event, conversation)
    elif event.moment == "before":
        return _before(workspace, event, conversation)
    elif event.moment in ("summary", "end"):
        pass
    elif event.moment == "subagent_stop":
        parent = conversation if workspace.dry_run else Conversation(workspace.cache_dir, event.session)
        compaction.note_subagent_stop(event, conversation, parent)
    elif event.moment == "stop":
        from holdfast.hooks.citations import note_citations, note_heeded

        note_citations(workspace, conversation, event.last_message)
        note_heeded(workspace, conversation)
        if workspace.settings.hooks.remind_to_wrap and not event.final:
            from holdfast.hooks.reminder import reminder

            text = reminder(workspace, conversation)
    elif event.moment != "start":
        text = _framed([_aside(workspace, event, conversation, edited), *_during(workspace, event, conversation)])
    elif event.conversation.endswith(PROBE):
        text = _framed([_start(workspace, event, conversation), "The hook works."])
    elif not _other_settings_came_first(conversation, from_user_settings):
        text = _framed([_start(workspace, event, conversation)])
    return Answer(text)


def _before(workspace: Workspace, event: Event, conversation: Conversation) -> Answer:
    from holdfast.hooks.commands import before_tool

    sections, refuses = before_tool(workspace, conversation, event)
    return Answer(_framed(sections), refuses)


def _start(workspace: Workspace, event: Event, conversation: Conversation) -> str:
    compaction.note_start(event, conversation)
    repository = workspace.found_repository
    conversation.begin((repository and repository.head()) or "")
    if not workspace.dry_run:
        drop_old_conversations(workspace.cache_dir)
    return _opening(workspace, event, conversation, beside="")


def _opening(workspace: Workspace, event: Event, conversation: Conversation, *, beside: str) -> str:
    from holdfast.hooks.framing import joined
    from holdfast.hooks.opening import opening
    from holdfast.hooks.trail_notes import about_trail
    from holdfast.working.trails import trails_to_resume

    unwrapped = trails_to_resume(workspace, session=event.session)
    trail = about_trail(workspace, event, unwrapped)
    edited = unwrapped[0].files[::-1] if unwrapped else []
    return joined([opening(workspace, event, conversation, edited, beside=joined([beside, trail])), trail])


def _during(workspace: Workspace, event: Event, conversation: Conversation) -> list[str]:
    compacted = compaction.needs_opening(event, conversation)
    records = ""
    if event.moment == "tool":
        records = _after_tool(workspace, event, conversation)
    elif "@" in event.prompt:
        from holdfast.hooks.files import about_files

        records = about_files(workspace, conversation, event)
    if event.moment == "prompt" and not records:
        from holdfast.hooks.prompts import about_prompt

        records = about_prompt(workspace, conversation, event.prompt)
    if compacted:
        return [_opening(workspace, event, conversation, beside=records), records]
    if event.moment == "prompt" and workspace.settings.core.refresh == "turn":
        from holdfast.hooks.core_memory import core_changes

        return [core_changes(workspace, conversation, beside=records), records]
    return [records]


def _aside(workspace: Workspace, event: Event, conversation: Conversation, edited: list[str]) -> str:
    """The line that is about the conversation itself, and not about records."""
    if event.moment == "prompt":
        from holdfast.hooks.cue import cue

        return cue(workspace, conversation, event)
    if edited:
        from holdfast.hooks.parallel import about_parallel_edits

        return about_parallel_edits(workspace, conversation, event.session, edited)
    return ""


def _after_tool(workspace: Workspace, event: Event, conversation: Conversation) -> str:
    from holdfast.hooks.files import about_files
    from holdfast.hooks.touches import shell_command

    about_command = ""
    if command := shell_command(event.tool, event.tool_input):
        from holdfast.hooks.failures import after_command

        about_command = after_command(workspace, conversation, event, command)
    return "\n\n".join(filter(None, [about_command, about_files(workspace, conversation, event)]))


def _framed(sections: list[str]) -> str:
    if not any(sections):
        return ""
    from holdfast.hooks.framing import framed

    return framed(sections)


def _is_duplicate(workspace: Workspace, event: Event) -> bool:
    preferred = event.host.wirings[0] if event.host.wirings else event.host.name
    if event.wiring == preferred or event.conversation.endswith(PROBE):
        return False
    from holdfast.hosts.overlap import is_answered_elsewhere

    project = workspace.found_repository.root if workspace.found_repository else None
    return is_answered_elsewhere(event.host, event.wiring, event.name, project)


def _other_settings_came_first(conversation: Conversation, from_user_settings: bool) -> bool:
    """A host runs the hooks of both the user's settings and the project's. One opening is enough."""
    ours, theirs = ("user-start", "project-start") if from_user_settings else ("project-start", "user-start")
    conversation.set(ours)
    now, then = conversation.time_of(ours) or time.time(), conversation.time_of(theirs) or 0.0
    return 0 < now - then < _SAME_START_SECONDS or (now == then and from_user_settings)
