"""One ref of one remote: fetched into a mirror, and pushed from it without force."""

import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from holdfast.git.command import GitError, git, git_line, names
from holdfast.git.mirror import Mirror
from holdfast.git.remotes import local_folder, without_credentials
from holdfast.model.errors import HoldfastError
from holdfast.model.text import masked_line

_FETCHED = "refs/fetched"
_ANSWER_SECONDS = 45
# Git's own limit comes first where it has one, because git then says what went wrong.
_GIVE_UP = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "30"}
_TRANSFER_SECONDS = 600
_STALE_LOCK_SECONDS = 2.0
_ACCESS_SETTINGS = r"^(credential|http|ssh|protocol)\.|^core\.(sshcommand|askpass|gitproxy)$"


class Transport:
    """Fetches and pushes one ref. `home` is the repository whose git config applies, and `folder` holds the mirror."""

    def __init__(self, url: str, ref: str, home: Path, folder: Path) -> None:
        self._url = url
        self._ref = ref
        self._home = home
        self._folder = folder
        self.refs: dict[str, str] = {}
        self.mirror = Mirror(folder, git_line(home, "rev-parse", "--show-object-format") or "sha1")

    def look(self) -> None:
        """Ask the remote for its branches and Holdfast's refs."""
        arguments = ("ls-remote", "--", self._url, "refs/heads/*", "refs/holdfast/*")
        try:
            listing = git(self._home, *arguments, environment=_GIVE_UP, network=True, timeout=_ANSWER_SECONDS)
        except GitError as error:
            raise self._unavailable("cannot be reached", error) from None
        pairs = (line.split("\t") for line in listing.decode("utf-8", "replace").splitlines())
        self.refs = {pair[1]: pair[0] for pair in pairs if len(pair) == 2}
        for commit in list(self.refs.values())[:1]:
            self.mirror = Mirror(self._folder, "sha256" if len(commit) == 64 else "sha1")

    def fetch(self) -> str | None:
        """Bring in the ref that `look` saw, and give its commit."""
        try:
            return self._fetch()
        except GitError:
            self.mirror.discard()  # A power cut can damage it, and the remote has all that it held.
        try:
            return self._fetch()
        except GitError as error:
            raise self._unavailable("could not be read", error) from None

    def push(self, commit: str) -> bool:
        """Move the ref on to a commit. False means that it is worth fetching and trying again."""
        options = ("--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        try:
            self._transfer("push", *options, "--", self._url, f"{commit}:{self._ref}")
        except GitError as error:
            if self._may_succeed_later(error):
                return False
            raise self._unavailable("refused the push", error) from None
        self.mirror.git("update-ref", _FETCHED, commit)
        return True

    def _fetch(self) -> str | None:
        self.mirror.prepare()
        if self._ref not in self.refs:
            return None
        if self.mirror.commit_at(_FETCHED) != self.refs[self._ref]:
            options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
            self._transfer("fetch", *options, "--", self._url, f"+{self._ref}:{_FETCHED}")
        return self.mirror.commit_at(_FETCHED)

    def _may_succeed_later(self, error: GitError) -> bool:
        before = self.refs.get(self._ref)
        self.look()
        if self.refs.get(self._ref) != before:
            return True
        # An empty remote does not say which hash it uses, and an older git words the mismatch as a protocol error.
        if not self.refs and any(words in error.said for words in ("hash algorithm", "unexpected capabilities")):
            self.mirror = Mirror(self._folder, "sha1" if self.mirror.algorithm == "sha256" else "sha256")
            return True
        if "cannot lock ref" in error.said:
            self._clear_stale_lock()
            return True
        return False

    def _clear_stale_lock(self) -> None:
        """Remove the ref's lock file in a local remote, which a killed push of ours may have left."""
        if folder := local_folder(self._url):
            for lock in (folder / f"{self._ref}.lock", folder / ".git" / f"{self._ref}.lock"):
                with suppress(OSError):
                    seen = lock.stat()
                    time.sleep(min(_STALE_LOCK_SECONDS, max(0.0, seen.st_mtime + _STALE_LOCK_SECONDS - time.time())))
                    if lock.stat().st_mtime_ns == seen.st_mtime_ns:
                        lock.unlink()

    def _transfer(self, *arguments: str) -> None:
        options = self.mirror.options()
        git(self._home, *options, *arguments, environment=self._access, network=True, timeout=_TRANSFER_SECONDS)

    @cached_property
    def _access(self) -> dict[str, str]:
        """The repository's own credentials and proxies, as variables: a command line is visible to other users."""
        known = _access_settings(self._home, *self.mirror.options())
        missing = [entry for entry in _access_settings(self._home) if entry not in known]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(missing))}
        for number, entry in enumerate(missing, first):
            key, has_value, value = entry.partition("\n")
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value if has_value else "true"}
        return variables

    def _unavailable(self, what: str, error: GitError) -> HoldfastError:
        said = masked_line(without_credentials(error.said), 400)
        hint = "check the address, the network and your access, then run `holdfast sync` again. Nothing was lost."
        return HoldfastError("REMOTE_UNAVAILABLE", f"{without_credentials(self._url)} {what}: {said}", hint)


def _access_settings(folder: Path, *options: str) -> list[str]:
    try:
        return names(git(folder, *options, "config", "--null", "--get-regexp", _ACCESS_SETTINGS))
    except GitError:  # There are none.
        return []
