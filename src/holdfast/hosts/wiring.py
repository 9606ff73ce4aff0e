"""For `doctor`: run each installed hook and server, and list the recent hook failures."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from holdfast.hosts.commands import hook_program, running_program
from holdfast.hosts.core_delivery import import_parts, is_cut_for
from holdfast.hosts.edits import current_text
from holdfast.hosts.host import hooks_disabled
from holdfast.hosts.installed import Wiring, sites_of, wiring_of
from holdfast.hosts.parts import NAME, Kept, Part
from holdfast.hosts.probes import hook_fault, server_fault
from holdfast.hosts.registry import TARGETS, load_host
from holdfast.hosts.site import Site
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape
from holdfast.model.times import timestamp
from holdfast.store.conversations import last_heard
from holdfast.store.hook_failures import read_failures
from holdfast.workspace import Workspace


class HostCheck(Shape):
    """One finding. A check that passed may still have a hint."""

    name: str
    ok: bool
    detail: str
    hint: str = ""


def check_wiring(workspace: Workspace) -> list[HostCheck]:
    """A few checks for each host that is installed, in the project's settings and the user's."""
    checker = _Checker(workspace)
    checks = [check for site in sites_of(workspace) for host in TARGETS for check in checker.of(host, site)]
    if not checks:
        checks.append(HostCheck("hosts", True, "none is installed", "`holdfast install` wires the hosts it finds."))
    return [*checks, *_recent_failures(workspace)]


class _Checker:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._cwd = workspace.found_repository.root if workspace.found_repository else workspace.cwd
        # Most hosts start the same server, and it takes a second.
        self._server_fault = cache(lambda *line: server_fault(list(line), self._cwd))

    def of(self, host: str, site: Site) -> Iterator[HostCheck]:
        if host == "git" and site.is_user:
            return
        name = f"{host} (user)" if site.is_user else host
        try:
            wiring = wiring_of(host, site)
        except HoldfastError as error:
            if any(_mentions_holdfast(site, part) for part in load_host(host).parts(site)):
                yield HostCheck(name, False, error.message, error.hint)
            return
        if not (wiring.hooks or wiring.server):
            return
        again = f"run `holdfast install {host}{' --user' * site.is_user}`."
        if missing := _missing_program(site, wiring):
            yield HostCheck(name, False, missing, again if site.is_user else _path_advice(host))
            return
        for command in wiring.hooks:
            yield self._git_hooks(site) if host == "git" else self._hook(f"{name} hooks", host, site, command)
        if wiring.server:
            yield self._server(f"{name} MCP server", site, wiring.server)
        parts = [*load_host(host).parts(site), *import_parts(self._workspace, host, site)]
        if stale := [self._workspace.shown(part.path) for part in parts if _is_out_of_date(site, part)]:
            yield HostCheck(name, True, f"out of date: {', '.join(dict.fromkeys(stale))}", again)
        elif host != "git" and is_cut_for(self._workspace, host):
            detail = "core memory may not fit the hook's output, and then files are only named"
            yield HostCheck(name, True, detail, "move detail into a subfolder, which is read on demand.")

    def _hook(self, name: str, host: str, site: Site, command: str) -> HostCheck:
        if not _may_run(site, hook_program(command)):
            return HostCheck(name, True, "written by hand, so not run")
        if hooks_disabled(os.environ):
            return HostCheck(name, True, "turned off by HOLDFAST_DISABLE", "unset it to get them back.")
        if fault := hook_fault(host, command, self._cwd):
            return HostCheck(name, False, fault, f"see that `{NAME} --version` works in a new shell.")
        if heard := last_heard(self._workspace.cache_dir, host):
            return HostCheck(name, True, f"ran and answered; {load_host(host).title} last called at {timestamp(heard)}")
        return HostCheck(name, True, "ran and answered; the host has not called yet", load_host(host).step(site))

    def _server(self, name: str, site: Site, line: list[str]) -> HostCheck:
        if not _may_run(site, line[0]) or line[1:] not in _SERVER_ARGUMENTS:
            return HostCheck(name, True, "written by hand, so not run")
        if fault := self._server_fault(*line):
            return HostCheck(name, False, fault, f"run `{NAME} mcp` in a terminal to see more.")
        return HostCheck(name, True, "started and listed its tools")

    def _git_hooks(self, site: Site) -> HostCheck:
        hooks = [part.path for part in load_host("git").parts(site) if part.commands(current_text(site, part))]
        if off := [path for path in hooks if not os.access(path, os.X_OK)]:
            return HostCheck("git hooks", False, f"{off[0]} is not executable, so git skips it", "`chmod +x` it.")
        return HostCheck("git hooks", True, ", ".join(path.name for path in hooks))


_SERVER_ARGUMENTS = (["mcp"], ["mcp", "--read-only"], ["mcp", "--cwd", "${workspaceFolder}"])


def _may_run(site: Site, program: str | None) -> bool:
    """A cloned repository's settings must not choose what `doctor` runs."""
    return program is not None and (site.is_user or program == NAME)


def _missing_program(site: Site, wiring: Wiring) -> str | None:
    for program in [*map(hook_program, wiring.hooks), *(wiring.server or [])[:1]]:
        if program and _may_run(site, program) and not shutil.which(program):
            place = "does not exist, or cannot be run" if os.path.isabs(program) else "is not on PATH"
            return f"`{program}` {place}, so the hooks do nothing and the MCP server cannot start"
    return None


def _path_advice(host: str) -> str:
    folder = os.path.dirname(running_program()) or "its folder"
    return f"add {folder} to the PATH that the host starts with, or run `holdfast install {host} --user`."


def _mentions_holdfast(site: Site, part: Part) -> bool:
    with suppress(HoldfastError):
        return NAME in current_text(site, part)
    return False


def _is_out_of_date(site: Site, part: Part) -> bool:
    with suppress(Kept, HoldfastError):
        text = current_text(site, part)
        return part.add(text) != text
    return False


def _recent_failures(workspace: Workspace) -> list[HostCheck]:
    failures = read_failures(workspace.cache_dir)
    lines = [f"at {each.at}, `{' '.join([NAME, 'hook', each.host]).strip()}`: {each.cause}" for each in failures]
    return [HostCheck("recent hook trouble", True, line) for line in lines]
