"""How core memory reaches a host when it is too large for a hook's output."""

from holdfast.core_memory.loading import core_files, core_folders, within_budget
from holdfast.formats.core_file import CoreFile
from holdfast.formats.core_text import render_core
from holdfast.hosts.edits import Edits
from holdfast.hosts.imports import import_block, imported_files
from holdfast.hosts.installed import installed_hosts, sites_of
from holdfast.hosts.parts import Part
from holdfast.hosts.registry import HOST_NAMES, load_host
from holdfast.hosts.site import Site
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import CORE_BYTES
from holdfast.model.secrets import MASK
from holdfast.workspace import Workspace

_CODE = "CORE_OVER_HOOK_CAP"


def import_parts(workspace: Workspace, host: str, site: Site, *, empty: bool = False) -> list[Part]:
    """The block of imports that a host should have now. It has no lines while a hook can carry everything."""
    if host not in HOST_NAMES:
        return []
    files = [] if empty else _loaded(workspace)
    own = [file for file in files if file.scope == ("global" if site.is_user else "project")]
    # A host reads the file itself, and would not mask a secret in it.
    paths = [file.file for file in own if MASK not in file.text + file.description] if _is_over_cap(files) else []
    block = import_block(load_host(host), None if site.is_user else site.base, paths)
    return [block] if block else []


def update_imports(workspace: Workspace) -> None:
    """After core memory changed: bring installed hosts' imports up to date, and warn of what a hook will leave out."""
    for site in sites_of(workspace):
        try:
            edits = Edits(workspace, site)
            edits.add(part for host in installed_hosts(site) for part in import_parts(workspace, host, site))
            for change in edits.apply():
                if change.action != "unchanged":
                    workspace.warn("IMPORTS_UPDATED", f"{change.path} was {change.action}, to match core memory")
        except (HoldfastError, OSError) as error:
            workspace.warn(_CODE, f"a host's imports could not be brought up to date: {error}")
    warn_of_files_left_out(workspace, [host for site in sites_of(workspace) for host in installed_hosts(site)])


def warn_of_files_left_out(workspace: Workspace, hosts: list[str]) -> None:
    """Warn if any of these hosts will not get all of core memory. With no hosts, warn if it exceeds the cap."""
    hosts = [host for host in dict.fromkeys(hosts) if host in HOST_NAMES]
    short = [load_host(host).title for host in hosts if is_cut_for(workspace, host)]
    if short or (not hosts and _is_over_cap(_loaded(workspace))):
        whom = " and ".join(short) or "a host without instruction-file imports"
        advice = "Move detail into a subfolder, which is read on demand"
        cause = f"core memory is larger than the {CORE_BYTES:,} bytes that are sure to fit a hook's output cap"
        workspace.warn(_CODE, f"{cause}, so for {whom} files may be left out and only named. {advice}")


def is_cut_for(workspace: Workspace, host: str) -> bool:
    """Whether the files that a host does not import may be too much for its hook."""
    imported = imported_files(load_host(host), workspace.found_repository.root if workspace.found_repository else None)
    return _is_over_cap([file for file in _loaded(workspace) if file.file not in imported])


def _loaded(workspace: Workspace) -> list[CoreFile]:
    return within_budget(workspace, [file for file in core_files(workspace) if file.text], core_folders(workspace))[0]


def _is_over_cap(files: list[CoreFile]) -> bool:
    return len(render_core(files).encode("utf-8", "replace")) > CORE_BYTES
