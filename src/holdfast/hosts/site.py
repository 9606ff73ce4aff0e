"""Where `install` writes: in a project, or in the user's home folder."""

import os
from pathlib import Path

from holdfast.git.repository import Repository
from holdfast.hosts.commands import posix_hook, powershell_hook, running_program
from holdfast.hosts.guidance import SKILL
from holdfast.hosts.parts import NAME, OwnFile


class Site:
    """A project's settings, or else the user's. A project's are committed, so they name the program with no path."""

    def __init__(self, repository: Repository | None) -> None:
        self.repository = repository
        self.is_user = repository is None
        self.base = repository.root if repository else Path.home()
        self.program = running_program() if self.is_user else NAME

    def hook_arguments(self, host: str) -> str:
        """What follows `holdfast hook`."""
        return f"{host} --user" if self.is_user else host

    def posix(self, host: str) -> str:
        """The hook's command for `sh`."""
        return posix_hook(self.program, self.hook_arguments(host))

    def powershell(self, host: str) -> str:
        """The hook's command for PowerShell."""
        return powershell_hook(self.program, self.hook_arguments(host))

    def native(self, host: str) -> str:
        """The hook's command for a host that takes only one, and runs it in this system's shell."""
        return self.powershell(host) if os.name == "nt" else self.posix(host)

    def skill(self, folder: Path | None = None) -> OwnFile:
        """The skill. Most hosts share the default folder, and would report a second copy as a conflict."""
        return OwnFile((folder or self.base / ".agents") / f"skills/{NAME}/SKILL.md", SKILL)
