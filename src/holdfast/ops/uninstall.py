"""Take out what `install` put into a host's settings. Memory itself stays."""

from holdfast.hosts.installed import installed_hosts
from holdfast.hosts.installing import remove_hosts
from holdfast.hosts.selection import HostsRequest, HostsResult
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class Uninstall(HostsRequest):
    """The hosts to unwire."""


@operation(effect=Effect.WRITE, example="holdfast uninstall claude")
def uninstall(workspace: Workspace, request: Uninstall) -> HostsResult:
    site = request.site(workspace)
    hosts = request.named() or installed_hosts(site)
    return HostsResult(hosts, remove_hosts(workspace, site, hosts), [], workspace.dry_run)
