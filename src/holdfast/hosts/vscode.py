"""VS Code."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, Json, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class VsCode(Host):
    name, title, actor, mcp_client = "vscode", "VS Code", "vscode", "Visual Studio Code"
    events = {**Host.events, "PreCompact": "compact"}
    programs, project_files = ("code",), (".vscode", ".github/copilot-instructions.md")
    project_step = "VS Code: trust the holdfast server when asked."

    def stop_reply(self, event: str, text: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": event} | super().stop_reply(event, text)}

    def user_folder(self) -> Path:
        windows = env_folder("APPDATA") if os.environ.get("APPDATA") else None
        usual = {"win32": windows, "darwin": Path.home() / "Library/Application Support"}
        return (usual.get(sys.platform) or env_folder("XDG_CONFIG_HOME", ".config")) / "Code/User"

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, JsonServer

        hooks = site.base / (".copilot" if site.is_user else ".github") / "hooks/holdfast.json"
        commands = {"command": site.posix(self.name), "windows": site.powershell(self.name)}
        handler = {"type": "command", **commands, "timeout": TIMEOUT_SECONDS}
        server = {"type": "stdio", "command": site.program, "args": ["mcp"], "cwd": "${workspaceFolder}"}
        return [
            JsonHooks(hooks, dict.fromkeys(self.events, handler)),
            JsonServer(self.folder(site) / "mcp.json", "servers", server),
            site.skill(),
        ]


HOST = VsCode()
