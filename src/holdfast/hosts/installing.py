"""Adding Holdfast to hosts' settings, and taking it out again."""

import os
import shutil

from holdfast.hosts.core_delivery import import_parts
from holdfast.hosts.edits import Edits, FileChange, real_path
from holdfast.hosts.installed import installed_hosts
from holdfast.hosts.parts import NAME
from holdfast.hosts.registry import TARGETS, all_hosts, load_host
from holdfast.hosts.site import Site
from holdfast.model.errors import HoldfastError
from holdfast.workspace import Workspace


def detect_hosts(site: Site) -> list[str]:
    """The hosts that are on PATH, or have settings for this user or in the project. Raises if there are none."""
    if found := [
        name
        for name, host in all_hosts().items()
        if any(map(shutil.which, host.programs))
        or os.path.isdir(host.user_folder())
        or (not site.is_user and any(os.path.lexists(site.base / file) for file in host.project_files))
    ]:
        return found
    hint = f"name one, as in `holdfast install claude`. The hosts are {', '.join(TARGETS)}."
    raise HoldfastError("NOT_FOUND", "no agent host was found on PATH, in your home folder or in the project", hint)


def add_hosts(workspace: Workspace, site: Site, hosts: list[str]) -> list[FileChange]:
    """Write the hosts' parts, and warn if a host could not run the program."""
    edits = Edits(workspace, site)
    for host in hosts:
        edits.add([*load_host(host).parts(site), *import_parts(workspace, host, site)])
    files = edits.apply()
    if not shutil.which(site.program):
        advice = "add its folder to PATH" + ("" if site.is_user else ", or use --user, which writes its full path")
        workspace.warn("NOT_ON_PATH", f"`{NAME}` is not on PATH, so a host started from here cannot run it; {advice}")
    return files


def remove_hosts(workspace: Workspace, site: Site, hosts: list[str]) -> list[FileChange]:
    """Remove the hosts' parts, except from files that another installed host shares."""
    others = [load_host(host) for host in installed_hosts(site) if host not in hosts]
    shared = {real_path(site, part) for host in others for part in host.parts(site)}
    edits = Edits(workspace, site)
    for host in hosts:
        parts = [*load_host(host).parts(site), *import_parts(workspace, host, site, empty=True)]
        edits.remove(part for part in parts if real_path(site, part) not in shared)
    return edits.apply()
