"""The agent hosts, and what each calls the moments of a conversation."""

from collections.abc import Mapping
from typing import Literal

from holdfast.model.shape import Shape

Moment = Literal["start", "prompt", "tool", "stop", "compact"]

# Claude Code cuts a hook's output at 10,000 characters, and Codex at 2,500 tokens of four bytes each. The
# other hosts state no cap, and get the same, so that no hook floods a context.
OUTPUT_BYTES = 9_500
# Core memory of this size leaves room for the frame and the current thread.
CORE_BYTES = 6_000

PROBE = "holdfast-doctor"
"""The session that `doctor` starts. It gets a reply even when there is nothing to say."""


class Host(Shape):
    """`events` are the ones that `install` subscribes to. `imports` is the instruction file that can load others."""

    name: str
    title: str
    actor: str
    events: dict[str, Moment]
    imports: str | None = None


_CLAUDE_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "stop",
}

HOSTS = {
    host.name: host
    for host in (
        # A rule of its own, because creating CLAUDE.md can stop a host from falling back on AGENTS.md.
        Host("claude", "Claude Code", "claude-code", _CLAUDE_EVENTS, ".claude/rules/holdfast.md"),
        Host("codex", "Codex", "codex", _CLAUDE_EVENTS),
        Host(
            "gemini",
            "Gemini CLI",
            "gemini",
            {
                "SessionStart": "start",
                "BeforeAgent": "prompt",
                "AfterTool": "tool",
                "PreCompress": "compact",
                "AfterAgent": "stop",
            },
            "GEMINI.md",
        ),
        Host(
            "cursor",
            "Cursor",
            "cursor",
            {"sessionStart": "start", "postToolUse": "tool", "preCompact": "compact", "stop": "stop"},
        ),
        Host(
            "vscode",
            "VS Code",
            "vscode",
            {"SessionStart": "start", "PostToolUse": "tool", "PreCompact": "compact", "Stop": "stop"},
        ),
        # OpenCode has no command hooks. The plugin that `install` writes speaks as Claude Code does.
        Host("opencode", "OpenCode", "opencode", _CLAUDE_EVENTS),
    )
}

_ALIASES = {
    "claude-code": "claude",
    "gemini-cli": "gemini",
    "codex-cli": "codex",
    "copilot": "vscode",
    "code": "vscode",
}


def host_name(spelling: str) -> str:
    """The name that a host has here, however a person spelled it."""
    name = spelling.strip().lower()
    return _ALIASES.get(name, name)


def hooks_disabled(environment: Mapping[str, str]) -> bool:
    """Whether `HOLDFAST_DISABLE` turns every hook off."""
    return environment.get("HOLDFAST_DISABLE", "").strip().lower() not in ("", "0", "false", "no")
