"""The hosts by name. Each is the `HOST` of the module with that name, imported on first use."""

from holdfast.hosts.host import Host

HOST_NAMES = ("claude", "codex", "gemini", "cursor", "vscode", "opencode", "copilot")
TARGETS = (*HOST_NAMES, "git")
_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini", "codex-cli": "codex"}
_ALIASES |= {"copilot-cli": "copilot", "code": "vscode"}


def host_name(spelling: str) -> str:
    """A host's name, given that name or an alias in any case."""
    name = spelling.strip().lower()
    return _ALIASES.get(name, name)


def load_host(name: str) -> Host:
    """The host for one of `TARGETS`."""
    host: Host = __import__(f"holdfast.hosts.{name}", fromlist=["HOST"]).HOST
    return host


def all_hosts() -> dict[str, Host]:
    """Every agent host, by name."""
    return {name: load_host(name) for name in HOST_NAMES}
