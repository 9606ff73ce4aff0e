"""Claude Code."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, Json, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class Claude(Host):
    name, title, actor, mcp_client = "claude", "Claude Code", "claude-code", "claude-code"
    events = {**Host.events, "PostToolUseFailure": "tool", "PostCompact": "summary", "SessionEnd": "end"}
    matchers = {
        "before": "Write|Bash|PowerShell|mcp__holdfast__wrap|mcp__plugin_holdfast_holdfast__wrap",
        "tool": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell",
    }
    programs, project_files = ("claude",), (".claude", "CLAUDE.md")
    project_step = "Claude Code: trust the folder, and approve the holdfast server when asked."

    def normalize(self, payload: Json) -> Json:
        """A command that fails goes to another event, so one that comes here has passed, unless it is still running."""
        response = payload.get("tool_response")
        ended = isinstance(response, dict) and "stdout" in response and not response.get("backgroundTaskId")
        return payload | {"exit_code": 0} if ended else payload

    def is_duplicate(self, payload: Json, project: Path) -> bool:
        """VS Code runs these hooks too, and adds a timestamp. Where it has hooks of its own, those answer."""
        return "timestamp" in payload and os.path.exists(project / ".github/hooks/holdfast.json")

    def stop_reply(self, event: str, text: str) -> Json:
        """Context also keeps the turn going, and unlike a block it is not shown as an error."""
        return self.context_reply(event, text)

    def user_folder(self) -> Path:
        return env_folder("CLAUDE_CONFIG_DIR", ".claude")

    def imports_file(self, project: Path | None) -> Path:
        """A rule file, because creating CLAUDE.md can stop a host from falling back on AGENTS.md."""
        return (project / ".claude" if project else self.user_folder()) / "rules/holdfast.md"

    def import_name(self, path: str) -> str:
        return path.replace(" ", "\\ ")

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, JsonServer

        # On Windows too, Claude Code runs hooks in Git's bash.
        handler = {"type": "command", "command": site.posix(self.name), "timeout": TIMEOUT_SECONDS}
        servers = env_folder("CLAUDE_CONFIG_DIR") / ".claude.json" if site.is_user else site.base / ".mcp.json"
        return [
            JsonHooks(self.folder(site) / "settings.json", self.hook_groups(handler)),
            JsonServer(servers, "mcpServers", {"command": site.program, "args": ["mcp"], "alwaysLoad": True}),
            site.skill(self.folder(site)),
        ]


HOST = Claude()
