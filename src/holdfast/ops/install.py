"""Give a coding agent the memory: hooks, the MCP server and a short skill.

Merges into the host's settings and keeps what is there. A project's settings can be committed: they hold no
absolute path, and do nothing for a teammate without Holdfast. `git` adds git hooks that keep the index warm.
"""

from holdfast.hosts.core_delivery import warn_of_files_left_out
from holdfast.hosts.installing import add_hosts, detect_hosts
from holdfast.hosts.registry import load_host
from holdfast.hosts.selection import HostsRequest, HostsResult
from holdfast.ops.operation import Effect, operation
from holdfast.search.maintenance import refresh
from holdfast.workspace import Workspace


class Install(HostsRequest):
    """The hosts to wire."""


@operation(effect=Effect.WRITE, example="holdfast install claude --dry-run")
def install(workspace: Workspace, request: Install) -> HostsResult:
    site = request.site(workspace)
    hosts = request.named() or detect_hosts(site)
    files = add_hosts(workspace, site, hosts)
    if not workspace.dry_run:
        warn_of_files_left_out(workspace, hosts)
        refresh(workspace)  # Hooks read the index and never build it.
    steps = [step for host in hosts if (step := load_host(host).step(site))]
    return HostsResult(hosts, files, [*steps, "`holdfast doctor` runs what was installed."], workspace.dry_run)
