"""Reading the file behind a hit from an attached hub."""

from holdfast.core_memory.hub_client import ask
from holdfast.core_memory.reading import CoreReadResult
from holdfast.model.errors import HoldfastError
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import masked_line
from holdfast.model.validation import parse, parse_value
from holdfast.store.hub_tokens import HubTokens
from holdfast.workspace import Workspace

_SHARED_KEYS = ("content", "notice", "standing", "evidence", "freshness")


def read_cited(workspace: Workspace, citation: str) -> CoreReadResult | None:
    """The file that `REPOSITORY:PATH` names, from the first attached hub that has it."""
    for hub in workspace.hubs():
        token = HubTokens(workspace.global_root).read(hub.hub or "")
        try:
            data = ask(hub.source, token, "read", {"id": mask_secrets(citation)})()
        except HoldfastError as error:
            if error.code == "NOT_FOUND":
                continue
            raise HoldfastError(error.code, f"the hub {hub.name} failed: {error.message}", error.hint) from None
        file = parse_value(dict[str, object], data.get("file"), "file")
        for warning in parse_value(list[str], data.get("warnings", []), "warnings"):
            workspace.warn("FROM_HUB", masked_line(warning, 300))
        path = f"{file.get('repository')}:{file.get('path')}"
        if status := file.get("status"):
            workspace.warn("FROM_HUB", masked_line(f"{path} is {status}", 300))
        if following := data.get("nextLine"):
            workspace.warn("FROM_HUB", masked_line(f"the file goes on at {path}:{following}", 300))
        known = {key: file[key] for key in _SHARED_KEYS if key in file}
        return parse(CoreReadResult, known | {"path": path, "scope": "attached"}, "file")
    return None
