"""What became of files that are no longer there, and which paths a commit or an ignore rule has."""

from collections.abc import Iterable

from holdfast.git.command import GitError, names
from holdfast.git.repository import Repository

_PLAIN = ("-z", "--name-status", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")
_DOCUMENTS = tuple(f":(icase)*.{suffix}" for suffix in ("md", "mdx", "mdc", "markdown", "rst", "adoc", "asciidoc"))


def deletions(repository: Repository, base: str | None, end: str) -> dict[str, str]:
    """The last commit after `base` that deleted or renamed each path, oldest first. A merge stands for its branch."""
    options = ["--first-parent", "-m", "--no-renames", "--diff-filter=D", "--format=%H", "--no-show-signature"]
    fields = iter(names(repository.git("log", *options, *_PLAIN, f"{base}..{end}" if base else end, "--")))
    found: dict[str, str] = {}
    commit = ""
    for field in map(str.strip, fields):
        if field == "D":
            found.setdefault(next(fields), commit)
        else:
            commit = field
    return dict(reversed(found.items()))


def renames(repository: Repository, commit: str | None) -> dict[str, str]:
    """The new path of each file that a commit, or with None the staged work, renamed."""
    return _renames(repository, "diff", *((f"{commit}^", commit) if commit else ("--cached", "HEAD")))


def renames_since(repository: Repository, commit: str) -> dict[str, str]:
    """The path in the worktree of each file that has been renamed since a commit, and perhaps much edited too."""
    return _renames(repository, "diff-index", "-M30%", commit)  # `git diff` would rewrite the index.


def _renames(repository: Repository, command: str, *compared: str) -> dict[str, str]:
    try:
        fields = names(repository.git(command, "-M", "-l5000", "--diff-filter=R", *_PLAIN, *compared, "--"))
    except GitError:  # A partial clone lacks the contents.
        return {}
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def uncommitted_paths(repository: Repository) -> set[str]:
    """The files that differ from HEAD. `git diff` would tell too, but it rewrites the index."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    return {entry[3:] for entry in names(repository.git("status", *options))}


def has_path(repository: Repository, commit: str, path: str) -> bool:
    """Whether a commit has a file or a folder."""
    return bool(repository.git("--literal-pathspecs", "ls-tree", "-z", commit, "--", path))


def committed_file(repository: Repository, path: str) -> bytes:
    """A file's content at HEAD, or nothing."""
    try:
        return repository.git("cat-file", "blob", f"HEAD:{path}")
    except GitError:
        return b""


def ignored(repository: Repository, paths: Iterable[str]) -> set[str]:
    """Those of the paths that an ignore rule matches. A folder's ends with a slash."""
    asked = "".join(f"{path}\0" for path in paths).encode("utf-8", "surrogateescape")
    try:
        return set(names(repository.git("check-ignore", "--no-index", "-z", "--stdin", stdin=asked) if asked else b""))
    except GitError:  # It also fails when none matches.
        return set()


def commits_after(repository: Repository, base: str) -> set[str]:
    """The commits of HEAD that `base` does not have."""
    return set(repository.git("rev-list", f"{base}..HEAD", "--").decode().split())


def last_to_change_count(repository: Repository, base: str, end: str, path: str, text: str) -> str | None:
    """The last commit after `base` that changed how often a file has a word."""
    options = ["--first-parent", "-m", "-s", "--format=%H", "--no-show-signature", "--no-textconv", "--no-renames"]
    search = ["--pickaxe-regex", f"-S(^|[^A-Za-z0-9_]){text}([^A-Za-z0-9_]|$)", "-1", f"{base}..{end}", "--", path]
    return (
        repository.git("-c", "log.follow=false", "--literal-pathspecs", "log", *options, *search).decode().strip()
        or None
    )


def files_with_word(repository: Repository, commit: str, word: str) -> list[str]:
    """The text files of a commit that hold a word."""
    return [name.partition(":")[2] for name in _grep(repository, "-w", "-F", "-e", word, commit, "--")]


def documents_matching(repository: Repository, pattern: str, besides: str) -> list[str]:
    """The documents in the worktree, outside one folder, with a line that matches an extended regular expression."""
    return _grep(repository, "--untracked", "-E", "-e", pattern, "--", *_DOCUMENTS, f":(exclude,literal){besides}")


def _grep(repository: Repository, *arguments: str) -> list[str]:
    try:
        return names(repository.git("grep", "--no-color", "--no-recurse-submodules", "-z", "-I", "-l", *arguments))
    except GitError:  # It also fails when it finds nothing.
        return []
