"""A folder with its own home, in which repositories are made, saved, put back and looked at."""

import json
import os
import re
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from holdfast.model.actor import HOST_MARKERS
from holdfast.store.durable import is_temporary
from holdfast.store.places import files_below
from tests.scratch import Repo

_ID_IN_NAME = re.compile(r"-[0-9a-z]{10}\.md")
_VARYING_LINE = re.compile(r"^(id|created|supersedes|\s*commit|  - \w{10}$).*", re.MULTILINE)


class World:
    """`project` is the repository under test, and `neighbour` another that shares only the global store."""

    def __init__(self, root):
        self.root = Path(root)
        self.home = self.root / "home"
        self.global_store = Repo(self.home / "holdfast")
        self.project = Repo(self.root / "project")
        self.neighbour = Repo(self.root / "neighbour")
        self.ids = {}

    @classmethod
    @contextmanager
    def made(cls, root):
        """An empty world, `entered`."""
        world = cls(root)
        world.home.mkdir(parents=True)
        (world.root / "tmp").mkdir()
        (world.home / ".gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n[init]\ntemplateDir =\n"
        )
        with world.entered():
            yield world

    @contextmanager
    def entered(self):
        """Within the block, this process and its children know no other home."""
        foreign = ("GIT_", "HOLDFAST_", "XDG_", "HF_", *HOST_MARKERS)
        environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "HOLDFAST_HOME": str(self.global_store.root),
            "HOLDFAST_ACTOR": "human",
            "GIT_CONFIG_NOSYSTEM": "1",
            "HF_HUB_OFFLINE": "1",
        }
        with mock.patch.dict(os.environ, environment, clear=True), mock.patch.object(tempfile, "tempdir", None):
            yield

    def save(self, copy):
        shutil.copytree(self.root, copy, symlinks=True)

    def put_back(self, copy):
        for child in self.root.iterdir():
            shutil.rmtree(child) if child.is_dir() else child.unlink()
        shutil.copytree(copy, self.root, symlinks=True, dirs_exist_ok=True)

    def view(self):
        """All that a user can see of memory, without random ids and times. The first command meets any wreckage."""
        memory = self.project
        results = {
            "list": memory.list(status="all"),
            "threads": memory.threads(all=True),
            "query": memory.query("otters", top_k=100, mode="keyword"),
            "log": memory.log(limit=100),
            "attach": memory.attach(),
            "config": memory.config(),
        }
        return {
            "records": _records(results["list"]),
            "threads": sorted((each.goal, each.summary, each.wraps) for each in results["threads"].threads),
            "hits": sorted((hit.section_title, hit.scope) for hit in results["query"].hits),
            "log": sorted(entry.action for entry in results["log"].entries if entry.source == "change"),
            "attached": [(each.name, each.status) for each in results["attach"].attachments],
            "settings": [(each.key, each.value) for each in results["config"].settings if each.origin != "default"],
            "worktree": _files(self.project.root),
            "git hooks": _files(self.project.root / ".git/hooks"),
            "global files": _files(self.global_store.root),
            "global uncommitted": self.global_store.git("status", "--porcelain", "--", "*.md"),
            "warnings": sorted({warning for result in results.values() for warning in result.warnings}),
        }

    def litter(self):
        """The temporary files that `git status` would show."""
        return [
            name for repo in (self.project, self.global_store) for name in files_below(repo.root) if _is_draft(name)
        ]

    def view_from_elsewhere(self):
        """The global store, as a user who goes on in another project sees it."""
        return _records(self.neighbour.list(status="all"))


def _is_draft(name):
    return is_temporary(name.rpartition("/")[2])


def _records(listed):
    return sorted((each.title, each.body, each.status, each.scope) for each in listed.records)


def _files(root):
    found = []
    for name in filter(lambda name: not _is_draft(name), files_below(root)):
        text = (root / name).read_text(errors="replace")
        text = str(sorted(json.loads(text))) if name == "memory.json" else text  # An archive is whole, or not there.
        found.append((_ID_IN_NAME.sub(".md", name), _VARYING_LINE.sub("", text), os.access(root / name, os.X_OK)))
    return sorted(found)
