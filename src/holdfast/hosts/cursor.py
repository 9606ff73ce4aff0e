"""Cursor."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, Json, json_object

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class Cursor(Host):
    name, title, actor, mcp_clients = "cursor", "Cursor", "cursor", ("cursor-vscode", "Cursor")
    events = {
        "sessionStart": "start",
        "subagentStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "before",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "preCompact": "compact",
        "stop": "stop",
        "sessionEnd": "end",
    }
    other_events = {}
    wirings = ("cursor", "claude")
    programs, project_files = ("cursor", "cursor-agent"), (".cursor", ".cursorrules")
    project_step = "Cursor: enable the holdfast server in its MCP settings."

    def normalize(self, payload: Json) -> Json:
        final = payload.get("loop_count") or payload.get("status") in ("aborted", "error")
        own = {
            "session_id": payload.get("conversation_id"),
            "agent_id": payload.get("subagent_id"),
            "cwd": payload.get("cwd") or _root(payload),
            "tool_response": json_object(payload.get("tool_output")) or payload.get("tool_output"),
            "error": payload.get("error_message"),
            "stop_hook_active": final,
        }
        return payload | {key: value for key, value in own.items() if value}

    def context_reply(self, event: str, text: str) -> Json:
        return {"additional_context": text}

    def deny_reply(self, event: str, text: str) -> Json:
        return {"permission": "deny", "user_message": text, "agent_message": text}

    def stop_reply(self, event: str, text: str) -> Json:
        return {"followup_message": text}

    def hooks_file(self, project: Path | None) -> Path:
        return (project / ".cursor" if project else self.user_folder()) / "hooks.json"

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, JsonServer

        # Cursor may put a pipe before the command or a here-document after it, in sh or in PowerShell.
        handler = {"command": site.plain(self.name), "timeout": TIMEOUT_SECONDS}
        handlers = dict.fromkeys(self.events, handler) | {"preToolUse": handler | {"matcher": "Shell|Write"}}
        # Cursor does not promise to start a server in the project.
        server = {"type": "stdio", "command": site.program, "args": ["mcp", "--cwd", "${workspaceFolder}"]}
        return [
            JsonHooks(self.hooks_file(site.project), handlers, {"version": 1}),
            JsonServer(self.folder(site) / "mcp.json", "mcpServers", server),
            site.skill(),
        ]


def _root(payload: Json) -> str:
    """Of the folders that the editor has open, the one that a tool call is about, or else the first."""
    given = payload.get("workspace_roots")
    roots = [root for root in given if isinstance(root, str)] if isinstance(given, list) else []
    named = [value + os.sep for value in payload["tool_input"].values() if isinstance(value, str)]
    holding = [root for root in roots if any(path.startswith(os.path.join(root, "")) for path in named)]
    return max(holding, key=len) if holding else next(iter(roots), "")


HOST = Cursor()
