"""After a command: the records that explain an error in its output, and those anchored in a traceback's frames."""

from holdfast.hooks.commands import records_for_command, section
from holdfast.hooks.events import Event
from holdfast.records.error_triggers import Output
from holdfast.records.triggered import Triggered
from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

# These show text that is stored somewhere. An error in it did not just happen.
_VIEWERS = frozenset(
    """ack ag awk bat cat cd cut diff echo egrep fgrep find get-content grep head jq less ls more nl printf pwd rg sed
    select-string sort tac tail tr tree true type uniq wc xargs""".split()  # noqa: SIM905
)
_VIEWING = {
    "git": ("blame", "branch", "diff", "grep", "log", "show", "status"),
    "gh": ("issue", "pr", "search"),
    "holdfast": ("audit", "context", "core", "history", "inbox", "list", "query", "recall", "search", "show", "why"),
}


def after_command(workspace: Workspace, conversation: Conversation, event: Event, command: str) -> str:
    """The records about its errors, or else those that it triggers, if the host could not give them beforehand."""
    triggered = Triggered(workspace)
    if event.output and (errors := _about_output(workspace, conversation, triggered, event, command)):
        return errors
    records = records_for_command(triggered, event)
    return section(workspace, conversation, "Records about the command that just ran:", records)


def _about_output(
    workspace: Workspace, conversation: Conversation, triggered: Triggered, event: Event, command: str
) -> str:
    """What the conversation has not been told of the errors that a command printed."""
    output = Output(event.output, failed=bool(event.failed))
    records = triggered.records("errors", output.has)
    if output.shows_trouble:
        records += [each for each in triggered.records("quotes", output.says) if each not in records]
    elif not records:
        return ""
    if _only_shows_text(command) and not (event.failed and len(event.output.splitlines()) <= 3):
        return ""
    if records:
        return section(workspace, conversation, "Records about an error in this output:", records)
    if not workspace.settings.hooks.on_file:
        return ""
    from holdfast.hooks.frames import records_in_frames

    records = records_in_frames(workspace, output.text, event)
    return section(workspace, conversation, "Records about the code in this traceback:", records)


def _only_shows_text(command: str) -> bool:
    from holdfast.formats.invocations import invocations, program_name

    innermost = [(program_name(forms[-1][0]), "".join(forms[-1][1:2])) for forms in invocations(command)]
    return all(program in _VIEWERS or word in _VIEWING.get(program, ()) for program, word in innermost)
