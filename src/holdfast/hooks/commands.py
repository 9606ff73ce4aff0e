"""Before a tool runs: the records that its command triggers or that apply to a new file, and guards."""

from functools import cache
from typing import TYPE_CHECKING

from holdfast.hooks.events import Event
from holdfast.hooks.touches import shell_command
from holdfast.records.triggered import Triggered
from holdfast.store.conversations import HELD, Conversation, InMemory
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.model.records import Record
    from holdfast.records.command_triggers import Script

_MOST = 3
_ROOM = 2_400
_MOST_GUARDS = 8
_GUARD_ROOM = 6_000
_CREATING = (">", "tee ", "cp ", "mv ", "patch", "apply", "Set-Content", "Out-File")
_NOT_RUN = "This command was not run. The project guards it, and asks you to read this first:"
_WAY_ON = "If the command is still right, run it again: the guard does not stop it twice."


def before_tool(workspace: Workspace, conversation: Conversation, event: Event) -> tuple[list[str], bool]:
    """The sections to say, and whether they are the reason to refuse the call."""
    triggered = Triggered(workspace)
    records = records_for_command(triggered, event)
    if reason := _refusal(workspace, conversation, records):
        return [reason], True
    if not event.host.takes_context_before:
        return [], False
    about_command = section(workspace, conversation, "Records about this command:", records)
    return [about_command, _about_new_files(workspace, conversation, triggered, event)], False


def records_for_command(triggered: Triggered, event: Event) -> list["Record"]:
    """The records that a tool call's command triggers. With no trigger in any store, it is not even parsed."""
    command = shell_command(event.tool, event.tool_input)

    @cache
    def script() -> "Script":
        from holdfast.records.command_triggers import Script

        return Script(command)

    return triggered.records("commands", lambda trigger: script().runs(trigger)) if command else []


def _refusal(workspace: Workspace, conversation: Conversation, records: list["Record"]) -> str:
    """The reason to refuse the call, if one of the records that it triggers is a guard that has not yet done so."""
    due = [each for each in records if each.guard and conversation.get(f"guarded-{each.id}") is None]
    held = set((conversation.get(HELD) or "").split()) if records else set()
    if tried_again := held.intersection(each.id for each in records):
        conversation.set(HELD, " ".join(held := held - tried_again))
    if not due:
        return ""
    from holdfast.hooks.quoting import quoted
    from holdfast.standing.guards import in_force

    # All are spent at once, and a compaction does not renew them, so that the second try always goes ahead.
    guards = [each for each in in_force(workspace, due) if conversation.say_once(f"guarded-{each.id}")]
    # The reason has the record even if the conversation was told it earlier.
    items = quoted(workspace, unaware := InMemory(), guards[:_MOST_GUARDS], _GUARD_ROOM) if guards else []
    if not items:
        return ""
    shown = [guard.id for guard in guards if unaware.knows(guard.id)]
    for record_id in shown:
        conversation.tell(record_id)
    conversation.set(HELD, " ".join(held.union(shown)))
    return "\n".join([_NOT_RUN, *items, _WAY_ON])


def _about_new_files(workspace: Workspace, conversation: Conversation, triggered: Triggered, event: Event) -> str:
    """The records that apply where the call is about to create a file."""

    @cache
    def paths() -> list[str]:
        from holdfast.hooks.files import new_files

        return new_files(workspace, event)

    def covers(place: str) -> bool:
        is_plain = place != "./" and "*" not in place and "?" not in place and "[" not in place
        if not paths() or (is_plain and place.rstrip("/") not in "\n".join(paths())):
            return False
        from holdfast.model.anchors import parse_target

        return any(map(parse_target(place).covers, paths()))

    command = shell_command(event.tool, event.tool_input)
    if not workspace.settings.hooks.on_file or (command and not any(word in command for word in _CREATING)):
        return ""
    records = triggered.records("places", covers)
    # Another owner's paths are those of another repository.
    ours = [each for each in records if each.scope != "attached"]
    if not ours:
        return ""
    from holdfast.hooks.framing import inert_line

    names = inert_line(", ".join(paths()), 300)
    return section(workspace, conversation, f"Records that apply to the new file {names}:", ours)


def section(workspace: Workspace, conversation: Conversation, heading: str, records: list["Record"]) -> str:
    """The first few records under a heading, less those already told. Asking again does not bring the next best."""
    new = [record for record in records[:_MOST] if not conversation.knows(record.id)]
    if not new:
        return ""
    from holdfast.hooks.quoting import quoted

    items = quoted(workspace, conversation, new, _ROOM)
    return "\n".join([heading, *items]) if items else ""
