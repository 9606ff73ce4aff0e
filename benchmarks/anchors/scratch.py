"""A package in a repository of its own, with records anchored to its functions."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import holdfast


class Package:
    """The package's files are at the root, and the records in `docs/memory`."""

    def __init__(self, root: Path):
        self.root = root

    @property
    def memory(self):
        return holdfast.open(self.root, actor="human")

    def git(self, *arguments):
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false")
        subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Change")

    def install(self, release: Path):
        """Put a release in place of whatever code was there, and commit it."""
        for entry in self.root.iterdir():
            if entry.name not in (".git", "docs"):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(release, self.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        self.commit()

    def anchor(self, targets, a_record=10):
        """Write records that are anchored to all the targets, and commit them."""
        targets = list(targets)
        groups = [targets[start : start + a_record] for start in range(0, len(targets), a_record)]
        drafts = [
            {"kind": "fact", "title": f"Fact {number}", "body": f"About {group[0]}.", "anchors": group}
            for number, group in enumerate(groups)
        ]
        self.memory.add(drafts)
        self.commit()

    def states(self):
        """What `check` says of each target."""
        return {anchor.target: anchor for record in self.memory.check().records for anchor in record.anchors}


@contextmanager
def package(release: Path):
    """A release, committed in a temporary repository. The user's own global store stays out of it."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOLDFAST_HOME"] = os.path.join(folder, "home")
        made = Package(Path(folder, "package"))
        made.root.mkdir()
        made.git("init", "--initial-branch=main")
        made.install(release)
        yield made
