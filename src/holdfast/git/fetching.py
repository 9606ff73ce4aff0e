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
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import one_line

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
            said = one_line(mask_secrets(without_credentials(error.said)), 400)
            hint = "check the address, the network and your access, then run `holdfast attach` again."
            raise HoldfastError("REMOTE_UNAVAILABLE", f"{url} could not be read: {said}", hint) from None
        yield mirror, mirror.git("rev-parse", f"{_FETCHED}^{{commit}}").decode().strip()


def _fetch(mirror: Mirror, url: str, ref: str | None) -> Mirror:
    mirror.prepare()
    options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
    arguments = (*mirror.options(), "fetch", *options, "--", url, f"{ref or 'HEAD'}:{_FETCHED}")
    allowed = {"GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS)}
    git(mirror.root, *arguments, environment=allowed, network=True, timeout=_SECONDS)
    return mirror
