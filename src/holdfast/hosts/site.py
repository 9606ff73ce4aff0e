"""Where `install` writes: in a project, or in the user's home folder."""

import os
from pathlib import Path

from holdfast.git.repository import Repository
from holdfast.hosts.commands import plain_hook, portable_hook, posix_hook, powershell_hook, running_program
from holdfast.hosts.guidance import SKILL
from holdfast.hosts.parts import NAME, OwnFile


class Site:
    """A project's settings, or else the user's. A project's are committed, so they name the program with no path."""

    def __init__(self, repository: Repository | None) -> None:
        self.repository = repository
        self.is_user = repository is None
        self.project = repository.root if repository else None
        self.base = self.project or Path.home()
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

    def portable(self, host: str) -> str:
        """The hook's command for a host that takes only one. Committed settings reach every system."""
        if self.is_user and os.name != "nt":
            return self.posix(host)
        return portable_hook(self.program, self.hook_arguments(host))

    def plain(self, host: str) -> str:
        """The hook's command with no shell syntax around it."""
        return plain_hook(self.program, self.hook_arguments(host))

    def skill(self, folder: Path | None = None) -> OwnFile:
        """The skill. Most hosts share the default folder, and would report a second copy as a conflict."""
        return OwnFile((folder or self.base / ".agents") / f"skills/{NAME}/SKILL.md", SKILL)
