"""Take repositories out of a hub, with their text and vectors, and off every token. Git is not touched."""

from typing import Annotated

from holdfast.hub import repositories, schema
from holdfast.hub.database import address_of, connected
from holdfast.hub.requests import Address
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.workspace import Workspace


class HubRemove(WriteRequest):
    names: Annotated[list[str], Positional("NAME"), Doc("The repositories.")]
    db: Address = None
    work: Annotated[str | None, Doc("The folder of this machine's clones, if `hub index` was given one.")] = None


class HubRemoveResult(Result):
    removed: list[str]
    dry_run: bool

    def text(self) -> str:
        return f"{'Would remove' if self.dry_run else 'Removed'} {', '.join(self.removed) or 'nothing'}."


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast hub remove --db postgresql:///hub payments")
def hub_remove(workspace: Workspace, request: HubRemove) -> HubRemoveResult:
    from holdfast.hub.checkouts import Clones

    with connected(address_of(request.db)) as database:
        schema.require_current(database)
        ids = repositories.ids_of(database, request.names)
        if not workspace.dry_run:
            repositories.remove(database, ids.values())
            Clones(database, request.work).delete(ids.values())
    return HubRemoveResult(list(ids), workspace.dry_run)
