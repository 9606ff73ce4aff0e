"""Codex."""

from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, env_folder

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site

# Codex starts a server with almost no environment, and these say where memory and the model are.
_FORWARDED = ["HOLDFAST_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"]
_START_SECONDS = 30  # Importing the MCP SDK can take a busy machine longer than Codex would wait.


class Codex(Host):
    name, title, actor, mcp_client = "codex", "Codex", "codex", "codex-mcp-client"
    matchers = {"before": "Bash|apply_patch|mcp__holdfast__wrap", "tool": "Bash|apply_patch"}
    programs, project_files = ("codex",), (".codex",)
    project_step = "Codex: trust the project, then trust the new hooks in `/hooks`. It skips them until then."
    user_step = "Codex: trust the new hooks in `/hooks`. It skips them until then."

    def user_folder(self) -> Path:
        return env_folder("CODEX_HOME", ".codex")

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, TomlServer

        commands = {"command": site.posix(self.name), "commandWindows": site.powershell(self.name)}
        handler = {"type": "command", **commands, "timeout": TIMEOUT_SECONDS}
        server = {"command": site.program, "args": ["mcp"], "env_vars": _FORWARDED}
        return [
            JsonHooks(self.folder(site) / "hooks.json", self.hook_groups(handler)),
            TomlServer(self.folder(site) / "config.toml", server | {"startup_timeout_sec": _START_SECONDS}),
            site.skill(),
        ]


HOST = Codex()
