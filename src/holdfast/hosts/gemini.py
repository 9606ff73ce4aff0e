"""Gemini CLI."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, Json, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class Gemini(Host):
    name, title, actor, mcp_clients = "gemini", "Gemini CLI", "gemini", ("gemini-cli-mcp-client",)
    events = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before",
        "AfterTool": "tool",
        "PreCompress": "compact",
        "AfterAgent": "stop",
        "SessionEnd": "end",
    }
    other_events = {}
    # The automatic PreCompress comes before every request, whether or not Gemini goes on to compress.
    matchers = {
        "before": "run_shell_command|mcp_holdfast_wrap",
        "tool": "read_file|read_many_files|write_file|replace|run_shell_command",
        "compact": "manual",
    }
    takes_context_before = False
    # What Gemini has its model say after a summary. Inside a tool's output the quotes would be escaped.
    compaction_mark = b':"Got it. Thanks for the additional context!"'
    programs, project_files = ("gemini",), (".gemini", "GEMINI.md")
    project_step = "Gemini CLI: trust the folder."

    def normalize(self, payload: Json) -> Json:
        """Gemini puts the start hook's reply before the first prompt, and an exit code after a command's output."""
        own = {"last_assistant_message": payload.get("prompt_response")}
        if isinstance(prompt := payload.get("prompt"), str):
            own["prompt"] = prompt.rpartition("</hook_context>")[2]
        if isinstance(response := payload.get("tool_response"), dict):
            own |= {"tool_response": response.get("llmContent"), "error": response.get("error")}
            if payload.get("tool_name") == "run_shell_command" and isinstance(text := own["tool_response"], str):
                codes = re.findall(r"(?m)^Exit Code: (-?\d{1,10})$", text[-500:])
                own["exit_code"] = int(codes[-1]) if codes else 0
        return payload | own

    def deny_reply(self, event: str, text: str) -> Json:
        return {"decision": "deny", "reason": text}

    def stop_reply(self, event: str, text: str) -> Json:
        return {"decision": "deny", "reason": text}

    def user_folder(self) -> Path:
        return env_folder("GEMINI_CLI_HOME") / ".gemini"

    def imports_file(self, project: Path | None) -> Path | None:
        return project / "GEMINI.md" if project else None  # Gemini imports only from the project.

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, JsonServer

        settings = self.folder(site) / "settings.json"
        handler = {"name": "holdfast", "type": "command", "command": site.portable(self.name)}
        return [
            JsonHooks(settings, self.hook_groups(handler | {"timeout": TIMEOUT_SECONDS * 1000})),
            JsonServer(settings, "mcpServers", {"command": site.program, "args": ["mcp"]}),
            site.skill(),
        ]


HOST = Gemini()
