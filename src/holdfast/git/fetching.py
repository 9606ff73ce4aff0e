"""Another repository's files. None of its hooks or filters runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from holdfast.git.command import GitError, git
from holdfast.git.mirror import Mirror
from holdfast.git.own import own_git
from holdfast.git.remotes import without_credentials
from holdfast.model.attachments import PROTOCOLS
from holdfast.model.errors import HoldfastError
from holdfast.model.text import masked_line

_FETCHED = "refs/fetched"
_SECONDS = 300
_HISTORY_SECONDS = 1800
_ANSWER_SECONDS = 45
_ALLOWED = {"GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS)}
_AS_COMMITTED = b"* -filter -text -eol -ident !working-tree-encoding\n"


@contextmanager
def fetched(url: str, ref: str | None) -> Iterator[tuple[Mirror, str]]:
    """A temporary repository that holds the tip of a branch or tag, and that commit."""
    with TemporaryDirectory(prefix="holdfast-", ignore_cleanup_errors=True) as folder:
        with _reading(url, "attach"):
            found = _fetch_either(Path(folder), url, ref, "--depth=1")
        yield found


def remote_head(url: str) -> str | None:
    """The commit of a repository's default branch, if its HEAD names one."""
    with _reading(url, "hub index"):
        listing = git(
            Path(Path.cwd().anchor),
            "ls-remote",
            "--",
            url,
            "HEAD",
            environment=_ALLOWED,
            network=True,
            timeout=_ANSWER_SECONDS,
        )
    lines = (line.split("\t") for line in listing.decode("utf-8", "replace").splitlines())
    return next((line[0] for line in lines if line[1:] == ["HEAD"]), None)


def fetch_history(folder: Path, url: str) -> tuple[Mirror, str]:
    """Bring the mirror in a folder up to a repository's default branch, with its history, and give that commit."""
    with _reading(url, "hub index"):
        try:
            return _fetch_either(folder, url, None, "--update-shallow")
        except GitError as error:
            if error.status < 0:  # It ran out of time, and would again.
                raise
        remote_head(url)  # If the repository answers, a crash may have damaged the mirror.
        for algorithm in ("sha1", "sha256"):
            Mirror(folder, algorithm).discard()
        return _fetch_either(folder, url, None, "--update-shallow")


def check_out(mirror: Mirror, commit: str) -> None:
    """Make a mirror a worktree that has exactly a commit's files, as they were committed."""
    (mirror.git_dir / "info").mkdir(exist_ok=True)
    (mirror.git_dir / "info" / "attributes").write_bytes(_AS_COMMITTED)
    try:
        mirror.git("config", "core.bare", "false")
        own_git(mirror.root, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
        own_git(mirror.root, "update-ref", "--no-deref", "HEAD", commit)
        own_git(mirror.root, "clean", "-ffdxq")
    except GitError as error:
        mirror.discard()
        hint = "check the free disk space and the names of the commit's files, then run `holdfast hub index` again."
        raise HoldfastError("IO_ERROR", f"it cannot be checked out: {masked_line(error.said, 300)}", hint) from None


@contextmanager
def _reading(url: str, command: str) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        said = masked_line(without_credentials(error.said), 400)
        hint = f"check the address, the network and your access, then run `holdfast {command}` again."
        raise HoldfastError("REMOTE_UNAVAILABLE", f"{url} could not be read: {said}", hint) from None


def _fetch_either(folder: Path, url: str, ref: str | None, depth: str) -> tuple[Mirror, str]:
    """Fetch with whichever hash the repository uses."""
    try:
        mirror = _fetch(Mirror(folder, "sha1"), url, ref, depth)
    except GitError as error:
        if "algorithm" not in error.said:
            raise
        mirror = _fetch(Mirror(folder, "sha256"), url, ref, depth)
    return mirror, mirror.git("rev-parse", f"{_FETCHED}^{{commit}}").decode().strip()


def _fetch(mirror: Mirror, url: str, ref: str | None, depth: str) -> Mirror:
    mirror.prepare()
    options = ("--quiet", depth, "--no-tags", "--no-recurse-submodules")
    seconds = _SECONDS if depth == "--depth=1" else _HISTORY_SECONDS
    try:
        _ask(mirror, seconds, "fetch", *options, "--", url, f"+{ref or 'HEAD'}:{_FETCHED}")
    except GitError as error:
        if ref or "remote ref HEAD" not in error.said:
            raise
        return _fetch(mirror, url, _main_branch(mirror, url), depth)
    return mirror


def _main_branch(mirror: Mirror, url: str) -> str:
    """A bare repository's HEAD may name a branch that was never pushed."""
    branches = _ask(mirror, _SECONDS, "ls-remote", "--heads", "--", url).decode("utf-8", "replace").split()[1::2]
    usual = [name for name in branches if name in ("refs/heads/main", "refs/heads/master")]
    if len(usual or branches) != 1:
        hint = "name a branch or tag with --ref." if branches else "push to it first, or check the address."
        raise HoldfastError("NOT_FOUND", f"{url} has no {'default ' * bool(branches)}branch", hint)
    return (usual or branches)[0]


def _ask(mirror: Mirror, seconds: float, *arguments: str) -> bytes:
    return git(mirror.root, *mirror.options(), *arguments, environment=_ALLOWED, network=True, timeout=seconds)
