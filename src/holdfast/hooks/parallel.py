"""After an edit: a word, once, if another live conversation has edited the same file."""

import os
import time

from holdfast.store.conversations import Conversation
from holdfast.store.trails import LIVE_SECONDS, Trail, Trails
from holdfast.workspace import Workspace

_LISTED_FILES = 5


def about_parallel_edits(workspace: Workspace, conversation: Conversation, session: str, files: list[str]) -> str:
    """A line for each other conversation that has edited some of these files, which this one has just edited."""
    trails = list(Trails(workspace.cache_dir).heard_within(LIVE_SECONDS)) if files else []
    own = next((trail for trail in trails if trail.id == session), None)
    lines = []
    for other in trails:
        # In one worktree, a conversation that was quiet before this one began is its predecessor.
        if own and other is not own and other.is_live and (other.worktree != own.worktree or other.overlaps(own)):
            shared = [path for path in files if path in other.files and conversation.tell(f"shared-{path}")]
            lines += [_line(own, other, shared)] if shared else []
    return "\n".join(lines)


def _line(own: Trail, other: Trail, files: list[str]) -> str:
    from holdfast.hooks.framing import inert_line

    named = ", ".join(files[:_LISTED_FILES]) + ", ..." * (len(files) > _LISTED_FILES)
    place = "this worktree" if other.worktree == own.worktree else f"the worktree {os.path.basename(other.worktree)}"
    place += f", on {other.branch}" * bool(other.branch and other.branch != own.branch)
    heard = f"last heard {max(round((time.time() - other.heard) / 60), 1)} min ago"
    line = f"Another conversation ({other.host}, in {place}; {heard}) has also edited {named}."
    return inert_line(line, 600) + " Your changes may collide with its changes."
