"""Codex."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.hosts.host import TIMEOUT_SECONDS, Host, Json, env_folder, json_object

if TYPE_CHECKING:
    from holdfast.hosts.parts import Part
    from holdfast.hosts.site import Site

# Codex starts a server with almost no environment, and these say where memory and the model are.
_FORWARDED = ["HOLDFAST_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"]
# And these say how to fetch the model.
_PROXIES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"]
_FOR_DOWNLOADS = ["HF_ENDPOINT", "HF_TOKEN", "SSL_CERT_FILE", "SSL_CERT_DIR", *_PROXIES, *map(str.lower, _PROXIES)]
_TRANSCRIPT_BYTES = 2_000_000
_START_SECONDS = 30  # Importing the MCP SDK can take a busy machine longer than Codex would wait.


class Codex(Host):
    name, title, actor, mcp_clients = "codex", "Codex", "codex", ("codex-mcp-client",)
    matchers = {"before": "Bash|apply_patch|mcp__holdfast__wrap", "tool": "Bash|apply_patch"}
    programs, project_files = ("codex",), (".codex",)
    project_step = "Codex: trust the project, then trust the new hooks in `/hooks`. It skips them until then."
    user_step = "Codex: trust the new hooks in `/hooks`. It skips them until then."

    def normalize(self, payload: Json) -> Json:
        """An event has a command's output, but only the transcript has its exit code."""
        path, call = payload.get("transcript_path"), payload.get("tool_use_id")
        if payload.get("tool_name") == "Bash" and "tool_response" in payload and isinstance(path, str):
            return payload | {"exit_code": _exit_code(path, str(call))}
        return payload

    def user_folder(self) -> Path:
        return env_folder("CODEX_HOME", ".codex")

    def parts(self, site: "Site") -> list["Part"]:
        from holdfast.hosts.entries import JsonHooks, TomlServer

        commands = {"command": site.posix(self.name), "commandWindows": site.powershell(self.name)}
        handler = {"type": "command", **commands, "timeout": TIMEOUT_SECONDS}
        server = {
            "command": site.program,
            "args": ["mcp"],
            "env_vars": _FORWARDED,
            "startup_timeout_sec": _START_SECONDS,
        }
        return [
            JsonHooks(self.folder(site) / "hooks.json", self.hook_groups(handler)),
            TomlServer(self.folder(site) / "config.toml", server | {"env_vars": _FORWARDED + _FOR_DOWNLOADS}, server),
            site.skill(),
        ]


def _exit_code(transcript: str, call: str) -> object:
    """The exit code of a call that has just ended, or None if the transcript does not have it yet."""
    if not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TRANSCRIPT_BYTES))
        tail = file.read(_TRANSCRIPT_BYTES)
    at = tail.rfind(f'"type":"CommandExecution","id":"{call}"'.encode("utf-8", "replace"))
    line = tail[tail.rfind(b"\n", 0, at) + 1 :].partition(b"\n")[0] if at >= 0 else b""
    match json_object(line.decode("utf-8", "replace")):
        case {"payload": {"item": {"exit_code": code}}}:
            return code
    return None


HOST = Codex()
