"""The files that make Holdfast's repository a plugin, in Claude Code's format, and a marketplace that offers it."""

import json

from holdfast.hosts.claude import HOST
from holdfast.hosts.commands import either_shell, portable_hook
from holdfast.hosts.guidance import SKILL
from holdfast.hosts.parts import NAME, SIGNATURE
from holdfast.model.version import VERSION

_DESCRIPTION = "Reviewed project memory in git. It needs the holdfast program on PATH."
_MISSING = "The Holdfast plugin does nothing until the holdfast program is on PATH. Its README says how to install it."


def plugin_files() -> dict[str, str]:
    """Each file's text by its path in the repository. The hooks, server and skill are those that `install` writes."""
    hooks = {event: [group] for event, group in HOST.hooks(portable_hook(NAME, "claude --plugin")).items()}
    hooks["SessionStart"].append({"matcher": "startup", "hooks": [{"type": "command", "command": _if_missing()}]})
    about = {"name": NAME, "description": _DESCRIPTION}
    parts = {"hooks": "./plugin/hooks.json", "mcpServers": "./plugin/mcp.json", "skills": "./plugin/skills/"}
    maker = {"name": "Holdfast"}
    documents = {
        ".claude-plugin/plugin.json": about | {"version": VERSION, "author": maker, "license": "MIT"} | parts,
        ".claude-plugin/marketplace.json": about | {"owner": maker, "plugins": [about | {"source": "./"}]},
        "plugin/hooks.json": {"hooks": hooks},
        "plugin/mcp.json": {"mcpServers": {NAME: HOST.server(NAME)}},
    }
    skill = "".join(line for line in SKILL.splitlines(keepends=True) if SIGNATURE not in line)
    texts = {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}
    return texts | {f"plugin/skills/{NAME}/SKILL.md": skill}


def _if_missing() -> str:
    """A plugin cannot bring the program along, so this tells the person, and not the model, when it is missing."""
    tell = f"echo '{json.dumps({'systemMessage': _MISSING})}'"
    powershell = f"if (-not (Get-Command '{NAME}' -ErrorAction Ignore)) {{ {tell} }}; exit 0"
    return either_shell(powershell, f"command -v {NAME} >/dev/null 2>&1 || {tell}")
