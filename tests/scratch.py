"""A real git repository to try things in."""

import json
import os
import subprocess
import sys
from pathlib import Path

import holdfast
from holdfast.model.actor import parse_actor
from holdfast.workspace import Workspace


class Repo:
    """Any API method can be called on it as a person. `repo.agent` is the same API for an agent."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *options, commit=True):
        Path(root).mkdir(parents=True, exist_ok=True)
        repo = cls(root)
        repo.git("init", "--quiet", "--initial-branch=main", *options)
        if commit:
            repo.git("commit", "--quiet", "--allow-empty", "-m", "Start")
        return repo

    def __getattr__(self, name):
        return getattr(holdfast.open(self.root, actor="human"), name)

    @property
    def agent(self):
        return holdfast.open(self.root, actor="agent:test")

    def workspace(self, actor="human"):
        return Workspace(self.root, parse_actor(actor))

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def commit(self, files=None, message="Change"):
        """Write some files, commit everything, and return the commit."""
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def worktree(self, branch):
        path = self.root.with_name(f"{self.root.name}-{branch}")
        self.git("worktree", "add", "--quiet", "-b", branch, str(path))
        return Repo(path)

    def clone(self, name, *options):
        path = self.root.with_name(name)
        self.git("clone", "--quiet", *options, self.root.as_uri(), str(path))
        return Repo(path)

    def cli(self, *arguments, stdin="", actor="human", env=None):
        """Run the real program. `stdin` is text, bytes, or a value to send as JSON."""
        if not isinstance(stdin, (str, bytes)):
            stdin = json.dumps(stdin)
        environment = os.environ | ({"HOLDFAST_ACTOR": actor} if actor else {}) | (env or {})
        done = subprocess.run(
            [sys.executable, "-m", "holdfast", *map(str, arguments)],
            cwd=self.root,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env=environment,
            timeout=300,
            check=False,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        """The JSON envelope of a command."""
        return json.loads(self.cli(*arguments, "--format", "json", **options).stdout)
