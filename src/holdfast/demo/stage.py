"""Runs the story's operations in its own repository, and writes down what a terminal would have shown."""

import json
import os
import shlex
from collections.abc import Callable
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


class Step(Shape):
    """One command, and what it printed."""

    actor: str
    command: str
    output: str

    def console(self) -> str:
        prompt = "you" if self.actor == str(PERSON) else "agent"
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
        workspace.global_root = self.root / ".git" / "no-global-store"
        return operation(workspace, parse(operation.request, values, python_names=True))

    def show(self, actor: Actor, command: str, **values: object) -> Any:
        """Run an operation, and put it in the scene as the command that does the same."""
        result = self.run(actor, command, **values)
        self.scenes[-1].steps.append(
            Step(str(actor), _command(command, self._lookup(command).request, values), result.text())
        )
        return result

    def commit(self, message: str, files: dict[str, str]) -> None:
        """Write some files, and commit them with whatever else has changed."""
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())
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
