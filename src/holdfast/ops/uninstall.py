"""Take out what `install` put into a host's settings. Memory itself stays."""

from holdfast.hosts.core_delivery import import_parts
from holdfast.hosts.edits import Edits, real_path
from holdfast.hosts.installed import installed_hosts
from holdfast.hosts.layouts import parts_of
from holdfast.hosts.selection import HostsRequest, HostsResult
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class Uninstall(HostsRequest):
    """The hosts to unwire."""


@operation(effect=Effect.WRITE, example="holdfast uninstall claude")
def uninstall(workspace: Workspace, request: Uninstall) -> HostsResult:
    site = request.site(workspace)
    installed = installed_hosts(site)
    hosts = request.named() or installed
    still_needed = {real_path(site, part) for host in installed if host not in hosts for part in parts_of(host, site)}
    edits = Edits(workspace, site)
    for host in hosts:
        parts = [*parts_of(host, site), *import_parts(workspace, host, site, empty=True)]
        edits.remove(part for part in parts if real_path(site, part) not in still_needed)
    return HostsResult(hosts, edits.apply(), [], workspace.dry_run)
