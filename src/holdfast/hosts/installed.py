"""Read which hooks and MCP server the hosts' settings hold for Holdfast."""

from contextlib import suppress

from holdfast.hosts.edits import current_text
from holdfast.hosts.registry import TARGETS, load_host
from holdfast.hosts.site import Site
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape
from holdfast.workspace import Workspace


class Wiring(Shape):
    """The hook commands and the MCP server's command line that one host is given."""

    hooks: list[str]
    server: list[str] | None


def sites_of(workspace: Workspace) -> list[Site]:
    """The project's settings, if there is a project, and the user's."""
    return [*([Site(workspace.found_repository)] if workspace.found_repository else []), Site(None)]


def wiring_of(host: str, site: Site) -> Wiring:
    """A host's wiring. Settings that cannot be read are an error."""
    wiring = _read(host, site)
    if wiring.hooks or site.is_user or host not in ("claude", "copilot"):
        return wiring
    # The two share a project's `.mcp.json`. The server in it is Claude Code's, unless only Copilot has hooks.
    with suppress(HoldfastError):
        if host == "copilot" or (wiring.server and _read("copilot", site).hooks):
            return Wiring([], None)
    return wiring


def _read(host: str, site: Site) -> Wiring:
    texts = [(part, current_text(site, part)) for part in load_host(host).parts(site)]
    hooks = dict.fromkeys(command for part, text in texts for command in part.commands(text))
    return Wiring(list(hooks), next(filter(None, (part.server(text) for part, text in texts)), None))


def installed_hosts(site: Site) -> list[str]:
    """The hosts whose readable settings run Holdfast."""
    found = []
    for host in TARGETS:
        with suppress(HoldfastError, OSError):
            if (wiring := wiring_of(host, site)).hooks or wiring.server:
                found.append(host)
    return found
