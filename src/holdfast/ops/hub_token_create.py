"""Make a bearer token that reads only the named repositories. It is shown once, and the hub keeps only its hash."""

from typing import Annotated

from holdfast.hub import repositories, schema, tokens
from holdfast.hub.database import address_of, connected
from holdfast.hub.requests import Address, RepositoryFlags
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.workspace import Workspace


class HubTokenCreate(Request):
    name: Annotated[str, Positional(), Doc("Who or what it is for.")]
    repositories: Annotated[list[str], RepositoryFlags, Doc("What it may read. Commas separate names too.")] = []
    metrics: Annotated[bool, Doc("It is for `/metrics`, and needs no repository.")] = False
    db: Address = None


class HubTokenCreateResult(Result):
    _is_masked = True  # The token is what was asked for.
    token: Annotated[str, Doc("The secret. It cannot be shown again.")]
    id: str
    name: str
    repositories: list[str]

    def text(self) -> str:
        reads = ", ".join(self.repositories) or "only /metrics"
        return f"{self.token}\n\nThe token `{self.id}` for {self.name} reads {reads}. It cannot be shown again."


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast hub token create ci --repository payments,ledger")
def hub_token_create(workspace: Workspace, request: HubTokenCreate) -> HubTokenCreateResult:
    names = repositories.names_in(request.repositories)
    if not names and not request.metrics:
        raise HoldfastError("INVALID_INPUT", "repositories is missing", "name each with --repository NAME.")
    with connected(address_of(request.db)) as database:
        schema.require_current(database)
        token, secret = tokens.create(database, request.name, repositories.ids_of(database, names).values())
    return HubTokenCreateResult(secret, token.id, token.name, token.repositories)
