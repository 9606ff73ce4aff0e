"""Hits from attached hubs. They are asked while the local search runs, and never hold it up for long."""

from collections.abc import Callable
from typing import Any

from holdfast.core_memory.hub_client import ask
from holdfast.git.remotes import address_digest, remote_urls
from holdfast.model.attachments import Attachment
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.fields import fields
from holdfast.model.hits import Hit
from holdfast.model.limits import QUERY_BYTES
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import masked_line, printable
from holdfast.model.validation import parse, parse_value
from holdfast.search.presenting import rank_of
from holdfast.search.requests import Answer, Search
from holdfast.store.hub_tokens import HubTokens
from holdfast.workspace import Workspace

_MOST_HITS = 20
_PASSED_ON = "SNAPSHOT_OUTDATED"


class HubSearches:
    """One search, sent to each hub. A hub gets its first text, masked, and digests of this clone's addresses."""

    def __init__(self, workspace: Workspace, hubs: list[Attachment], search: Search) -> None:
        self._top_k, self._notices = search.top_k, list[Notice]()
        self._replies: dict[str, Callable[[], dict[str, Any]]] = {}
        text = (
            printable(mask_secrets(search.texts[0])).encode("utf-8", "replace")[:QUERY_BYTES].decode("utf-8", "ignore")
        )
        repository = workspace.found_repository
        own = [str(repository.common_dir), *remote_urls(repository.root)] if repository else []
        body = {
            "query": text,
            "topK": min(search.top_k, _MOST_HITS),
            "mode": "keyword" if search.mode == "keyword" else "auto",
            "view": "full",
            "kinds": search.filters.kinds,
            "tags": search.filters.tags,
            "abstain": search.abstain,
            "explain": search.explain,
            "without": list(map(address_digest, own)),
        }
        for hub in hubs if text.strip() else ():
            try:
                token = HubTokens(workspace.global_root).read(hub.hub or "")
            except (HoldfastError, OSError) as error:
                self._notices.append(_left_out(hub.name, error))
            else:
                seconds = workspace.settings.search.hub_timeout
                self._replies[hub.name] = ask(hub.source, token, "search", body, seconds)

    def merged(self, local: Answer, is_local: Callable[[str], bool]) -> tuple[Answer, list[Notice]]:
        """The answer with the hubs' hits among its own, and the warnings.

        A record that this clone has, in whatever state, is left to the clone: its branch may have replaced it.
        """
        found, notices = [], self._notices.copy()
        for name, reply in self._replies.items():
            try:
                data = reply()
                hits = [_attached(each) for each in parse_value(list[dict[str, Any]], data.get("hits"), "hits")]
                said = parse_value(list[str], data.get("warnings", []), "warnings")
            except HoldfastError as error:
                notices.append(_left_out(name, error))
                continue
            found += (hits := [hit for hit in hits if not (hit.id and is_local(hit.id))])
            parts = (warning.partition(": ") for warning in said if hits)  # Most searches get nothing from a hub.
            notices += (Notice(code, masked_line(text, 300)) for code, _, text in parts if code == _PASSED_ON)
        if not found:
            return local, notices
        hits = sorted([*local.hits, *found], key=rank_of)[: self._top_k]
        return local.replace(
            hits=hits, matched=local.matched + len(found), abstained=False, filtered_out=False
        ), notices


def _attached(hit: dict[str, Any]) -> Hit:
    """A hub's hit as a local search labels it. A key from a later release is dropped."""
    known = {field.key: hit[field.key] for field in fields(Hit) if field.key in hit}
    return parse(Hit, known | {"scope": "attached", "repository": known.get("repository") or "unknown"}, "hits")


def _left_out(name: str, error: Exception) -> Notice:
    cause = error.message if isinstance(error, HoldfastError) else error
    return Notice("HUB_UNAVAILABLE", f"the hub {name} was not searched: {cause}")
