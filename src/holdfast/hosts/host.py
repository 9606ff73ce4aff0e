"""The base class of an agent host. The defaults are Claude Code's hook protocol, which most hosts follow.

A hook imports this module and its own host's, so both import the install machinery only inside `parts`.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site

# `start` is a session's or a subagent's. `before` comes before a tool runs, and `tool` after it, whether or not it
# failed. `summary` hands over the host's own summary of a compaction, and takes no reply. Nor does `end`.
Moment = Literal["start", "prompt", "before", "tool", "stop", "compact", "summary", "subagent_stop", "end"]
Json = dict[str, Any]
TIMEOUT_SECONDS = 10


class Host:
    """What is particular to one host: its events, its replies and its settings files."""

    name: str
    title: str
    actor: str
    mcp_clients: tuple[str, ...] = ()  # Its names in the MCP handshake.
    wirings: tuple[str, ...] = ()  # If it also runs other hosts' hooks: whose it runs, the preferred ones first.
    # The events that `install` subscribes to, and others that are answered when somebody wires them by hand.
    events: Mapping[str, Moment] = {
        "SessionStart": "start",
        "SubagentStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "tool",
        "Stop": "stop",
    }
    other_events: Mapping[str, Moment] = {"PreCompact": "compact", "PostCompact": "compact"}
    matchers: Mapping[Moment, str] = {}  # The tools, or other causes, for which the host calls at a moment.
    takes_context_before = True  # Whether text can reach the model before a tool runs, other than as a denial.
    compaction_mark = b""  # Text in its transcript that shows an automatic compaction, if no event does.
    programs: tuple[str, ...] = ()  # `install` detects the host by these on PATH, or by these files in a project.
    project_files: tuple[str, ...] = ()
    project_step = user_step = ""

    def sender(self, payload: Json) -> str:
        """The name of the host that sent an event to this host's hook."""
        return self.name

    def normalize(self, payload: Json) -> Json:
        """An event with Claude Code's keys and meanings, and `exit_code` where the host tells a command's."""
        return payload

    def context_reply(self, event: str, text: str) -> Json:
        """The reply that adds text to the model's context."""
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def deny_reply(self, event: str, text: str) -> Json:
        """The reply that refuses a tool call, and gives the model the reason. No reply ever allows one."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": event} | decision}

    def stop_reply(self, event: str, text: str) -> Json:
        """The reply that makes the agent read the text before it stops."""
        return {"decision": "block", "reason": text}

    def user_folder(self) -> Path:
        """The folder of this user's settings."""
        return Path.home() / f".{self.name}"

    def hooks_file(self, project: Path | None) -> Path | None:
        """The file, of a project or else of the user, with its hooks. Only a host in some `wirings` needs to say."""
        return None

    def imports_file(self, project: Path | None) -> Path | None:
        """The instruction file, of a project or else of the user, whose `@path` lines load other files."""
        return None

    def import_name(self, path: str) -> str:
        """A path as an `@` line spells it."""
        return path

    def parts(self, site: "Site") -> list["Part"]:
        """What `install` writes: the hooks, the MCP server and the skill."""
        raise NotImplementedError

    def folder(self, site: "Site") -> Path:
        """The folder of the project's settings or the user's."""
        return self.user_folder() if site.is_user else site.base / f".{self.name}"

    def step(self, site: "Site") -> str:
        """What a person must do before the host uses these settings, if anything."""
        return self.user_step if site.is_user else self.project_step

    def hook_groups(self, handler: Json) -> dict[str, Json]:
        """For each event, a group that holds the handler and the moment's matcher."""
        matchers = {moment: {"matcher": matcher} for moment, matcher in self.matchers.items()}
        return {event: matchers.get(moment, {}) | {"hooks": [handler]} for event, moment in self.events.items()}


def json_object(value: object) -> Json | None:
    """The object that a value is, or that it spells in JSON."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def env_folder(variable: str, default: str = "") -> Path:
    """The folder that an environment variable names, or else `default` in the home folder."""
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else Path.home() / default


def hooks_disabled(environment: Mapping[str, str]) -> bool:
    """Whether `HOLDFAST_DISABLE` turns every hook off."""
    return environment.get("HOLDFAST_DISABLE", "").strip().lower() not in ("", "0", "false", "no")
