"""End a hub token. Every replica refuses it from its next request."""

from typing import Annotated

from holdfast.hub import schema, tokens
from holdfast.hub.database import address_of, connected
from holdfast.hub.requests import Address
from holdfast.model.requests import Positional, Request
from holdfast.model.shape import Doc
from holdfast.ops.hub_token_list import HubTokensResult
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.workspace import Workspace


class HubTokenRevoke(Request):
    id: Annotated[str, Positional(), Doc("The token's id or name, or the token itself if it has leaked.")]
    db: Address = None


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast hub token revoke --db postgresql:///hub ci")
def hub_token_revoke(workspace: Workspace, request: HubTokenRevoke) -> HubTokensResult:
    with connected(address_of(request.db)) as database:
        schema.require_current(database)
        return HubTokensResult([tokens.revoke(database, request.id)])
