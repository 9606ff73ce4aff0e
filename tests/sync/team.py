"""A bare remote, and machines that share nothing else."""

import os
import subprocess
from contextlib import contextmanager
from unittest.mock import patch

from tests.scratch import Repo

MEMORY = "refs/holdfast/memory"
GLOBAL = "refs/heads/holdfast-global"


class Remote(Repo):
    @classmethod
    def bare(cls, root, *options):
        return cls.create(root, "--bare", "--template=", *options, commit=False)

    @property
    def url(self):
        return str(self.root)

    def refs(self):
        return self.git("for-each-ref", "--format=%(refname)").split()

    def files(self, ref=MEMORY):
        return self.git("ls-tree", "-r", "--name-only", ref).split()

    def every_object(self):
        """The content of each object, reachable or not, and every file name in it."""
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        return subprocess.run(command, cwd=self.root, capture_output=True, check=True).stdout.decode("utf-8", "replace")

    def hook(self, name, script):
        hook = self.write(f"hooks/{name}", f"#!/bin/sh\n{script}\n")
        hook.chmod(0o755)
        return hook

    def plant(self, files, ref=MEMORY):
        """Commit files to a ref with plain git, as another program might."""
        scratch = Repo.create(self.root.with_name(f"planting-{os.urandom(4).hex()}"), commit=False)
        if ref in self.refs():
            scratch.git("pull", "--quiet", self.url, ref)
        scratch.commit(files)
        scratch.git("push", "--quiet", self.url, f"HEAD:{ref}")


class Machine(Repo):
    """A clone whose owner has a global store of their own."""

    @property
    def store(self):
        return Repo(self.root.with_name(f"{self.root.name}-global"))

    @contextmanager
    def logged_in(self):
        with patch.dict(os.environ, HOLDFAST_HOME=str(self.store.root)):
            yield

    def __getattr__(self, name):
        return self._as(Repo(self.root), name)

    def by_agent(self, name, *ordered, **named):
        return self._as(Repo(self.root).agent, name)(*ordered, **named)

    def _as(self, api, name):
        def call(*ordered, **named):
            with self.logged_in():
                return getattr(api, name)(*ordered, **named)

        return call

    def cli(self, *arguments, **options):
        with self.logged_in():
            return super().cli(*arguments, **options)

    def suggest(self, title, scope=None, **fields):
        draft = {"kind": "fact", "title": title, "body": f"{title}, as seen.", "sources": ["#1"]} | fields
        return self.by_agent("propose", draft, scope=scope).records[0].id

    def waiting(self):
        return {record.id: record.title for record in self.inbox().records}

    def goals(self):
        return sorted(thread.goal for thread in self.threads().threads)


def team_of(folder, *names, options=()):
    """A remote with one commit, and a clone of it for each name."""
    remote = Remote.bare(folder / "remote.git", *options)
    Repo.create(folder / "seed", *options).git("push", "--quiet", remote.url, "main")
    for name in names:
        remote.git("clone", "--quiet", "--template=", "-c", f"user.email={name}@example.com", ".", str(folder / name))
        Repo(folder / name).git("remote", "set-url", "origin", remote.url)
    return remote, *(Machine(folder / name) for name in names)


def loop(title, **fields):
    return {"title": title, "nextAction": f"see to {title}"} | fields


def warned(result, code):
    return [warning for warning in result.warnings if warning.startswith(f"{code}:")]
