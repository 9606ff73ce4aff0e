"""Give a coding agent the memory: hooks, the MCP server and a short skill.

Merges into the host's settings and keeps what is there. A project's settings can be committed: they hold no
absolute path, and do nothing for a teammate without Holdfast. `git` adds git hooks that keep the index warm.
"""

from holdfast.hosts.core_delivery import import_parts, warn_of_files_left_out
from holdfast.hosts.edits import Edits
from holdfast.hosts.folders import hosts_found
from holdfast.hosts.layouts import TARGETS, Site, parts_of, step_for
from holdfast.hosts.parts import NAME
from holdfast.hosts.selection import HostsRequest, HostsResult
from holdfast.model.errors import HoldfastError
from holdfast.ops.operation import Effect, operation
from holdfast.search.maintenance import refresh
from holdfast.workspace import Workspace


class Install(HostsRequest):
    """The hosts to wire."""


@operation(effect=Effect.WRITE, example="holdfast install claude --dry-run")
def install(workspace: Workspace, request: Install) -> HostsResult:
    site = request.site(workspace)
    hosts = request.named() or _found(site)
    edits = Edits(workspace, site)
    for host in hosts:
        edits.add([*parts_of(host, site), *import_parts(workspace, host, site)])
    files = edits.apply()
    _warn_if_not_on_path(workspace, site)
    if not workspace.dry_run:
        warn_of_files_left_out(workspace, hosts)
        refresh(workspace)  # Hooks read the index and never build it.
    steps = [step for host in hosts if (step := step_for(host, site))]
    return HostsResult(hosts, files, [*steps, "`holdfast doctor` runs what was installed."], workspace.dry_run)


def _found(site: Site) -> list[str]:
    if hosts := hosts_found(None if site.is_user else site.base):
        return hosts
    hint = f"name one, as in `holdfast install claude`. The hosts are {', '.join(TARGETS)}."
    raise HoldfastError("NOT_FOUND", "no agent host was found on PATH, in your home folder or in the project", hint)


def _warn_if_not_on_path(workspace: Workspace, site: Site) -> None:
    import shutil

    if not shutil.which(site.program):
        advice = "add its folder to PATH" + ("" if site.is_user else ", or use --user, which writes its full path")
        workspace.warn("NOT_ON_PATH", f"`{NAME}` is not on PATH, so a host started from here cannot run it; {advice}")
