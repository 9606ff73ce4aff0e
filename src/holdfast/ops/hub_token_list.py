"""List a hub's tokens, and the repositories that each may read."""

from holdfast.hub import schema, tokens
from holdfast.hub.database import address_of, connected
from holdfast.hub.requests import Address
from holdfast.hub.tokens import HubToken
from holdfast.model.requests import Request, Result
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class HubTokenList(Request):
    db: Address = None


class HubTokensResult(Result):
    tokens: list[HubToken]

    def text(self) -> str:
        return "\n".join(token.line() for token in self.tokens) or "The hub has no token."


@operation(effect=Effect.READ, example="holdfast hub token list --db postgresql:///hub")
def hub_token_list(workspace: Workspace, request: HubTokenList) -> HubTokensResult:
    with connected(address_of(request.db)) as database:
        schema.require_current(database)
        return HubTokensResult(tokens.listed(database))
