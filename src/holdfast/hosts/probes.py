"""Running an installed hook or server as its host would, to see whether it answers."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

from holdfast.hosts.registry import load_host
from holdfast.model.text import one_line, printable
from holdfast.store.conversations import PROBE

_SECONDS = 30.0
_GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": PROBE, "version": "1"}}
_HANDSHAKE = (
    {"id": 1, "method": "initialize", "params": _GREETING},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def hook_fault(host: str, command: str, cwd: Path) -> str | None:
    """Send a hook command a start event. Returns what went wrong, or `None`."""
    start = next(event for event, moment in load_host(host).events.items() if moment == "start")
    event = {"hook_event_name": start, "session_id": PROBE, "source": "startup", "cwd": str(cwd)}
    try:
        done = subprocess.run(
            [*_shell_for(command), command],
            input=json.dumps(event).encode(),
            cwd=cwd,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"the hook could not be run: {error}"
    if done.stdout.startswith(b"{") and b"holdfast-memory" in done.stdout:
        return None
    return f"the hook ran and gave no reply{_last_line(done.stderr or done.stdout)}"


def server_fault(command: list[str], cwd: Path) -> str | None:
    """Ask an MCP server for its tools. Returns what went wrong, or `None`."""
    line = [word.replace("${workspaceFolder}", str(cwd)) for word in command]
    with tempfile.TemporaryFile() as errors:
        try:
            server = subprocess.Popen(line, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        except OSError as error:
            return f"the MCP server could not be started: {error}"
        if _lists_tools(server):
            return None
        errors.seek(0)
        return f"the MCP server did not list its tools{_last_line(errors.read())}"


def _shell_for(command: str) -> list[str]:
    if command.startswith("if ") or (os.name == "nt" and not command.startswith("command ")):
        return ["powershell" if os.name == "nt" else "pwsh", "-NoProfile", "-Command"]
    if os.name != "nt":
        return ["/bin/sh", "-c"]
    # Git for Windows puts only its `cmd` folder on PATH.
    return [shutil.which("sh") or str(Path(shutil.which("git") or "git").parent.parent / "bin/sh.exe"), "-c"]


def _lists_tools(server: "subprocess.Popen[bytes]") -> bool:
    assert server.stdin and server.stdout
    deadline = threading.Timer(_SECONDS, server.kill)
    deadline.start()
    try:
        with server:
            for message in _HANDSHAKE:
                server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                server.stdin.flush()
                answer = json.loads(server.stdout.readline()) if "id" in message else {}
        return bool(answer["result"]["tools"])
    except (OSError, ValueError, LookupError, TypeError):
        return False
    finally:
        deadline.cancel()


def _last_line(output: bytes) -> str:
    lines = output.decode("utf-8", "replace").strip().splitlines()
    return f": {printable(one_line(lines[-1], 300))}" if lines else ""
