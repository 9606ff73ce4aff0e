"""One event can reach Holdfast twice: some hosts also run other hosts' hooks, and the plugin adds its own."""

import os
from contextlib import suppress
from pathlib import Path

from holdfast.hosts.host import Host
from holdfast.hosts.registry import load_host
from holdfast.model.errors import HoldfastError


def is_answered_elsewhere(host: Host, wiring: str, event: str, project: Path | None) -> bool:
    """Whether the host also sends this event through a wiring that it ranks higher. The plugin ranks last."""
    ranked = host.wirings or (host.name,)
    higher = ranked[: ranked.index(wiring)] if wiring in ranked else ranked
    if host.name == "claude" and (started_in := os.environ.get("CLAUDE_PROJECT_DIR")):
        project = Path(started_in)  # It reads the settings of that folder, which need not be the repository's root.
    files = (load_host(name).hooks_file(place) for name in higher for place in {project, None})
    return any(_has_hook(file, event) for file in files if file)


def _has_hook(path: Path, event: str) -> bool:
    with suppress(OSError, HoldfastError):
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        if "holdfast" in text:
            from holdfast.hosts.entries import JsonHooks

            return _plain(event) in map(_plain, JsonHooks(path, {}).events(text))
    return False


def _plain(event: str) -> str:
    """The same for Cursor's name of an event and for Claude Code's."""
    return event.lower().replace("beforesubmitprompt", "userpromptsubmit")
