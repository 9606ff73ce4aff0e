"""Take a two-minute tour: build a small repository, and play a story in it with the real commands.

An agent wraps, recalls and proposes; you approve; a proof survives a refactoring and fails on a real change; a guard
stops a command; a session crashes and the next has its trail. The repository is left for you to explore with
`holdfast ui`. Nothing else is touched, and no model is fetched.
"""

import os
from pathlib import Path
from typing import Annotated

from holdfast.demo.stage import Scene, Stage, quoted
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops import catalog
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace

_PREFIX = "holdfast-demo-"


class Demo(WriteRequest):
    path: Annotated[str | None, Positional("FOLDER"), Doc("A new or empty folder. By default a temporary one.")] = None


class Tour(Result):
    path: Annotated[str, Doc("The repository that was built.")]
    scenes: list[Scene]
    dry_run: bool

    def text(self) -> str:
        if self.dry_run:
            return f"Would build a small repository in `{self.path}`, and play the tour there."
        opening = f"# Holdfast in two minutes\n\nEvery command below has just run, in `{self.path}`."
        scenes = [scene.markdown(number) for number, scene in enumerate(self.scenes, 1)]
        ending = (
            "## Your turn\n\nThe agent has worked on since. Some proposals and stale records are waiting for you:\n\n"
            f"    holdfast ui --cwd {quoted(self.path)}\n\n"
            "Delete that folder when you are done. In a project of your own, start with `holdfast install`."
        )
        return "\n\n".join([opening, *scenes, ending])


@operation(effect=Effect.WRITE, example="holdfast demo")
def demo(workspace: Workspace, request: Demo) -> Tour:
    import tempfile

    from holdfast.demo import story

    chosen = _vacant(workspace.cwd / os.path.expanduser(request.path)) if request.path else None
    if workspace.dry_run:
        return Tour(str(chosen or Path(tempfile.gettempdir(), f"{_PREFIX}XXXXXXXX")), [], dry_run=True)
    folder = chosen or Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return Tour(str(folder), story.play(Stage(folder, catalog.lookup)), dry_run=False)


def _vacant(folder: Path) -> Path:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        hint = "name a new or empty folder, or none for a temporary one."
        raise HoldfastError("INVALID_INPUT", f"{folder} is already in use", hint)
    return folder.resolve()
