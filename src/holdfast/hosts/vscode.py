"""VS Code. Its hooks serve both of its engines, Local and Copilot."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.copilot import Copilot
from holdfast.hosts.host import Host, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class VsCode(Copilot):
    name, title, actor, mcp_clients = "vscode", "VS Code", "vscode", ("Visual Studio Code",)
    events = {**Host.events, "PreCompact": "compact", "SubagentStop": "subagent_stop"}
    programs, project_files = ("code",), (".vscode", ".github/copilot-instructions.md")
    project_step = "VS Code: trust the holdfast server when asked. For its Copilot sessions, also install `copilot`."
    user_step = "VS Code: for its Copilot sessions, also install `copilot`."

    def user_folder(self) -> Path:
        windows = env_folder("APPDATA") if os.environ.get("APPDATA") else None
        usual = {"win32": windows, "darwin": Path.home() / "Library/Application Support"}
        return (usual.get(sys.platform) or env_folder("XDG_CONFIG_HOME", ".config")) / "Code/User"

    def hooks_file(self, project: Path | None) -> Path:
        return (project / ".github" if project else Path.home() / ".copilot") / "hooks/holdfast.json"

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, JsonServer

        server = {"type": "stdio", "command": site.program, "args": ["mcp"], "cwd": "${workspaceFolder}"}
        return [
            JsonHooks(self.hooks_file(site.project), self.handlers(site)),
            JsonServer(self.folder(site) / "mcp.json", "servers", server),
            site.skill(),
        ]


HOST = VsCode()
