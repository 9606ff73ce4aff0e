"""What `install` and `uninstall` share: which hosts, whose settings, and the result."""

from typing import Annotated

from holdfast.hosts.edits import FileChange
from holdfast.hosts.registry import TARGETS, host_name
from holdfast.hosts.site import Site
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import one_line
from holdfast.workspace import Workspace


class HostsRequest(WriteRequest):
    """Some hosts, in the project's settings or the user's."""

    hosts: Annotated[list[str], Positional("HOST"), Doc(f"Any of {', '.join(TARGETS)}. Default: those found.")] = []
    user: Annotated[bool, Doc("Use this user's settings, which apply to every project.")] = False

    def named(self) -> list[str]:
        """The hosts asked for, by their names here."""
        names = list(dict.fromkeys(host_name(name) for name in self.hosts))
        for name in names:
            if name not in TARGETS:
                hint = f"{did_you_mean(name, TARGETS)}The hosts are {', '.join(TARGETS)}."
                raise HoldfastError("INVALID_INPUT", f'"{one_line(name, 60)}" is not a host', hint)
        return names

    def site(self, workspace: Workspace) -> Site:
        """The settings to change."""
        if not self.user and workspace.found_repository is None:
            hint = "run it inside one, or pass --user for your own settings."
            raise HoldfastError("NOT_A_REPOSITORY", "this folder is not in a git repository", hint)
        return Site(None if self.user else workspace.repository)


class HostsResult(Result):
    """The files concerned, and the `steps` that are left for a person."""

    hosts: list[str]
    files: list[FileChange]
    steps: list[str]
    dry_run: bool

    def text(self) -> str:
        changes = [file for file in self.files if file.action != "unchanged"]
        hosts = ", ".join(self.hosts) or "any host"
        if not changes:
            return f"Nothing to change for {hosts}."
        lines = [f"{'Would change' if self.dry_run else 'Changed'} the settings for {hosts}:", ""]
        lines += [f"- {file.path} ({file.action})" for file in changes]
        if diffs := [file.diff for file in changes if file.diff]:
            lines += ["", "````diff", *diffs, "````"]
        if self.steps:
            lines += ["", "Next:", "", *(f"- {step}" for step in self.steps)]
        return "\n".join(lines)
