"""The fields that searching operations share."""

from typing import Annotated

from holdfast.model.hits import Mode, View
from holdfast.model.shape import Doc
from holdfast.ops.workspace import Workspace

At = Annotated[str | None, Doc("Search exactly this commit: no uncommitted files, and no global or attached store.")]
ModeChoice = Annotated[Mode, Doc("`auto` uses the model when it is ready. `hybrid` waits for it. `keyword` does not.")]
ViewChoice = Annotated[View | None, Doc("How much of each hit to show. `full` has its whole text.")]
Abstain = Annotated[bool, Doc("Return nothing when nothing is relevant.")]
MayIngest = Annotated[bool, Doc("Index the commit first if that has not been done.")]


def view_for(workspace: Workspace, asked: View | None) -> View:
    """The view that was asked for. Otherwise an agent, who pays for each token, gets the least."""
    return asked or ("minimal" if workspace.actor.is_agent else "default")
