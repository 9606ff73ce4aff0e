"""GitHub Copilot CLI. VS Code's Copilot sessions run on the same engine."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, Json, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class Copilot(Host):
    """It shares a hooks folder with VS Code's Local engine, so each reply is in the forms of both."""

    name, title, actor, mcp_clients = "copilot", "Copilot CLI", "copilot", ("copilot-cli",)
    events = {**Host.events, "PostToolUseFailure": "tool", "PreCompact": "compact", "SessionEnd": "end"}
    wirings = ("copilot", "vscode", "claude")
    programs, project_files = ("copilot",), (".github/copilot", ".github/copilot-instructions.md")
    project_step = "Copilot CLI: trust the folder."

    def normalize(self, payload: Json) -> Json:
        own: Json = {}
        if parent := payload.get("parent_agent_id"):
            own |= {"session_id": parent, "stop_hook_active": True}  # A subagent has nothing to wrap.
        if "agentName" in payload and "hook_event_name" not in payload:
            own |= {"hook_event_name": "SubagentStart", "agent_id": payload.get("agent_id") or payload["agentName"]}
        if isinstance(prompt := payload.get("prompt"), str):  # A subagent's begins with the reply to its start.
            own["prompt"] = prompt.rpartition("</holdfast-memory>")[2]
        result = payload.get("tool_result")
        if isinstance(result, dict) and isinstance(text := result.get("text_result_for_llm"), str):
            ended = re.search(r"exit code (-?\d{1,10})>\s*\Z", text[-100:])
            own |= {"tool_response": text, "exit_code": int(ended[1]) if ended else None}
        return payload | own

    def context_reply(self, event: str, text: str) -> Json:
        return _in_both_forms(event, {"additionalContext": text})

    def deny_reply(self, event: str, text: str) -> Json:
        return _in_both_forms(event, {"permissionDecision": "deny", "permissionDecisionReason": text})

    def stop_reply(self, event: str, text: str) -> Json:
        return _in_both_forms(event, {"decision": "block", "reason": text})

    def user_folder(self) -> Path:
        return env_folder("COPILOT_HOME", ".copilot")

    def hooks_file(self, project: Path | None) -> Path:
        return (project / ".github" if project else self.user_folder()) / "hooks/holdfast-copilot.json"

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, JsonServer
        from holdfast.hosts.registry import load_host

        hooks = JsonHooks(self.hooks_file(site.project), self.handlers(site), {"version": 1})
        if site.is_user:
            entry = {"type": "stdio", "command": site.program, "args": ["mcp"], "tools": ["*"]}
            return [hooks, JsonServer(self.user_folder() / "mcp-config.json", "mcpServers", entry), site.skill()]
        # In a project it reads Claude Code's `.mcp.json`.
        shared = [part for part in load_host("claude").parts(site) if isinstance(part, JsonServer)]
        return [hooks, *shared, site.skill()]

    def handlers(self, site: "Site") -> dict[str, Json]:
        """For each event, a handler with a command for every system. The engines differ on the key for Windows."""
        windows = dict.fromkeys(("windows", "powershell"), site.powershell(self.name))
        handler = {"type": "command", "command": site.posix(self.name), **windows, "timeout": TIMEOUT_SECONDS}
        before = handler | {"matcher": "Bash|Write|holdfast-wrap"}
        return {event: before if moment == "before" else handler for event, moment in self.events.items()}


def _in_both_forms(event: str, fields: Json) -> Json:
    return fields | {"hookSpecificOutput": {"hookEventName": event} | fields}


HOST = Copilot()
