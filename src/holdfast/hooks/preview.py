"""What the hook would say, from the code that says it. Nothing is noted: no conversation, trail or usage."""

import json
import os
from typing import Any

from holdfast.hooks.answers import Answer, answer_in
from holdfast.hooks.events import read_event
from holdfast.hosts.registry import load_host
from holdfast.model.actor import agent
from holdfast.model.errors import Notice
from holdfast.store.conversations import InMemory
from holdfast.workspace import Workspace


class Preview:
    """A new conversation with a host. Like a real one, it is told each record once."""

    def __init__(self, cwd: str | os.PathLike[str], host: str = "claude") -> None:
        self._cwd, self._host = os.fspath(cwd), load_host(host)
        self._conversation = InMemory()
        self.warnings: list[Notice] = []

    def send(self, name: str, **details: Any) -> Answer:
        """The answer to an event as the host would send it, such as `send("UserPromptSubmit", prompt="...")`."""
        payload = {"hook_event_name": name, "session_id": "preview", "cwd": self._cwd, **details}
        event = read_event(self._host, json.dumps(payload).encode())
        if event.moment is None:
            return Answer()
        workspace = Workspace(event.cwd, agent(event.host.actor))
        workspace.dry_run = True
        self.warnings = workspace.warnings
        return answer_in(workspace, self._conversation, event, from_user_settings=False)
