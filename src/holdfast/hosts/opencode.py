"""OpenCode. It has no command hooks, so `install` writes a plugin that sends Claude Code's events."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import Host, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site


class OpenCode(Host):
    name, title, actor, mcp_clients = "opencode", "OpenCode", "opencode", ("opencode",)
    takes_context_before = False
    programs, project_files = ("opencode",), (".opencode", "opencode.json", "opencode.jsonc")

    def user_folder(self) -> Path:
        return env_folder("XDG_CONFIG_HOME", ".config") / "opencode"

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonServer
        from holdfast.hosts.parts import OwnFile

        source = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        line = json.dumps([site.program, "hook", *site.hook_arguments(self.name).split()])
        plugin = source.replace(json.dumps(["holdfast", "hook", self.name]), line)
        folder = self.user_folder() if site.is_user else site.base
        settings = folder / ("opencode.jsonc" if os.path.lexists(folder / "opencode.jsonc") else "opencode.json")
        server = {"type": "local", "command": [site.program, "mcp"], "enabled": True}
        heading = {"$schema": "https://opencode.ai/config.json"}  # OpenCode would add it, and leave the file dirty.
        return [
            OwnFile(self.folder(site) / "plugins/holdfast.js", plugin, runs=site.portable(self.name)),
            JsonServer(settings, "mcp", server, heading),
            site.skill(),
        ]


HOST = OpenCode()
