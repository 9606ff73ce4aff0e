"""Where each host keeps its settings, and how to tell that it is in use."""

import os
import sys
from pathlib import Path

# The programs that start a host, and the files that give it away in a project.
_SIGNS = {
    "claude": (("claude",), (".claude", "CLAUDE.md")),
    "codex": (("codex",), (".codex",)),
    "gemini": (("gemini",), (".gemini", "GEMINI.md")),
    "cursor": (("cursor", "cursor-agent"), (".cursor", ".cursorrules")),
    "vscode": (("code",), (".vscode", ".github/copilot-instructions.md")),
    "opencode": (("opencode",), (".opencode", "opencode.json", "opencode.jsonc")),
}


def user_folder(host: str) -> Path:
    """The folder of a host's settings for this user."""
    home = Path.home()
    config = _chosen("XDG_CONFIG_HOME") or home / ".config"
    if host == "vscode":
        usual = {"win32": _chosen("APPDATA"), "darwin": home / "Library/Application Support"}
        return (usual.get(sys.platform) or config) / "Code/User"
    return {
        "claude": _chosen("CLAUDE_CONFIG_DIR") or home / ".claude",
        "codex": _chosen("CODEX_HOME") or home / ".codex",
        "gemini": (_chosen("GEMINI_CLI_HOME") or home) / ".gemini",
        "cursor": home / ".cursor",
        "opencode": config / "opencode",
    }[host]


def claude_user_servers() -> Path:
    """The file where Claude Code keeps the user's MCP servers, which by default is not in its folder."""
    return (_chosen("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def hosts_found(project: Path | None) -> list[str]:
    """The hosts that are on PATH, or have settings for this user or in the project."""
    import shutil

    return [
        host
        for host, (programs, files) in _SIGNS.items()
        if any(map(shutil.which, programs))
        or os.path.isdir(user_folder(host))
        or (project and any(os.path.lexists(project / name) for name in files))
    ]


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None
