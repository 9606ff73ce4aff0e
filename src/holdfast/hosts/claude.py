"""Claude Code."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, Json, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class Claude(Host):
    name, title, actor, mcp_clients = "claude", "Claude Code", "claude-code", ("claude-code",)
    events = {**Host.events, "PostToolUseFailure": "tool", "PostCompact": "summary", "SessionEnd": "end"}
    matchers = {
        "before": "Write|Bash|PowerShell|mcp__holdfast__wrap|mcp__plugin_holdfast_holdfast__wrap",
        "tool": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell",
    }
    programs, project_files = ("claude",), (".claude", "CLAUDE.md")
    project_step = "Claude Code: trust the folder, and approve the holdfast server when asked."

    def sender(self, payload: Json) -> str:
        """Cursor, Copilot and VS Code run these hooks too, each with its own events and replies."""
        if "cursor_version" in payload or "conversation_id" in payload:
            return "cursor"
        if "timestamp" in payload:
            return "copilot" if os.environ.get("COPILOT_CLI") else "vscode"
        return self.name

    def normalize(self, payload: Json) -> Json:
        if str(payload.get("prompt")).lstrip().startswith("<task-notification>"):
            return payload | {"prompt": ""}  # The host reports that a background task has ended. Nobody typed it.
        if isinstance(summary := payload.get("compact_summary"), str):
            # The model's deliberation comes first, and is often longer than a trail can keep.
            summary = summary.partition("</analysis>")[2] or summary
            return payload | {"compact_summary": summary.strip().removeprefix("<summary>").removesuffix("</summary>")}
        # A command that fails goes to another event, so one that comes here has passed, unless it is still running.
        response = payload.get("tool_response")
        ended = isinstance(response, dict) and "stdout" in response and not response.get("backgroundTaskId")
        return payload | {"exit_code": 0} if ended else payload

    def stop_reply(self, event: str, text: str) -> Json:
        """Context also keeps the turn going, and unlike a block it is not shown as an error."""
        return self.context_reply(event, text)

    def user_folder(self) -> Path:
        return env_folder("CLAUDE_CONFIG_DIR", ".claude")

    def hooks_file(self, project: Path | None) -> Path:
        return (project / ".claude" if project else self.user_folder()) / "settings.json"

    def imports_file(self, project: Path | None) -> Path:
        """A rule file, because creating CLAUDE.md can stop a host from falling back on AGENTS.md."""
        return (project / ".claude" if project else self.user_folder()) / "rules/holdfast.md"

    def import_name(self, path: str) -> str:
        return path.replace(" ", "\\ ")

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, JsonServer

        servers = env_folder("CLAUDE_CONFIG_DIR") / ".claude.json" if site.is_user else site.base / ".mcp.json"
        return [
            JsonHooks(self.hooks_file(site.project), self.hooks(site.portable(self.name))),
            JsonServer(servers, "mcpServers", self.server(site.program)),
            site.skill(self.folder(site)),
        ]

    def hooks(self, command: str) -> dict[str, Json]:
        """The entry for each event, in the settings and in the plugin."""
        return self.hook_groups({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS})

    def server(self, program: str) -> Json:
        """The MCP server's entry, in the settings and in the plugin."""
        return {"command": program, "args": ["mcp"], "alwaysLoad": True}


HOST = Claude()
