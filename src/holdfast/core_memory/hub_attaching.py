"""Accepting a hub as an attachment: telling it from a git address, and checking and keeping its token."""

import re

from holdfast.core_memory import hub_client
from holdfast.model.attachments import HUB_TOKEN_PREFIX, TOKEN_VARIABLE, Attachment, check_url, hub_address
from holdfast.model.errors import HoldfastError
from holdfast.model.ids import random_id
from holdfast.store.hub_tokens import HubTokens
from holdfast.workspace import Workspace


def names_a_hub(source: str) -> bool:
    """Whether a source is a hub. A web address that could also be a git repository's is asked."""
    if not re.match("(?i)https?://", source) or source.rstrip("/").endswith(".git"):
        return False
    check_url(source)
    return hub_client.is_hub(hub_address(source))


def load_hub(workspace: Workspace, attachment: Attachment, token: str | None, earlier: str | None) -> Attachment:
    """The attachment, once the hub has taken its token. With no new token, the `earlier` one's file is read."""
    tokens, url = HubTokens(workspace.global_root), attachment.source
    token = token or (tokens.read(earlier) if earlier else None)
    if not token or not re.fullmatch(rf"{HUB_TOKEN_PREFIX}\w+", token := token.strip(), re.ASCII):
        hint = f"set {TOKEN_VARIABLE} to one from `holdfast hub token create`, and run `holdfast attach {url}`."
        fault = f"its tokens start with {HUB_TOKEN_PREFIX}" if token else "needs a token"
        raise HoldfastError("NOT_PERMITTED", f"{url} is a hub, and {fault}", hint)
    if not re.match(r"(?i)https:|http://(localhost|127(\.\d+){3}|\[::1\])(:|/|$)", url):
        workspace.warn("NOT_ENCRYPTED", f"{url} is plain HTTP, so the token and your searches can be read on the way")
    hub_client.ask(url, token, "repositories")()
    name = attachment.hub or random_id()
    if not workspace.dry_run:
        tokens.save(name, token)
    return attachment.replace(hub=name)
