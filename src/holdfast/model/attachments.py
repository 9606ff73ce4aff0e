"""Another owner's store, and the addresses that may name one."""

import re

from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape

PROTOCOLS = ("https", "http", "ssh", "git", "file")
HUB_SERVICE = "holdfast-hub"
"""How a hub names itself at `/health`, which tells its address from a git repository's."""
HUB_TOKEN_PREFIX = "hfhub_"
TOKEN_VARIABLE = "HOLDFAST_HUB_TOKEN"


class Attachment(Shape):
    """A source that this user has accepted. `folder` is the store's place in it.

    A git source is read from a copy of `commit`; a folder has none, and is read where it is. A hub is asked at each
    search, and `hub` names the file that has its token.
    """

    name: str
    source: str
    folder: str = ""
    ref: str | None = None
    commit: str | None = None
    hub: str | None = None

    def is_named(self, name: str, source: str) -> bool:
        """Whether it has this name or this source."""
        return name.lower() == self.name or (hub_address(source) if self.hub else source) == self.source


class Attachments(Shape):
    """The sources that the user has accepted, and those that a project suggests and the user has declined."""

    accepted: list[Attachment] = []
    declined: list[str] = []


def hub_address(url: str) -> str:
    """A hub's address, also when it was typed with a last slash or copied from an MCP setting."""
    return url.rstrip("/").removesuffix("/mcp")


def check_url(url: str) -> None:
    """Refuse an address that git could take for a command or an option, or that holds a credential."""
    from holdfast.model.secret_check import refuse_secrets

    scheme, has_scheme, rest = url.partition("://")
    authority = rest.partition("/")[0] if has_scheme else url.partition(":")[0]
    user, _, host = authority.rpartition("@")
    is_known = scheme.lower() in PROTOCOLS if has_scheme else "::" not in url and bool(host)
    is_plain = url.isprintable() and re.fullmatch(r"(?:\w[\w.-]*|\[[\dA-Fa-f:.]+\])?(?::\d+)?", host)
    if not is_known or not is_plain or re.search(r"^-|://-|:-", url):
        hint = "give a folder, or an address like https://host/team/memory.git or git@host:team/memory.git."
        raise HoldfastError("INVALID_INPUT", "the source is neither a folder nor a plain git address", hint)
    if re.search("(?i):|%3a", user) or (scheme.lower().startswith("http") and (user or "?" in rest)):
        hint = "leave it out, and let git's credential helper or your SSH agent supply it."
        raise HoldfastError("SECRET_DETECTED", "the address holds a login or a token, and would be stored", hint)
    refuse_secrets(url, "source")


def default_name(source: str, taken: set[str]) -> str:
    """An unused name, made from the last meaningful part of a source's path."""
    parts = [part.removesuffix(".git") for part in re.split(r"[/\\:]", source.lower())]
    telling = [part for part in parts if part not in ("", "docs", "memory")] or ["memory"]
    stem = re.sub(r"[^a-z0-9]+", "-", telling[-1]).strip("-")[:40] or "memory"
    numbered = (f"{stem}-{number}" for number in range(2, len(taken) + 3))
    return next(name for name in (stem, *numbered) if name not in taken)


def is_name(text: str) -> bool:
    """Whether a text can name an attachment, and so a folder on any system."""
    return re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", text) is not None
