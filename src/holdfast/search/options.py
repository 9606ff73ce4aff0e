"""The fields that searching operations share."""

from typing import Annotated

from holdfast.model.hits import Mode, View
from holdfast.model.limits import QUERY_BYTES
from holdfast.model.secrets import mask_secrets
from holdfast.model.shape import Doc
from holdfast.workspace import Workspace

At = Annotated[str | None, Doc("Search exactly this commit: no uncommitted files, and no global or attached store.")]
ModeChoice = Annotated[Mode, Doc("`auto` uses the model when it is ready. `hybrid` waits for it. `keyword` does not.")]
ViewChoice = Annotated[View | None, Doc("How much of each hit to show. `full` has its whole text.")]
Abstain = Annotated[bool, Doc("With abstention off, the nearest hits come back even when none is relevant.")]
MayIngest = Annotated[bool, Doc("With ingesting off, a commit that is not indexed yet is an error.")]


def view_for(workspace: Workspace, asked: View | None) -> View:
    """The view that was asked for. Otherwise an agent, who pays for each token, gets the least."""
    return asked or ("minimal" if workspace.actor.is_agent else "default")


def shown_query(text: str) -> str:
    """A query as its result repeats it: secrets masked, and cut to the size limit."""
    return mask_secrets(text)[:QUERY_BYTES]
