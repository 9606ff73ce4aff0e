"""Noting a conversation's trail as its events pass. What a command printed is never noted."""

import os
import time
from typing import Any

from holdfast.git.repository import Repository
from holdfast.hooks.events import Event
from holdfast.model.errors import HoldfastError
from holdfast.store.conversations import PROBE
from holdfast.store.trails import Trail, Trails
from holdfast.workspace import Workspace

_FIRST_PROMPT_BYTES, _PROMPT_BYTES, _COMMAND_BYTES, _SUMMARY_BYTES, _PATH_BYTES = 600, 300, 300, 2_000, 300
_LAST_PROMPTS = 3
# These exit with 1 to say that they found nothing, or a difference.
_LOOKUPS = frozenset(("grep", "rg", "ls", "find", "cat", "which", "test", "[", "diff", "head", "tail"))


def note_event(workspace: Workspace, event: Event) -> list[str]:
    """Add to the trail what the event shows, and return the files that it edited. A failure costs only a warning."""
    if workspace.found_repository is None or workspace.dry_run or event.conversation.endswith(PROBE):
        return []
    trails = Trails(workspace.cache_dir)
    if event.moment == "start":
        trails.drop_expired()
    trails.touch(event.session)
    if (event.moment == "before" and not _calls_wrap(event)) or not workspace.settings.hooks.trail:
        return []
    try:
        return _note(workspace, trails, event)
    except (OSError, HoldfastError) as error:
        workspace.warn("IO_ERROR", f"the trail was not written: {error}")
        return []


def _edited_files(workspace: Workspace, event: Event) -> tuple[Repository, list[str]]:
    """The worktree that a tool call edits in, which need not be the one it started in, and the paths from its root."""
    from holdfast.hooks.worktrees import files_of

    holder, touches = files_of(workspace, event)
    files = [path for path, edited in touches.items() if edited and not os.path.isdir(holder.repository.root / path)]
    worktree = (holder if files else workspace).repository
    # A record's file name gives its title away, and it may be for people only.
    return worktree, [path for path in files if not path.startswith(workspace.settings.memory.dir + "/")]


def _note(workspace: Workspace, trails: Trails, event: Event) -> list[str]:
    name = event.session
    known = trails.get(name) or Trail(name)
    if known.wrapping and (event.moment in ("prompt", "stop") or (event.moment == "tool" and _calls_wrap(event))):
        from holdfast.working.trail_wraps import finish_wrap

        finish_wrap(workspace, known)
    worktree, files = _edited_files(workspace, event) if event.moment == "tool" else (workspace.repository, [])
    changes = _changes(event, known) | {"host": event.host.actor, "ended": event.moment == "end"}
    if files or not known.files or known.worktree == os.fspath(worktree.root):
        changes |= {"worktree": os.fspath(worktree.root), "branch": worktree.branch() or ""}
    if files:
        changes["head"] = worktree.head() or ""
    prompt = _prompt(event)
    files = [path if path in known.files else _scrubbed(path, _PATH_BYTES, guess=False) for path in files]

    def noted(trail: Trail) -> Trail:
        earlier = [path for path in trail.files if path not in files]
        return trail.replace(**changes, prompts=_with_prompt(trail.prompts, prompt), files=[*earlier, *files])

    if noted(known) != known:
        trails.update(name, noted)
    return files


def _changes(event: Event, known: Trail) -> dict[str, Any]:
    if event.moment == "before":
        return {"wrapping": time.time()}
    if event.moment == "tool":
        return _outcome(event, known)
    if event.subagent:
        return {}
    if event.summary:
        return {"summary": _scrubbed(event.summary, _SUMMARY_BYTES)}
    return {"interrupted": event.moment == "prompt"} if event.moment in ("prompt", "stop") else {}


def _outcome(event: Event, known: Trail) -> dict[str, Any]:
    if event.failed is None or not (event.failed or known.still_failing) or not (command := _command(event).strip()):
        return {}
    if not event.failed:
        return {"passed_later": True} if _scrubbed(command, _COMMAND_BYTES) == known.failed_command else {}
    if command.split(None, 1)[0] in _LOOKUPS and "&&" not in command:
        return {}
    return {"failed_command": _scrubbed(command, _COMMAND_BYTES), "passed_later": False}


def _prompt(event: Event) -> str:
    if event.moment != "prompt" or event.subagent:
        return ""
    from holdfast.hooks.prompts import is_small_talk

    return "" if is_small_talk(event.prompt) else _scrubbed(event.prompt, _FIRST_PROMPT_BYTES)


def _with_prompt(prompts: list[str], prompt: str) -> list[str]:
    if not prompt or not prompts:
        return prompts or [prompt] * bool(prompt)
    from holdfast.hooks.framing import cut

    # A host that runs both the user's hooks and the project's sends every prompt twice.
    if prompts[-1] in (prompt, short := cut(prompt, _PROMPT_BYTES)):
        return prompts
    return [prompts[0], *[*prompts[1:], short][-_LAST_PROMPTS:]]


def _scrubbed(text: str, room: int, *, guess: bool = True) -> str:
    from holdfast.hooks.scrubbing import scrubbed

    return scrubbed(text, room, guess=guess)


def _command(event: Event) -> str:
    from holdfast.hooks.touches import shell_command

    return shell_command(event.tool, event.tool_input)


def _calls_wrap(event: Event) -> bool:
    if event.tool.endswith("wrap"):
        return "holdfast" in event.tool
    command = str(event.tool_input.get("command") or event.tool_input.get("cmd"))
    return "holdfast wrap" in command or "holdfast memory wrap" in command
