"""What anchors ask git: which files there are, which ones a change touched, and a file's earlier versions."""

from collections.abc import Iterable

from holdfast.git.command import GitError, git_line, names
from holdfast.git.objects import sizes
from holdfast.git.repository import Repository, discover


def worktree_paths(repository: Repository) -> list[str]:
    """The tracked files, and the untracked ones that are not ignored. A tracked one may have been deleted."""
    return names(repository.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def untracked_paths(repository: Repository) -> list[str]:
    """The files that git neither tracks nor ignores."""
    return names(repository.git("ls-files", "-z", "--others", "--exclude-standard"))


def sparse_paths(repository: Repository) -> set[str]:
    """The tracked files that a sparse checkout leaves off the disk."""
    if not repository.may_be_sparse:
        return set()
    return {entry[2:] for entry in names(repository.git("ls-files", "-z", "-t")) if entry.startswith("S ")}


def sparse_blobs(repository: Repository, within: str = ".") -> dict[str, str]:
    """The blob of each regular file that a sparse checkout leaves out, even if something has been put in its place."""
    if not repository.may_be_sparse:
        return {}
    options = ("-c", "sparse.expectFilesOutsideOfPatterns=true", "--literal-pathspecs")
    listing = names(repository.git(*options, "ls-files", "-z", "-t", "--stage", "--", within))
    entries = (entry.split("\t", 1) for entry in listing if entry.startswith("S 100"))
    return {path: head.split()[2] for head, path in entries}


def ignored_paths(repository: Repository, paths: Iterable[str]) -> list[str]:
    """Those of the paths that git ignores. They need not exist."""
    asked = "".join(f"./{path}\0" for path in paths).encode("utf-8", "surrogateescape")
    try:
        return [path[2:] for path in names(repository.git("check-ignore", "-z", "--stdin", stdin=asked))]
    except GitError:  # It also fails when it finds none.
        return []


def submodule_paths(repository: Repository) -> list[str]:
    """The folders that are submodules."""
    return gitlinks(repository) if (repository.root / ".gitmodules").exists() else []


def gitlinks(repository: Repository, within: str = ".") -> list[str]:
    """The folders that git's index has as other repositories."""
    entries = names(repository.git("--literal-pathspecs", "ls-files", "-z", "--stage", "--", within))
    return [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]


def checked_out_modules(repository: Repository) -> dict[str, Repository]:
    """The submodules whose files are on disk, at any depth, by their folders."""
    found = {}
    for path in submodule_paths(repository):
        folder = repository.root / path
        module = discover(folder) if folder.resolve() == folder else None
        if module and module.root == folder:
            found[path] = module
            found |= {f"{path}/{inner}": nested for inner, nested in checked_out_modules(module).items()}
    return found


def index_stages(repository: Repository, path: str) -> set[int]:
    """A file's stages in the index: none if it is untracked, 0 if it is tracked, and 1 to 3 while it is unmerged."""
    entries = names(repository.git("--literal-pathspecs", "ls-files", "-z", "--stage", "--", path))
    return {int(entry.partition("\t")[0][-1]) for entry in entries}


def paths_with_word(repository: Repository, word: str) -> list[str]:
    """The text files in the worktree that hold a word."""
    try:
        return names(repository.git("grep", "--untracked", "--no-color", "-z", "-I", "-l", "-w", "-F", "-e", word))
    except GitError:  # It also fails when it finds nothing.
        return []


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    """The last commit that two others share, when this clone has it."""
    return git_line(repository.root, "merge-base", one, other)


def changed_paths(repository: Repository, base: str, end: str | None) -> set[str]:
    """The files that differ between two commits, or a commit and the index or the worktree. A rename gives both names.

    `git diff` is not asked about the worktree, because it would rewrite the index.
    """
    compared = (base, end) if end else ("--cached", base)
    changed = set(names(repository.git("diff", "--name-only", "--no-renames", "--no-relative", "-z", *compared, "--")))
    if end is None:
        entries = names(repository.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"))
        changed.update(entry[3:] for entry in entries if entry[1] != " ")
    return changed


def earlier_blobs(repository: Repository, path: str, first: Iterable[str], limit: int) -> list[str]:
    """A file's blobs in the commits `first`, then in the latest commits that touched it."""
    try:
        latest = repository.git("--literal-pathspecs", "rev-list", f"--max-count={limit}", "HEAD", "--", path)
    except GitError:
        latest = b""
    return list(sizes(repository, (f"{commit}:{path}" for commit in (*first, *latest.decode().split()))))
