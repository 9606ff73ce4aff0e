"""What a repository already has that Holdfast can use or has something to say about."""

from typing import Annotated

from holdfast.anchors.current import code_of
from holdfast.git.command import GitError
from holdfast.hosts.installed import installed_hosts
from holdfast.hosts.installing import detect_hosts
from holdfast.hosts.site import Site
from holdfast.interop.detection import importable
from holdfast.model.documents import is_instruction_file
from holdfast.model.errors import HoldfastError
from holdfast.model.references import DeadReference
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, one_line
from holdfast.standing.documents.decisions import count_decisions
from holdfast.standing.documents.references import check_documents
from holdfast.workspace import Workspace

_SHOWN = 3
_SEARCHED_IN_PLACE = ("adr", "rules")


class Survey(Shape):
    """What `init` found."""

    adrs: int
    retired_adrs: int
    dead_references: list[DeadReference]
    importable: Annotated[list[str], Doc("Other tools' memory, as values of `import --from`.")]
    hosts: Annotated[list[str], Doc("The agent hosts on this machine or in the project.")]
    connected_hosts: list[str]

    def lines(self) -> list[str]:
        """The findings, as a list."""
        retired = f", {self.retired_adrs:,} of them retired, which search marks and ranks lower" * bool(
            self.retired_adrs
        )
        lines = [f"- {counted(self.adrs, 'ADR')}{retired}"] * bool(self.adrs)
        if dead := self.dead_references:
            lines.append(f"- {counted(len(dead), 'dead reference')} in instruction files, READMEs and guides:")
            lines += (f"  - {one_line(each.path)}:{each.line} {each.sentence()}" for each in dead[:_SHOWN])
            lines += [f"  - and {len(dead) - _SHOWN:,} more"] * (len(dead) > _SHOWN)
        lines += [f"- Memory of other tools: {', '.join(self.importable)}"] * bool(self.importable)
        hosts = (host + " (connected)" * (host in self.connected_hosts) for host in self.hosts)
        return lines + [f"- Agent hosts: {', '.join(hosts)}"] * bool(self.hosts)

    def steps(self) -> list[str]:
        """What to do about them."""
        steps = []
        if moved := sum(bool(each.replacement) for each in self.dead_references):
            steps.append(
                f"`holdfast check --docs --fix` lists the dead references, and rewrites the {moved:,} that moved."
            )
        elif self.dead_references:
            steps.append("`holdfast check --docs` lists the dead references.")
        steps += (
            f"`holdfast import --from {name} --dry-run` shows what it would bring in." for name in self.importable
        )
        waiting = [host for host in self.hosts if host not in self.connected_hosts]
        if waiting or not self.connected_hosts:
            steps.append(f"`{' '.join(['holdfast install', *(waiting or ['HOST'])])}` connects your coding agents.")
        return steps


def survey(workspace: Workspace) -> Survey:
    """Look around. It writes nothing but caches."""
    adrs, retired = count_decisions(workspace, code_of(workspace).tree.paths)
    tools: list[str] = [name for name in importable(workspace) if name not in _SEARCHED_IN_PLACE]
    return Survey(adrs, retired, _dead_references(workspace), tools, *_hosts(workspace))


def _dead_references(workspace: Workspace) -> list[DeadReference]:
    """Those in instruction files first. A partial clone may lack the history, and `init` does not need it."""
    try:
        return sorted(check_documents(workspace).dead, key=lambda each: not is_instruction_file(each.path))
    except GitError as error:
        workspace.warn(error.code, f"documents were not checked for dead references: {error.message}")
        return []


def _hosts(workspace: Workspace) -> tuple[list[str], list[str]]:
    project = Site(workspace.repository)
    try:
        found = detect_hosts(project)
        connected = {*installed_hosts(project), *installed_hosts(Site(None))}
    except HoldfastError:  # There is none, or `doctor` has more to say of one's settings.
        return [], []
    return found, [host for host in found if host in connected]
