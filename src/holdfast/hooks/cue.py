"""After the person corrects the agent or settles a rule: one line, once. Holdfast itself proposes nothing."""

from holdfast.hooks.events import Event
from holdfast.hooks.prompts import is_small_talk
from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

_CUED = "cued"
_FIRST_PROMPT = "first-prompt-length"
_TEXT = (
    "If the user has just corrected you or settled a rule that will outlast this task, consider one `propose` for it "
    "when the work is done. Otherwise ignore this."
)


def cue(workspace: Workspace, conversation: Conversation, event: Event) -> str:
    """The line, if it is due."""
    if event.subagent or not workspace.settings.hooks.cue or conversation.get(_CUED) is not None:
        return ""
    if is_small_talk(event.prompt):
        return ""
    from holdfast.working.corrections import corrects_or_settles

    # A host that runs both the user's hooks and the project's sends the first prompt twice.
    length = str(len(event.prompt))
    is_first = conversation.claim(_FIRST_PROMPT, length) or conversation.get(_FIRST_PROMPT) in ("", length)
    return _TEXT if corrects_or_settles(event.prompt, is_first=is_first) and conversation.say_once(_CUED) else ""
