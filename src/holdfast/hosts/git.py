"""Git's own hooks, which index each new commit. `install` treats git as one more host."""

import os

from holdfast.hosts.commands import posix_hook
from holdfast.hosts.host import Host
from holdfast.hosts.parts import NAME, GitHook, Part
from holdfast.hosts.site import Site
from holdfast.model.errors import HoldfastError


class Git(Host):
    name, title, actor = "git", "git", "git"

    def parts(self, site: Site) -> list[Part]:
        if site.repository is None:
            raise HoldfastError("INVALID_INPUT", "git hooks belong to one repository", "leave out --user.")
        folder = site.base / os.fsdecode(site.repository.git("rev-parse", "--git-path", "hooks").rstrip(b"\r\n"))
        # Git feeds some hooks on stdin, and the lines after these may want to read it.
        line = posix_hook(NAME, "git </dev/null")
        return [GitHook(folder / f"post-{name}", [line]) for name in ("checkout", "commit", "merge", "rewrite")]


HOST = Git()
