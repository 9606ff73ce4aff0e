"""A private bare repository for `sync`, `attach` and the hub. Deleting it loses nothing."""

import hashlib
import os
import shutil
import stat
import time
from collections.abc import Mapping
from pathlib import Path

from holdfast.git.command import GitError, git
from holdfast.git.objects import tree
from holdfast.git.own import OWN_OPTIONS, clear_stale_locks
from holdfast.git.repository import Repository

_OUTGOING = "refs/outgoing"
_READY = "ready"


class Mirror(Repository):
    """A bare repository, separate from the user's index, refs, objects and hooks. The caller holds its lock."""

    def __init__(self, folder: Path, algorithm: str) -> None:
        super().__init__(folder / algorithm, folder / algorithm / ".git")
        self.algorithm = algorithm

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run git here, never in the repository around it."""
        return git(self.root, *self.options(), *arguments, stdin=stdin)

    def options(self) -> tuple[str, ...]:
        """The options that point git at the mirror."""
        return f"--git-dir={self.git_dir}", *OWN_OPTIONS

    def prepare(self) -> None:
        """Create the mirror, or clean up after a run that was killed."""
        if (self.git_dir / _READY).exists():
            clear_stale_locks(self.root)
            return
        self.discard()
        self.root.mkdir(parents=True)
        git(self.root, "init", "--quiet", "--bare", "--template=", f"--object-format={self.algorithm}", ".git")
        (self.git_dir / _READY).touch()

    def discard(self) -> None:
        """Delete it."""
        (self.git_dir / _READY).unlink(missing_ok=True)
        if os.name == "nt":  # It cannot delete git's read-only objects.
            for path in self.root.rglob("*"):
                path.chmod(stat.S_IRWXU)
        shutil.rmtree(self.root, ignore_errors=True)

    def commit_at(self, ref: str) -> str | None:
        """The commit that a ref names."""
        return self.git("for-each-ref", "--format=%(objectname)", ref).decode().strip() or None

    def files(self, commit: str | None) -> dict[str, str]:
        """The blob of each regular file in a commit."""
        return tree(self, commit) if commit else {}

    def blob_id(self, data: bytes) -> str:
        """The name that git gives this content."""
        return hashlib.new(self.algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

    def descends_from(self, commit: str | None, ancestor: str | None) -> bool:
        """Whether a commit is another, or was built on it."""
        if not commit or not ancestor or commit == ancestor:
            return bool(commit and ancestor)
        try:
            self.git("merge-base", "--is-ancestor", ancestor, commit)
        except GitError:
            return False
        return True

    def commit(self, parent: str | None, changes: Mapping[str, bytes | None], author: str) -> str:
        """A new commit that differs from its parent by these files. `None` removes one."""
        email = "".join(char for char in author if char not in "<>" and char.isprintable())
        stream = [f"commit {_OUTGOING}\ncommitter Holdfast <{email}> {int(time.time())} +0000\ndata 5\nSync\n".encode()]
        stream += [f"from {parent}\n".encode()] if parent else []
        for path, data in changes.items():
            if data is None:
                stream.append(b"D %b\n" % _quoted(path))
            else:
                stream.append(b"M 100644 inline %b\ndata %d\n%b\n" % (_quoted(path), len(data), data))
        # The ref is the mirror's own, and only keeps the commit alive. `done` makes a cut stream an error.
        self.git("fast-import", "--quiet", "--force", "--done", stdin=b"".join([*stream, b"done\n"]))
        return self.git("rev-parse", _OUTGOING).decode().strip()

    def merged(self, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        """Two edits of one text as one, or `None` when they touch the same lines."""
        for name, data in (("base", base), ("ours", ours), ("theirs", theirs)):
            (self.root / name).write_bytes(data)
        try:
            return self.git("merge-file", "--stdout", "ours", "base", "theirs")
        except GitError:
            return None
        finally:
            for name in ("base", "ours", "theirs"):
                (self.root / name).unlink()


def _quoted(path: str) -> bytes:
    spelled = path.encode("utf-8", "surrogateescape")
    return b'"%b"' % b"".join(b"\\%03o" % byte if byte < 32 or byte in b'"\\' else bytes([byte]) for byte in spelled)
