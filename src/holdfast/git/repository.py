"""A repository's folders, HEAD and branch. They are read from its files, because a hook cannot afford a process."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from holdfast.git.command import git, git_line, named_worktree
from holdfast.model.errors import HoldfastError
from holdfast.model.text import one_line, printable

_BRANCHES = "refs/heads/"
# What HEAD's file says when the refs are in a reftable, which only git can read.
_REFTABLE = "refs/heads/.invalid"


class Differences(NamedTuple):
    """An ignored folder is one entry, which ends in `/`. `asked` is the time of asking git, in nanoseconds."""

    changed: list[str]
    ignored: list[str]
    asked: int


class Repository:
    """One worktree. `common_dir` is the `.git` that all worktrees of the clone share."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root = root
        self.git_dir = git_dir
        self.early_status: Callable[[], Differences | None] | None = None
        """Waits for the `git status` that `status.asking_early` has started, while there is one."""
        shared = _first_line(git_dir / "commondir")
        self.common_dir = (git_dir / shared).resolve() if shared else git_dir

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run git at the root of the worktree."""
        return git(self.root, *arguments, stdin=stdin)

    def head(self) -> str | None:
        """The commit that HEAD names at this moment, or `None` before the first commit."""
        head = _first_line(self.git_dir / "HEAD")
        if head.startswith("ref: "):
            head = _first_line(self.common_dir / head[5:]) or self._packed(head[5:])
        return head if is_object_id(head) else self.find_commit("HEAD")

    def branch(self) -> str | None:
        """The branch that is checked out or being rebased, or `None` when HEAD is detached."""
        ref = _first_line(self.git_dir / "HEAD").removeprefix("ref: ")
        if ref == _REFTABLE:
            ref = git_line(self.root, "symbolic-ref", "--quiet", "HEAD") or ""
        for rebase in ("rebase-merge", "rebase-apply"):
            if not ref.startswith(_BRANCHES):
                ref = _first_line(self.git_dir / rebase / "head-name")
        return _storable(ref.removeprefix(_BRANCHES)) if ref.startswith(_BRANCHES) else None

    def merging(self) -> list[str]:
        """The commits that an unfinished merge brings in."""
        try:
            return list(filter(is_object_id, (self.git_dir / "MERGE_HEAD").read_text("ascii", "replace").split()))
        except OSError:
            return []

    @cached_property
    def may_be_sparse(self) -> bool:
        """Whether this worktree is a sparse checkout, or once was."""
        return os.path.exists(self.git_dir / "info" / "sparse-checkout")

    @property
    def is_shallow(self) -> bool:
        """Whether the clone's history is cut short."""
        return os.path.exists(self.common_dir / "shallow")

    @property
    def is_partial(self) -> bool:
        """Whether the clone was made with a filter, so that it may lack blobs or trees."""
        return any((self.common_dir / "objects" / "pack").glob("*.promisor"))

    @cached_property
    def listed_modules(self) -> list[str]:
        """The folders that `.gitmodules` names. One may have stopped being a submodule."""
        file = self.root / ".gitmodules"
        if not os.path.isfile(file) or os.path.islink(file):
            return []
        lines = (line.partition("=") for line in os.fsdecode(file.read_bytes()).splitlines())
        return [value.strip().strip('"/') for key, _, value in lines if key.strip().lower() == "path"]

    def modules_around(self, folder: str) -> list[str]:
        """The listed submodules that hold a folder, or lie in it."""
        inner = folder + "/"
        return [path for path in self.listed_modules if inner.startswith(path + "/") or path.startswith(inner)]

    def find_commit(self, revision: str) -> str | None:
        """The commit that any git revision names, if there is one."""
        if revision.startswith("-") or not revision.isprintable():
            return None
        # In two steps, because a suffix would become part of the search in `:/text`.
        found = git_line(self.root, "rev-parse", "--verify", "--quiet", revision)
        if found is None or not is_object_id(found):
            return None
        return git_line(self.root, "rev-parse", "--verify", "--quiet", found + "^{commit}")

    def resolve(self, revision: str) -> str:
        """The commit that a revision names, or an error that says why there is none."""
        commit = self.head() if revision == "HEAD" else self.find_commit(revision)
        if commit:
            return commit
        self.git("rev-parse", "--git-dir")  # When git refuses the whole repository, its reason is the useful one.
        if revision == "HEAD":
            raise HoldfastError("SNAPSHOT_NO_HEAD", "this branch has no commit yet", "commit once, then try again.")
        name = printable(one_line(revision, 80))
        raise HoldfastError("NOT_FOUND", f'"{name}" names no commit', "give a branch, a tag or a commit that is here.")

    @cached_property
    def author(self) -> str:
        """The person at this keyboard, as git would name them."""
        return author_in(self.root)

    def worktrees(self) -> list[Path]:
        """The root of every worktree of this clone, this one first."""
        roots = [self.root]
        if self.common_dir.name == ".git":
            roots.append(self.common_dir.parent)
        linked = self.common_dir / "worktrees"
        for name in os.listdir(linked) if os.path.isdir(linked) else ():
            if pointer := _first_line(linked / name / "gitdir"):
                roots.append(Path(os.path.normpath(linked / name / pointer)).parent)
        return list(dict.fromkeys(roots))

    def _packed(self, ref: str) -> str:
        try:
            packed = (self.common_dir / "packed-refs").read_bytes()
        except OSError:
            return ""
        end = packed.find(b" " + ref.encode("utf-8", "surrogateescape") + b"\n")
        return packed[packed.rfind(b"\n", 0, end) + 1 : end].decode("ascii", "replace") if end > 0 else ""


def discover(folder: Path) -> Repository | None:
    """The worktree that holds a folder, if any."""
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    named = named_worktree()
    for root in (folder, *folder.parents):
        if root != folder and str(root) in ceilings:
            break
        git_dir = named[1] if named and named[0] == root else root / ".git"
        if pointer := _first_line(git_dir):
            git_dir = (root / pointer.removeprefix("gitdir: ")).resolve()
        if os.path.isfile(git_dir / "HEAD"):
            return Repository(root, git_dir)
    return None


def author_in(folder: Path) -> str:
    """The email address that git would use in a folder, or else the login name."""
    known = os.environ.get
    email = known("GIT_AUTHOR_EMAIL") or git_line(folder, "config", "--get", "user.email") or known("EMAIL")
    return _storable(one_line(email or known("USER") or known("USERNAME") or known("LOGNAME") or "", 200)) or "unknown"


def _storable(name: str) -> str:
    """A name with control characters and bytes that are not UTF-8 spelled out, since no stored file may hold them."""
    return printable(name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace"))


def is_object_id(text: str) -> bool:
    """Whether the text is a full SHA-1 or SHA-256 object name."""
    return len(text) in (40, 64) and not text.strip("0123456789abcdef")


def _first_line(path: Path) -> str:
    try:
        with open(path, "rb") as file:
            return file.readline(4096).decode("utf-8", "surrogateescape").rstrip("\r\n")
    except OSError:
        return ""
