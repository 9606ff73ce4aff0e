"""At a prompt: the few records that are clearly about it. Usually there is none."""

from holdfast.store.conversations import Conversation
from holdfast.workspace import Workspace

_MOST = 3
_ROOM = 3_000
_SMALL_TALK = frozenset(
    """a again agreed ahead all and approve approved carry continue cool correct do done fine for go going good great
    hello hey hi is it keep let's lgtm looks me more n next nice no nope now ok okay on perfect please proceed resume
    retry right ship sounds step stop sure thank thanks that that's the then this to try undo wait with work works y
    yeah yep yes you""".split()  # noqa: SIM905
)


def is_small_talk(prompt: str) -> bool:
    """Whether a prompt only greets, agrees or says to go on."""
    words = (word.strip(".,!?:;-\"'()") for word in prompt[:1_000].lower().replace("’", "'").split())
    return len(prompt) <= 1_000 and all(not word or word in _SMALL_TALK for word in words)


def about_prompt(workspace: Workspace, conversation: Conversation, prompt: str) -> str:
    """The records that a prompt is clearly about, and that the conversation has not been told."""
    if not workspace.settings.hooks.on_prompt or is_small_talk(prompt):
        return ""
    from holdfast.search.hook_lookup import records_for_prompt

    # The cut comes before what was told is dropped, so that asking again does not bring the next best.
    found = records_for_prompt(workspace, prompt, limit=_MOST)
    new = [record for record in found if not conversation.knows(record.id)]
    if not new:
        return ""
    from holdfast.hooks.quoting import quoted

    items = quoted(workspace, conversation, new, _ROOM)
    return "\n".join(["Records that match this prompt:", *items]) if items else ""
