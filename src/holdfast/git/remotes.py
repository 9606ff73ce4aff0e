"""A repository's remotes, and the addresses that git takes."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from holdfast.git.command import git_line

_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*://"


def remote_names(root: Path) -> list[str]:
    """The remotes of the repository at `root`."""
    return (git_line(root, "remote") or "").splitlines() if (root / ".git").exists() else []


def remote_url(root: Path, name: str) -> str | None:
    """Where a push to a named remote would go."""
    url = git_line(root, "remote", "get-url", "--push", "--", name)
    return absolute(url, root) if url else None


def remote_urls(root: Path) -> list[str]:
    """Every address of every remote."""
    lines = (git_line(root, "remote", "--verbose") or "").splitlines()
    return list(dict.fromkeys(absolute(line.partition("\t")[2].rpartition(" (")[0], root) for line in lines))


def absolute(url: str, folder: Path) -> str:
    """The address, with a relative path made absolute."""
    return os.path.realpath(folder / os.path.expanduser(url)) if _is_path(url) else url


def expanded(url: str, folder: Path) -> str:
    """An address as git would rewrite it, by the user's `insteadOf` settings."""
    return absolute(git_line(folder, "ls-remote", "--get-url", "--", url) or url, folder)


def local_folder(url: str) -> Path | None:
    """The folder that an address names, if it is on this machine."""
    if url.startswith("file://"):
        return Path(re.sub(r"^/(?=[A-Za-z]:)", "", unquote(url.removeprefix("file://"))))
    return Path(url) if _is_path(url) else None


def without_credentials(text: str) -> str:
    """The text with no password or token in any address that it holds."""
    return re.sub(r"(?<=://)[^/\s]*:[^/\s]*@|(?:(?<=http://)|(?<=https://))[^/\s]*@", "", text)


def same_place(one: str, other: str) -> bool:
    """Whether two addresses name one repository, as its SSH and HTTPS addresses do."""
    return _place(one) == _place(other)


def address_digest(url: str) -> str:
    """Equal for addresses of one repository. A clone sends it to a hub, to be spared hits from its own project."""
    from hashlib import sha256

    return sha256(os.fsencode(_place(url))).hexdigest()[:16]


def _place(url: str) -> str:
    if folder := local_folder(url):
        spelled = Path(os.path.realpath(folder)).as_posix()
    else:
        spelled = re.sub(rf"^(?:{_SCHEME})?(?:[^/]*@)?([^/:]*)(?::\d+/|:/?|/)", r"\1/", url).lower()
    return spelled.rstrip("/").removesuffix(".git").rstrip("/")


def _is_path(url: str) -> bool:
    """Whether git reads this as a local path. A colon before the first slash means a host, except in `C:`."""
    return ":" not in url.partition("/")[0] or bool(os.path.splitdrive(url)[0])
