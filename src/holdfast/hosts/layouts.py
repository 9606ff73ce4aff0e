"""What `install` writes for each host, and where."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from holdfast.git.repository import Repository
from holdfast.hosts.commands import posix_hook, powershell_hook, running_program
from holdfast.hosts.entries import Entry, JsonHooks, JsonServer, TomlServer
from holdfast.hosts.folders import claude_user_servers, user_folder
from holdfast.hosts.guidance import SKILL
from holdfast.hosts.parts import NAME, GitHook, OwnFile, Part
from holdfast.model.errors import HoldfastError
from holdfast.model.hosts import HOSTS

_TIMEOUT_SECONDS = 10
_START_SECONDS = 30  # Importing the MCP SDK can take a busy machine longer than Codex would wait.
_GIT_HOOKS = ("post-checkout", "post-commit", "post-merge", "post-rewrite")
# Codex starts a server with almost no environment, and these say where memory and the model are.
_FORWARDED = ["HOLDFAST_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"]
_PROJECT_STEPS = {
    "claude": "Claude Code: trust the folder, and approve the holdfast server when asked.",
    "codex": "Codex: trust the project, then trust the new hooks in `/hooks`. It skips them until then.",
    "gemini": "Gemini CLI: trust the folder.",
    "cursor": "Cursor: enable the holdfast server in its MCP settings.",
    "vscode": "VS Code: trust the holdfast server when asked.",
}
_USER_STEPS = {"codex": "Codex: trust the new hooks in `/hooks`. It skips them until then."}


class Site:
    """Where settings go: a project's, which are committed and so name the program bare, or else the user's."""

    def __init__(self, repository: Repository | None) -> None:
        self.repository = repository
        self.is_user = repository is None
        self.base = repository.root if repository else Path.home()
        self.program = running_program() if self.is_user else NAME

    def folder(self, host: str) -> Path:
        """The host's own folder."""
        return user_folder(host) if self.is_user else self.base / f".{host}"

    def hook_arguments(self, host: str) -> str:
        """What follows `holdfast hook`."""
        return f"{host} --user" if self.is_user else host

    def posix(self, host: str) -> str:
        """The hook's command for `sh`."""
        return posix_hook(self.program, self.hook_arguments(host))

    def powershell(self, host: str) -> str:
        """The hook's command for PowerShell."""
        return powershell_hook(self.program, self.hook_arguments(host))

    def native(self, host: str) -> str:
        """The hook's command for a host that takes only one, and runs it in this system's shell."""
        return self.powershell(host) if os.name == "nt" else self.posix(host)


class Plugin(OwnFile):
    """The plugin that stands in for command hooks in OpenCode."""

    def __init__(self, site: Site) -> None:
        source = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        line = json.dumps([site.program, "hook", *site.hook_arguments("opencode").split()])
        content = source.replace(json.dumps([NAME, "hook", "opencode"]), line)
        super().__init__(site.folder("opencode") / f"plugins/{NAME}.js", content)
        self._command = site.native("opencode")

    def commands(self, text: str) -> list[str]:
        return [self._command] if text else []


def parts_of(host: str, site: Site) -> list[Part]:
    """A host's hooks, MCP server and skill."""
    return _LAYOUTS[host](site)


def step_for(host: str, site: Site) -> str | None:
    """What only a person can do before the host will use its new settings."""
    return (_USER_STEPS if site.is_user else _PROJECT_STEPS).get(host)


def _claude(site: Site) -> list[Part]:
    folder = site.folder("claude")
    # On Windows too, Claude Code runs hooks in Git's bash.
    handler = {"type": "command", "command": site.posix("claude"), "timeout": _TIMEOUT_SECONDS}
    tools = "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"
    servers = claude_user_servers() if site.is_user else site.base / ".mcp.json"
    return [
        JsonHooks(folder / "settings.json", _groups("claude", handler, tools)),
        JsonServer(servers, "mcpServers", {"command": site.program, "args": ["mcp"], "alwaysLoad": True}),
        OwnFile(folder / f"skills/{NAME}/SKILL.md", SKILL),
    ]


def _codex(site: Site) -> list[Part]:
    folder = site.folder("codex")
    commands = {"command": site.posix("codex"), "commandWindows": site.powershell("codex")}
    handler = {"type": "command", **commands, "timeout": _TIMEOUT_SECONDS}
    server = {"command": site.program, "args": ["mcp"], "env_vars": _FORWARDED, "startup_timeout_sec": _START_SECONDS}
    return [
        JsonHooks(folder / "hooks.json", _groups("codex", handler, "Bash|apply_patch")),
        TomlServer(folder / "config.toml", server),
        _shared_skill(site),
    ]


def _gemini(site: Site) -> list[Part]:
    settings = site.folder("gemini") / "settings.json"
    handler = {"name": NAME, "type": "command", "command": site.native("gemini"), "timeout": _TIMEOUT_SECONDS * 1000}
    tools = "read_file|read_many_files|write_file|replace|run_shell_command"
    return [
        JsonHooks(settings, _groups("gemini", handler, tools)),
        JsonServer(settings, "mcpServers", {"command": site.program, "args": ["mcp"]}),
        _shared_skill(site),
    ]


def _cursor(site: Site) -> list[Part]:
    folder = site.folder("cursor")
    handler = {"command": site.native("cursor"), "timeout": _TIMEOUT_SECONDS}
    # Cursor does not promise to start a server in the project.
    server = {"type": "stdio", "command": site.program, "args": ["mcp", "--cwd", "${workspaceFolder}"]}
    return [
        JsonHooks(folder / "hooks.json", dict.fromkeys(HOSTS["cursor"].events, handler), {"version": 1}),
        JsonServer(folder / "mcp.json", "mcpServers", server),
        _shared_skill(site),
    ]


def _vscode(site: Site) -> list[Part]:
    hooks = site.base / (".copilot" if site.is_user else ".github") / f"hooks/{NAME}.json"
    commands = {"command": site.posix("vscode"), "windows": site.powershell("vscode")}
    handler = {"type": "command", **commands, "timeout": _TIMEOUT_SECONDS}
    server = {"type": "stdio", "command": site.program, "args": ["mcp"], "cwd": "${workspaceFolder}"}
    return [
        JsonHooks(hooks, dict.fromkeys(HOSTS["vscode"].events, handler)),
        JsonServer(site.folder("vscode") / "mcp.json", "servers", server),
        _shared_skill(site),
    ]


def _opencode(site: Site) -> list[Part]:
    folder = site.folder("opencode") if site.is_user else site.base
    settings = folder / ("opencode.jsonc" if os.path.lexists(folder / "opencode.jsonc") else "opencode.json")
    server = {"type": "local", "command": [site.program, "mcp"], "enabled": True}
    heading = {"$schema": "https://opencode.ai/config.json"}  # OpenCode would add it, and leave the file dirty.
    return [Plugin(site), JsonServer(settings, "mcp", server, heading), _shared_skill(site)]


def _git(site: Site) -> list[Part]:
    if site.repository is None:
        raise HoldfastError("INVALID_INPUT", "git hooks belong to one repository", "leave out --user.")
    folder = site.base / os.fsdecode(site.repository.git("rev-parse", "--git-path", "hooks").rstrip(b"\r\n"))
    # Git feeds some hooks on stdin, and the lines after these may want to read it.
    line = posix_hook(NAME, "git </dev/null")
    return [GitHook(folder / name, [line]) for name in _GIT_HOOKS]


def _shared_skill(site: Site) -> Part:
    """Every host but Claude Code reads this folder, and would list a second copy as a conflict."""
    return OwnFile(site.base / f".agents/skills/{NAME}/SKILL.md", SKILL)


def _groups(host: str, handler: Entry, tools: str) -> dict[str, Entry]:
    # Gemini's automatic PreCompress comes before every request, whether or not it goes on to compress.
    matchers = {"tool": {"matcher": tools}, "compact": {"matcher": "manual"}}
    return {event: matchers.get(moment, {}) | {"hooks": [handler]} for event, moment in HOSTS[host].events.items()}


_LAYOUTS: dict[str, Callable[[Site], list[Part]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "vscode": _vscode,
    "opencode": _opencode,
    "git": _git,
}
TARGETS = tuple(_LAYOUTS)
