"""The files of another repository's latest commit. Nothing is checked out, so none of its hooks or filters can run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from holdfast.git.command import GitError, git
from holdfast.git.mirror import Mirror
from holdfast.git.remotes import without_credentials
from holdfast.model.attachments import PROTOCOLS
from holdfast.model.errors import HoldfastError
from holdfast.model.text import masked_line

_FETCHED = "refs/fetched"
_SECONDS = 300


@contextmanager
def fetched(url: str, ref: str | None) -> Iterator[tuple[Mirror, str]]:
    """A temporary repository that holds the tip of a branch or tag, and that commit."""
    with TemporaryDirectory(prefix="holdfast-", ignore_cleanup_errors=True) as folder:
        try:
            try:
                mirror = _fetch(Mirror(Path(folder), "sha1"), url, ref)
            except GitError as error:
                if "algorithm" not in error.said:
                    raise
                mirror = _fetch(Mirror(Path(folder), "sha256"), url, ref)
        except GitError as error:
            said = masked_line(without_credentials(error.said), 400)
            hint = "check the address, the network and your access, then run `holdfast attach` again."
            raise HoldfastError("REMOTE_UNAVAILABLE", f"{url} could not be read: {said}", hint) from None
        yield mirror, mirror.git("rev-parse", f"{_FETCHED}^{{commit}}").decode().strip()


def _fetch(mirror: Mirror, url: str, ref: str | None) -> Mirror:
    mirror.prepare()
    options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
    try:
        _ask(mirror, "fetch", *options, "--", url, f"{ref or 'HEAD'}:{_FETCHED}")
    except GitError as error:
        if ref or "remote ref HEAD" not in error.said:
            raise
        return _fetch(mirror, url, _main_branch(mirror, url))
    return mirror


def _main_branch(mirror: Mirror, url: str) -> str:
    """A bare repository's HEAD may name a branch that was never pushed."""
    branches = _ask(mirror, "ls-remote", "--heads", "--", url).decode("utf-8", "replace").split()[1::2]
    usual = [name for name in branches if name in ("refs/heads/main", "refs/heads/master")]
    if len(usual or branches) != 1:
        hint = "name a branch or tag with --ref." if branches else "push to it first, or check the address."
        raise HoldfastError("NOT_FOUND", f"{url} has no {'default ' * bool(branches)}branch", hint)
    return (usual or branches)[0]


def _ask(mirror: Mirror, *arguments: str) -> bytes:
    allowed = {"GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS)}
    return git(mirror.root, *mirror.options(), *arguments, environment=allowed, network=True, timeout=_SECONDS)
