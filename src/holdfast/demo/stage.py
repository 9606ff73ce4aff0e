"""Runs the story's operations in its own repository, and writes down what a terminal would have shown."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

from holdfast.git.own import ensure_repository, own_git
from holdfast.model.actor import Actor, agent, parse_actor
from holdfast.model.fields import fields
from holdfast.model.requests import Positional, Request
from holdfast.model.shape import Doc, Shape, json_key
from holdfast.model.validation import parse
from holdfast.workspace import Workspace

AGENT = agent("demo")
PERSON = parse_actor("human")

_AUTHOR = ("You", "you@example.com")
_WIDTH = 90
_HOOK = "holdfast hook claude"


class Step(Shape):
    """One command, and what it printed."""

    actor: str
    command: str
    output: str

    def console(self) -> str:
        prompt = "you" if self.actor == str(PERSON) else "host" if self.command.startswith(_HOOK) else "agent"
        return indent(f"{prompt}$ {self.command}\n\n{self.output}".rstrip(), "    ")


class Scene(Shape):
    """One turn of the story."""

    title: str
    narration: Annotated[str, Doc("What happens, and why it matters.")]
    steps: list[Step] = []

    def markdown(self, number: int) -> str:
        return "\n\n".join([f"## {number}. {self.title}", self.narration, *(step.console() for step in self.steps)])


class Stage:
    """A new repository. `show` runs an operation in the current scene, and `run` does so offstage.

    `lookup` gives the operation with a name.
    """

    def __init__(self, root: Path, lookup: Callable[[str], Any]) -> None:
        self.root = root
        self._lookup = lookup
        self._no_global_store = root / ".git" / "no-global-store"
        self.scenes: list[Scene] = []
        ensure_repository(root)
        for key, value in zip(("user.name", "user.email"), _AUTHOR, strict=True):
            own_git(root, "config", key, value)

    def scene(self, title: str, narration: str) -> None:
        """Begin the next scene."""
        self.scenes.append(Scene(title, narration))

    def run(self, actor: Actor, command: str, **values: object) -> Any:
        """Run an operation without showing it, isolated from the user's global memory and settings."""
        operation = self._lookup(command)
        workspace = Workspace(self.root, actor)
        workspace.global_root = self._no_global_store
        return operation(workspace, parse(operation.request, values, python_names=True))

    def show(self, actor: Actor, command: str, **values: object) -> Any:
        """Run an operation, and put it in the scene as the command that does the same."""
        result = self.run(actor, command, **values)
        self.scenes[-1].steps.append(
            Step(str(actor), _command(command, self._lookup(command).request, values), result.text())
        )
        return result

    def hook(self, session: str, name: str, **details: object) -> Step:
        """Send an event to the real hook, as Claude Code would. The step's output is what the model is told."""
        event = json.dumps({"hook_event_name": name, "session_id": session, **details})
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HOLDFAST_")}
        done = subprocess.run(
            [sys.executable, "-m", *_HOOK.split()],
            input=event.encode(),
            capture_output=True,
            cwd=self.root,
            env=environment | {"HOLDFAST_HOME": str(self._no_global_store)},
            check=False,
        )
        reply = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        text = reply.get("permissionDecisionReason") or reply.get("additionalContext", "")
        return Step(str(AGENT), f"{_HOOK} <<'EOF'\n{event}\nEOF", text)

    def show_hook(self, session: str, name: str, **details: object) -> None:
        """Send an event to the hook, and put it in the scene."""
        self.scenes[-1].steps.append(self.hook(session, name, **details))

    def write(self, files: Mapping[str, str | None]) -> None:
        """Write some files. `None` deletes one."""
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                (self.root / name).unlink()
            else:
                (self.root / name).write_bytes(text.encode())

    def commit(self, message: str, files: Mapping[str, str | None]) -> None:
        """Write some files, and commit them with whatever else has changed."""
        self.write(files)
        own_git(self.root, "add", "--all")
        own_git(self.root, "commit", "--quiet", "--no-verify", f"--message={message}", author=_AUTHOR)


def quoted(word: str) -> str:
    """A word, quoted for the user's shell."""
    return f'"{word}"' if os.name == "nt" else shlex.quote(word)


def _command(command: str, request: type[Request], values: dict[str, object]) -> str:
    """The command line for an operation: flags, or JSON input if a value has no flag."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
    if any(isinstance(item, dict) for items in listed.values() for item in items):
        payload = json.dumps({json_key(name): value for name, value in values.items()}, indent=2)
        return f"holdfast {command} --input - <<'EOF'\n{payload}\nEOF"
    positional = {field.name for field in fields(request) if field.mark(Positional)}
    lines = [f"holdfast {command}"]
    for name, items in listed.items():
        flag = "" if name in positional else "--" + name.replace("_", "-").removesuffix("s")
        for item in items:
            words = flag if item is True else f"{flag} {shlex.quote(str(item))}".strip()
            lines[-1:] = [f"{lines[-1]} {words}"] if len(lines[-1] + words) < _WIDTH else [lines[-1], words]
    return " \\\n    ".join(lines)
